import { PencilRuler, Play, Save } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, must } from "@/api/client";
import { DiffView } from "@/editor/diff/DiffView";
import { Preview } from "@/editor/Preview";
import { fieldsOf } from "@/editor/run/inputs";
import { NameDialog } from "@/library/NameDialog";
import { workflowPath } from "@/library/paths";
import { RunDialog } from "@/library/RunDialog";
import { useResult } from "@/runs/useRun";
import { t } from "@/text";
import { Badge, Button } from "@/ui";
import { type Acting, about, type Conversation, show } from "./turns";

/** The canvas beside the chat: the draft, or the change to it that waits for an answer. */
export function DraftPane({
  conversation,
  acting: { id, isBusy, act },
}: {
  conversation: Conversation;
  acting: Acting;
}) {
  const { draft, patches, messages } = conversation;
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<"save" | "run" | null>(null);
  const lastShown = messages.findLast((message) => message.run_id || message.shows_draft || message.patch);
  const ran = useResult(lastShown?.run_id).data;
  const patch = patches.find(({ status }) => status === "proposed");
  if (patch) {
    return (
      <section className="draft" aria-label={t("Proposed change", "建议的修改")}>
        <header className="spread">
          <h2>{t("Proposed change", "建议的修改")}</h2>
        </header>
        <div className="draft-diff">
          <DiffView before={patch.before} after={patch.after} />
        </div>
      </section>
    );
  }
  if (!draft) return null;
  const { document, workflow, version, base, problems } = draft;
  const name = workflow ?? String(document.name ?? "");
  const fileFields = fieldsOf(document).filter(({ type }) => type === "file");
  const attached = draft.attachments;
  // Which of several files is meant for which input is the assistant's to work out.
  const given =
    fileFields.length === 1 ? { [fileFields[0].name]: fileFields[0].multiple ? attached : attached.slice(-1) } : {};
  const isStuck = isBusy || problems.length > 0;
  const save = async (name?: string) =>
    show(await must(api.POST("/api/conversations/{id}/save", { ...about(id), body: { name } })));
  const run = async (inputs: Record<string, unknown>, rehearse: boolean) =>
    act(() => api.POST("/api/conversations/{id}/run", { ...about(id), body: { inputs, rehearse } }));
  return (
    <section className="draft" aria-label={t("Draft", "草稿")}>
      <header className="row">
        <div className="spread draft-name">
          <h2 className="clip">{name}</h2>
          {version ? (
            <Badge tone="good">{t(`Saved as version ${version}`, `已保存为第 ${version} 版`)}</Badge>
          ) : (
            <Badge tone="warn">{t("Unsaved", "未保存")}</Badge>
          )}
        </div>
        <Button
          kind="quiet"
          icon={PencilRuler}
          onClick={() => navigate(workflowPath(workflow), version ? {} : { state: { document, base } })}
        >
          {t("Edit", "编辑")}
        </Button>
        {!version && (
          <Button kind="primary" icon={Save} disabled={isStuck} onClick={() => setDialog("save")}>
            {t("Save", "保存")}
          </Button>
        )}
        <Button kind={version ? "primary" : "plain"} icon={Play} disabled={isStuck} onClick={() => setDialog("run")}>
          {t("Run", "运行")}
        </Button>
      </header>
      <div className="grow">
        <Preview document={document} problems={problems} steps={ran?.workflow === name ? ran.steps : undefined} />
      </div>
      {dialog === "save" && (
        <NameDialog
          title={t("Save the workflow", "保存工作流")}
          action={t("Save", "保存")}
          initial={name}
          submit={save}
          onClose={() => setDialog(null)}
        />
      )}
      {dialog === "run" && (
        <RunDialog name={name} document={document} initial={given} start={run} onClose={() => setDialog(null)} />
      )}
    </section>
  );
}
