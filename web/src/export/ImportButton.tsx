import { useNavigate } from "react-router";
import { type Schemas, send, useAct } from "@/api/client";
import { workflowPath } from "@/library/paths";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice, FilePicker, Notice } from "@/ui";

type Attempt = { file: File; ifTaken: "refuse" | "new_version" | "copy" };

const KINDS: Record<string, string> = {
  secret: t("Secrets", "密钥"),
  model: t("Models", "模型"),
  channel: t("Channels", "消息渠道"),
  connection: t("Connections", "连接"),
  database: t("Databases", "数据库"),
  memory_table: t("Saved data", "数据表"),
  knowledge: t("Knowledge", "知识库"),
  tool: t("Tools", "工具"),
};

const addressFor = ({ file, ifTaken }: Attempt) =>
  `/api/imports?${new URLSearchParams({ if_taken: ifTaken, name: file.name.replace(/\.\w+$/, "") })}`;

function LeftToDo({ untranslated, missing, to_do }: Schemas["Imported"]) {
  return (
    <>
      {untranslated.length > 0 && (
        <Notice tone="bad" title={t("Replace these on the canvas before you run it", "运行前请在画布上替换以下节点")}>
          {untranslated.map(({ name, type, reason }, at) => (
            <p key={at}>
              <strong>{name}</strong> <span className="muted">{type}</span> {reason}
            </p>
          ))}
        </Notice>
      )}
      {Object.keys(missing).length > 0 && (
        <Notice tone="warn" title={t("Set these up before you run it", "运行前请先配置以下内容")}>
          {Object.entries(missing).map(([kind, names]) => (
            <p key={kind}>
              {KINDS[kind] ?? kind}: {names.join(", ")}
            </p>
          ))}
        </Notice>
      )}
      {to_do.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </>
  );
}

/** Takes a bundle, a lone document, or a file from n8n or Dify. */
export function ImportButton() {
  const navigate = useNavigate();
  const attempt = useAct(
    async (tried: Attempt): Promise<Schemas["Imported"]> =>
      (await send(new Request(addressFor(tried), { method: "POST", body: tried.file }))).json(),
    {
      quiet: true,
      onSuccess: ({ workflow, missing, untranslated, to_do }) =>
        [...Object.keys(missing), ...untranslated, ...to_do].length || navigate(workflowPath(workflow)),
    },
  );
  const { error, data, variables } = attempt;
  const again = (ifTaken: Attempt["ifTaken"]) => variables && attempt.mutate({ ...variables, ifTaken });
  return (
    <>
      <FilePicker
        label={t("Import", "导入")}
        accept=".json,.yml,.yaml"
        busy={attempt.isPending}
        onFiles={([file]) => file && attempt.mutate({ file, ifTaken: "refuse" })}
      />
      {error && (
        <Dialog
          title={t("Not imported yet", "尚未导入")}
          onClose={attempt.reset}
          actions={
            error.code === "NAME_TAKEN" && (
              <>
                <Button onClick={() => again("new_version")}>{t("Import as new versions", "导入为新版本")}</Button>
                <Button kind="primary" onClick={() => again("copy")}>
                  {t("Import as copies", "导入为副本")}
                </Button>
              </>
            )
          }
        >
          <ErrorNotice error={error} />
          {error.code !== "NAME_TAKEN" && (
            <p className="muted">
              {t(
                "Import takes a workflow that was exported from Sayso or n8n (.json), or from Dify (.yml).",
                "可以导入从 Sayso、n8n（.json）或 Dify（.yml）导出的工作流。",
              )}
            </p>
          )}
        </Dialog>
      )}
      {data && (
        <Dialog
          title={t("Imported", "已导入")}
          onClose={attempt.reset}
          actions={
            <Button kind="primary" to={workflowPath(data.workflow)}>
              {t("Open", "打开")}
            </Button>
          }
        >
          <LeftToDo {...data} />
        </Dialog>
      )}
    </>
  );
}
