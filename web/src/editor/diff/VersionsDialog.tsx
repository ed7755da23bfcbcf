import { useState } from "react";
import { api, must, useAct, useApi } from "@/api/client";
import { when } from "@/format";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice, Field, Loaded, Tabs } from "@/ui";
import { loadWorkflow, useVersion } from "../requests";
import type { Work } from "../useWork";
import { DiffView } from "./DiffView";

export function VersionsDialog({ name, work, onClose }: { name: string; work: Work; onClose: () => void }) {
  const versions = useApi("get", "/api/workflows/{name}/versions", { params: { path: { name } } }, { gcTime: 0 });
  const [chosen, setChosen] = useState<number>();
  const [view, setView] = useState<"own" | "canvas">("own");
  const latest = versions.data?.[0].number;
  const number = chosen ?? latest;
  const shown = useVersion(name, number);
  const [against, setAgainst] = useState<number>();
  const other = against && against !== number ? against : number && number - 1;
  const earlier = useVersion(name, other);
  const [nothing] = useState({ nodes: [], name });
  const restore = useAct(
    async (restored: number) => {
      const params = { path: { name, number: restored }, query: { base: latest } };
      await must(api.POST("/api/workflows/{name}/versions/{number}/restore", { params }));
      work.open(await loadWorkflow(name));
    },
    { quiet: true, done: t(`Restored version ${number}`, `已恢复第 ${number} 版`), onSuccess: onClose },
  );
  const before = view === "canvas" ? work.document : other ? earlier.data : nothing;
  // A change is told from the older version to the newer.
  const isReversed = view === "own" && Number(other) > Number(number);
  const pair =
    before && shown.data && (isReversed ? { before: shown.data, after: before } : { before, after: shown.data });

  return (
    <Dialog
      wide
      title={t("Versions", "历史版本")}
      onClose={onClose}
      actions={
        <>
          <span className="grow muted small">
            {t("Restoring saves a new version, so none is lost.", "恢复会保存为一个新版本，不会丢失任何版本。")}{" "}
            {work.isChanged && t("Undo brings back your unsaved changes.", "未保存的修改可通过“撤销”找回。")}
          </span>
          <Button
            kind="primary"
            disabled={number === latest}
            busy={restore.isPending}
            onClick={() => number && restore.mutate(number)}
          >
            {t("Restore this version", "恢复此版本")}
          </Button>
        </>
      }
    >
      <Loaded query={versions}>
        {(all) => (
          <div className="ed-versions">
            <ul aria-label={t("Versions", "历史版本")}>
              {all.map((version) => (
                <li key={version.number}>
                  <button
                    type="button"
                    aria-current={version.number === number}
                    onClick={() => setChosen(version.number)}
                  >
                    <strong>
                      {t(`Version ${version.number}`, `第 ${version.number} 版`)}
                      {version.number === latest && <small className="muted"> {t("latest", "最新")}</small>}
                    </strong>
                    <small className="muted">
                      {when(version.saved_at)} · {personName(version.author)}
                    </small>
                    {version.note && <small className="lines">{version.note}</small>}
                  </button>
                </li>
              ))}
            </ul>
            <div className="stack">
              <Tabs
                value={view}
                onChange={setView}
                tabs={[
                  { id: "own", label: t("What this version changed", "此版本改了什么") },
                  { id: "canvas", label: t("What restoring would change", "恢复后会改变什么") },
                ]}
              />
              {view === "own" && all.length > 2 && (
                <Field label={t("Compare with", "对比")}>
                  <select value={other} onChange={({ target }) => setAgainst(Number(target.value))}>
                    {number === 1 && <option value={0}>{t("Nothing", "不对比")}</option>}
                    {all
                      .filter((version) => version.number !== number)
                      .map((version) => (
                        <option key={version.number} value={version.number}>
                          {t(`Version ${version.number}`, `第 ${version.number} 版`)}
                        </option>
                      ))}
                  </select>
                </Field>
              )}
              <div className="ed-versions-diff">
                <Loaded query={{ data: pair, error: shown.error ?? earlier.error }}>
                  {(documents) => <DiffView key={`${number} ${other} ${view}`} {...documents} />}
                </Loaded>
              </div>
            </div>
          </div>
        )}
      </Loaded>
      <ErrorNotice error={restore.error} />
    </Dialog>
  );
}
