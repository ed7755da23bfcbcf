import { ArrowLeft } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, useAct, useApi } from "@/api/client";
import { ago } from "@/format";
import { workflowPath } from "@/library/paths";
import { personName } from "@/runs/words";
import { Missing, Subject } from "@/shell/Missing";
import { t } from "@/text";
import { Button, DeleteButton, Notice, Page, Switch } from "@/ui";
import { Cases, Differences } from "./tables";
import { type Report, Standing, titleOf } from "./words";
import "./evaluation.css";

export default function ReportPage() {
  const params = { path: { evaluation_id: useParams().id ?? "" } };
  const query = useApi(
    "get",
    "/api/evaluations/{evaluation_id}",
    { params },
    { refetchInterval: ({ state }) => state.data?.status === "running" && 700 },
  );
  const missing = (
    <Missing
      title={t("There is no such evaluation", "找不到这次评测")}
      to="/workflows"
      label={t("All workflows", "全部工作流")}
    />
  );
  return (
    <Subject query={query} missing={missing}>
      {(report) => <ReportView key={report.id} report={report} />}
    </Subject>
  );
}

function ReportView({ report }: { report: Report }) {
  const path = { evaluation_id: report.id };
  const navigate = useNavigate();
  const [before, setBefore] = useState("");
  const [onlyFailed, setOnlyFailed] = useState(false);
  const others =
    useApi("get", "/api/workflows/{name}/evaluations", { params: { path: { name: report.workflow } } }).data?.filter(
      ({ id }) => id !== report.id,
    ) ?? [];
  const other = others.find(({ id }) => id === before);
  const cancel = useAct(() => api.POST("/api/evaluations/{evaluation_id}/cancel", { params: { path } }));
  const resume = useAct(() => api.POST("/api/evaluations/{evaluation_id}/resume", { params: { path } }));
  const { passed, failed, total } = report;
  return (
    <Page
      title={titleOf(report)}
      description={[
        report.rehearse ? t("Rehearsal", "演练") : t("Live", "实际执行"),
        personName(report.started_by),
        ago(report.started_at),
      ].join(" · ")}
      actions={
        <>
          <DeleteButton
            name={titleOf(report)}
            remove={() => api.DELETE("/api/evaluations/{evaluation_id}", { params: { path } })}
            onDeleted={() => navigate(workflowPath(report.workflow, "evaluate"))}
          />
          <Button icon={ArrowLeft} to={workflowPath(report.workflow, "evaluate")}>
            {report.workflow}
          </Button>
          {report.status === "running" && <Button onClick={() => cancel.mutate()}>{t("Cancel", "取消")}</Button>}
          {report.status === "cancelled" && (
            <Button kind="primary" onClick={() => resume.mutate()}>
              {t("Resume", "继续")}
            </Button>
          )}
        </>
      }
    >
      <div className="stack">
        {report.error && <Notice tone="bad">{report.error}</Notice>}
        <div className="row">
          <Standing report={report} />
          <span className="muted">
            {t(`${passed} passed, ${failed} failed, ${total} in all`, `通过 ${passed}，未通过 ${failed}，共 ${total}`)}
          </span>
        </div>
        <div className="score-bar" aria-hidden>
          <span style={{ flex: passed }} />
          <span style={{ flex: failed }} />
          <span style={{ flex: total - passed - failed }} />
        </div>
        <div className="spread">
          <div>
            {!before && <Switch label={t("Only failed", "只看未通过")} checked={onlyFailed} onChange={setOnlyFailed} />}
          </div>
          {others.length > 0 && (
            <label className="row muted">
              {t("Compare with", "对比")}
              <select className="compare-with" value={before} onChange={(event) => setBefore(event.target.value)}>
                <option value="">{t("Nothing", "不对比")}</option>
                {others.map((other) => (
                  <option key={other.id} value={other.id}>
                    {titleOf(other)} · {ago(other.started_at)}
                  </option>
                ))}
              </select>
            </label>
          )}
        </div>
        {other ? (
          <Differences key={before} report={report} other={other} />
        ) : (
          <Cases key={String(onlyFailed)} report={report} onlyFailed={onlyFailed} />
        )}
      </div>
    </Page>
  );
}
