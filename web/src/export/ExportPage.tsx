import { Download } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/api/client";

import { useWorkflowName, WorkflowTabs } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Button, Copyable, download, Field, Loaded } from "@/ui";

const FORMATS = {
  bundle: [
    t("Bundle, for another Sayso", "导出包（用于另一个 Sayso）"),
    t("With its sub-flows, and without its secrets.", "包含子流程，不含密钥。"),
  ],
  mermaid: [t("Mermaid chart", "Mermaid 流程图"), t("For a wiki or a README.", "可粘贴到知识库或 README 中。")],
  langgraph: [
    t("LangGraph script", "LangGraph 脚本"),
    t(
      "Python that runs without Sayso. Not every node can be expressed.",
      "无需 Sayso 即可运行的 Python 脚本，部分节点无法导出。",
    ),
  ],
};
type Format = keyof typeof FORMATS;

export default function ExportPage() {
  const { params } = useWorkflowName();
  const [format, setFormat] = useState<Format>("bundle");
  // Each fetch is an entry in the audit log.
  const query = useApi(
    "get",
    "/api/workflows/{name}/export",
    { params: { ...params, query: { format } } },
    { refetchOnWindowFocus: false },
  );
  return (
    <WorkflowTabs tab="export">
      <div className="stack">
        <Field label={t("Format", "格式")} hint={FORMATS[format][1]}>
          <select value={format} onChange={(event) => setFormat(event.target.value as Format)}>
            {Object.entries(FORMATS).map(([value, [label]]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        <Loaded query={query}>
          {({ file_name, content }) => (
            <>
              <div className="row">
                <Button kind="primary" icon={Download} onClick={() => download(file_name, content)}>
                  {t("Download", "下载")}
                </Button>
                <span className="muted">{file_name}</span>
              </div>
              <Copyable text={content} />
            </>
          )}
        </Loaded>
      </div>
    </WorkflowTabs>
  );
}
