import { useNavigate } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { workflowPath } from "@/library/paths";
import { t } from "@/text";
import { Button, Notice } from "@/ui";

/** The selector that a changed page seems to want. It is used only once a person saves it. */
export function RepairOffer({ result }: { result: Schemas["Result"] }) {
  const navigate = useNavigate();
  const repair = useApi("get", "/api/runs/{run_id}/repair", { params: { path: { run_id: result.run_id } } }).data;
  const save = useAct(
    (document: Record<string, unknown>) =>
      must(
        api.PUT("/api/workflows/{name}", {
          params: { path: { name: result.workflow }, query: { base: result.version, note: repair?.new } },
          body: document,
        }),
      ),
    { done: t("Saved as a new version", "已保存为新版本") },
  );
  if (!repair || save.isSuccess) return null;
  const edit = () =>
    navigate(workflowPath(result.version ? result.workflow : null), {
      state: { document: repair.document, base: result.version },
    });
  return (
    <Notice tone="warn" title={t("The page has changed", "页面已变化")}>
      <div className="stack">
        <p>{repair.message}</p>
        <div className="row">
          {result.version && (
            <Button small kind="primary" busy={save.isPending} onClick={() => save.mutate(repair.document)}>
              {t("Approve and save", "同意并保存")}
            </Button>
          )}
          <Button small onClick={edit}>
            {t("Open in the editor", "在编辑器中打开")}
          </Button>
        </div>
      </div>
    </Notice>
  );
}
