import { BrowserOfRun } from "@/screens/BrowserOfRun";
import "./runs.css";
import { PencilRuler } from "lucide-react";
import { useMemo, useState } from "react";
import { useNavigate, useParams } from "react-router";
import { DiagnoseButton } from "@/chat/DiagnoseButton";
import { Preview } from "@/editor/Preview";
import { duration, secondsBetween, when } from "@/format";
import { Missing, Subject } from "@/shell/Missing";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Badge, Button, Card, Page, Section, useTitle } from "@/ui";
import { Outcome } from "./Outcome";
import { QuestionCard } from "./QuestionCard";
import { RunControls } from "./RunControls";
import { fileUrl } from "./RunFiles";
import { RunBadges } from "./StatusBadge";
import { countsOf, statesOf } from "./states";
import { Trace } from "./Trace";
import { editorOf, outputPathOf, type Result, type Step, useRun, useRunDocument } from "./useRun";
import { originWords, usageWords, versionWords } from "./words";

export default function RunPage() {
  const { id } = useParams();
  const { result, steps, error } = useRun(id);
  const missing = (
    <Missing title={t("There is no such run", "找不到这次运行")} to="/runs" label={t("All runs", "全部运行记录")} />
  );
  return (
    <Subject query={{ data: result, error }} missing={missing}>
      {(result) => <Run key={id} result={result} steps={steps} />}
    </Subject>
  );
}

function Run({ result, steps }: { result: Result; steps: Step[] }) {
  const { run_id, workflow, started_at, ended_at, artifacts } = result;
  const navigate = useNavigate();
  const builds = hasRole(useSession(), "builder");
  const [open, setOpen] = useState<string | null>(null);
  const document = useRunDocument(result);
  const marks = useMemo(() => ({ steps: statesOf(result, steps), counts: countsOf(result) }), [result, steps]);
  useTitle(workflow);
  const facts = [
    when(started_at),
    ended_at && duration(secondsBetween(started_at, ended_at)),
    versionWords(result),
    originWords(result),
    usageWords(result.usage),
  ];
  const title = (
    <span className="row">
      {workflow}
      <RunBadges run={result} />
      {result.rehearsal && <Badge>{t("Rehearsal", "演练")}</Badge>}
    </span>
  );
  const editor = editorOf(result, document);
  const edit = () => navigate(editor.to, { state: editor.state });
  const actions = (
    <>
      {builds && ["failed", "partial"].includes(result.status) && <DiagnoseButton result={result} />}
      <RunControls result={result} />
      {builds && (
        <Button icon={PencilRuler} onClick={edit}>
          {t("Open in the editor", "在编辑器中打开")}
        </Button>
      )}
    </>
  );

  return (
    <Page title={title} description={facts.filter(Boolean).join(" · ")} actions={actions}>
      {result.next_actions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      <BrowserOfRun result={result} />
      <Card className="stack">
        {!result.next_actions.length && result.status !== "failed" && <h2>{result.message}</h2>}
        <Outcome result={result} outputPath={outputPathOf(steps)} />
      </Card>
      {document && (
        <Section title={t("Run details", "执行明细")}>
          <div className="trace-pair">
            <div className="drawing">
              <Preview
                document={document}
                {...marks}
                selected={steps.find(({ path }) => path === open)?.node}
                onSelect={(id) => setOpen(steps.find(({ node }) => node === id)?.path ?? null)}
              />
            </div>
            <Trace runId={run_id} document={document} steps={steps} open={open} onOpen={setOpen} />
          </div>
        </Section>
      )}
      {artifacts.screenshots.length > 0 && (
        <Section title={t("Screenshots", "截图")}>
          <div className="grid">
            {artifacts.screenshots.map((path, index) => (
              <a key={path} href={fileUrl(run_id, path)} download>
                <img
                  className="run-picture"
                  loading="lazy"
                  src={fileUrl(run_id, path)}
                  alt={t(`Screenshot ${index + 1}`, `截图 ${index + 1}`)}
                />
              </a>
            ))}
          </div>
        </Section>
      )}
    </Page>
  );
}
