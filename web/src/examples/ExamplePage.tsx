import { Download, PencilRuler, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { ModelSettingsLink } from "@/chat/NoModel";
import { Preview } from "@/editor/Preview";
import { Missing, Subject } from "@/shell/Missing";
import { t } from "@/text";
import { Button, ErrorNotice, Notice, Page, Section } from "@/ui";

const NEEDS: Record<string, ReactNode> = {
  model: (
    <>
      {t("It needs a model. ", "需要一个模型。")}
      <ModelSettingsLink />
    </>
  ),
  connection: t(
    "It needs a connection called erp, under Settings → Connections, and your system's path and field names.",
    "需要在“设置 → 连接”中添加名为 erp 的连接，并改成你的系统的路径和字段名。",
  ),
  browser: t(
    "It needs Chrome, Edge or Chromium on the machine that runs Sayso.",
    "运行 Sayso 的机器上需要装有 Chrome、Edge 或 Chromium。",
  ),
  office: t(
    "It needs LibreOffice, which is free, or Word on Windows, on the machine that runs Sayso.",
    "运行 Sayso 的机器上需要装有 LibreOffice（免费），或 Windows 上的 Word。",
  ),
  demo: (
    <>
      {t(
        "It works on a practice back office, which whoever runs Sayso starts in a terminal: ",
        "它操作的是一个演示后台，需要由启动 Sayso 的人在终端中开启：",
      )}
      <code>sayso demo</code>
    </>
  ),
};

export default function ExamplePage() {
  const { id } = useParams();
  const missing = <Missing title={t("There is no such example", "找不到这个示例")} />;
  return (
    <Subject query={useApi("get", "/api/examples")} missing={missing}>
      {(all) => {
        const example = all.find((each) => each.id === id);
        return example ? <Example example={example} /> : missing;
      }}
    </Subject>
  );
}

function Example({ example }: { example: Schemas["Example"] }) {
  const { id, title, summary, document, files, needs } = example;
  const navigate = useNavigate();
  const run = useAct(() => must(api.POST("/api/examples/{id}/runs", { params: { path: { id } } })), {
    quiet: true,
    onSuccess: ({ run_id }) => navigate(`/runs/${run_id}`),
  });
  const actions = (
    <>
      <Button icon={PencilRuler} onClick={() => navigate("/new", { state: { document } })}>
        {t("Open in the editor", "在编辑器中打开")}
      </Button>
      <Button kind="primary" icon={Play} busy={run.isPending} onClick={() => run.mutate()}>
        {t("Run on the sample", "用样例数据运行")}
      </Button>
    </>
  );
  return (
    <Page title={title} description={summary} actions={actions}>
      {needs.length > 0 && (
        <Notice title={t("Before you run it", "运行之前")}>
          {needs.map((need) => (
            <p key={need}>{NEEDS[need] ?? need}</p>
          ))}
        </Notice>
      )}
      <ErrorNotice error={run.error} />
      <div className="drawing">
        <Preview document={document} />
      </div>
      {files.length > 0 && (
        <Section
          title={t("Sample data", "样例数据")}
          description={t(
            "Made up for this example. Your own file needs the same columns.",
            "数据均为虚构。换成你自己的文件时，列名需保持一致。",
          )}
        >
          <div className="row">
            {files.map((name) => (
              <a key={name} className="button" href={`/api/examples/${id}/files/${encodeURIComponent(name)}`} download>
                <Download size={16} />
                {name}
              </a>
            ))}
          </div>
        </Section>
      )}
    </Page>
  );
}
