import { Download, PencilRuler, Play } from "lucide-react";
import { Navigate, useNavigate, useParams } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { Preview } from "@/editor/Preview";
import { t } from "@/text";
import { Button, ErrorNotice, Loaded, Page, Section } from "@/ui";
import { Needs } from "./Examples";

export default function ExamplePage() {
  const { id } = useParams();
  return (
    <Loaded query={useApi("get", "/api/examples")}>
      {(all) => {
        const example = all.find((each) => each.id === id);
        return example ? <Example example={example} /> : <Navigate to="/" replace />;
      }}
    </Loaded>
  );
}

function Example({ example }: { example: Schemas["Example"] }) {
  const { id, title, summary, document, files } = example;
  const navigate = useNavigate();
  const run = useAct(() => must(api.POST("/api/examples/{id}/runs", { params: { path: { id } } })), {
    quiet: true,
    onSuccess: ({ run_id }) => navigate(`/runs/${run_id}`),
  });
  const actions = (
    <>
      <Needs example={example} />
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
