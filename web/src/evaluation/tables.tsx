import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { type Schemas, useApi } from "@/api/client";
import { stringifyJson } from "@/api/json";
import { t } from "@/text";
import { Badge, Button, Card, Loaded } from "@/ui";
import { type Report, SCORERS } from "./words";

type Case = Schemas["CaseResult"];

const PAGE = 50;
const CHANGES = {
  broken: { tone: "bad", label: t("Now fails", "变差") },
  mended: { tone: "good", label: t("Now passes", "变好") },
  changed: { tone: "info", label: t("Output changed", "输出有变化") },
  same: { tone: undefined, label: t("Same", "相同") },
  unscored: { tone: undefined, label: t("Not scored", "未评分") },
} as const;

const words = (value: unknown) => (typeof value === "string" ? value : value === null ? "" : stringifyJson(value));

const Inputs = ({ inputs }: Case) => (
  <div className="case-value">
    {Object.entries(inputs).map(([name, value]) => (
      <div key={name}>
        <span className="muted">{name}</span> {words(value)}
      </div>
    ))}
  </div>
);

function Verdict({ passed, run_id }: Case) {
  return (
    <div className="row">
      {passed !== null && (
        <Badge tone={passed ? "good" : "bad"}>{passed ? t("Passed", "通过") : t("Failed", "未通过")}</Badge>
      )}
      {run_id && (
        <Link className="small" to={`/runs/${run_id}`}>
          {t("Run details", "执行明细")}
        </Link>
      )}
    </div>
  );
}

const Output = ({ output, error, scores }: Case) => (
  <>
    <div className="case-value">{words(output)}</div>
    {error && <div className="small case-fault">{error}</div>}
    {scores.map(
      ({ kind, passed, reason }, index) =>
        (!passed || reason) && (
          <div key={index} className={passed ? "small muted" : "small case-fault"}>
            {passed ? "✓" : "✗"} {SCORERS[kind].label}
            {reason && ` · ${reason}`}
          </div>
        ),
    )}
  </>
);

function Pager({ offset, total, onChange }: { offset: number; total: number; onChange: (offset: number) => void }) {
  if (total <= PAGE) return null;
  return (
    <div className="row">
      <Button small disabled={offset === 0} onClick={() => onChange(offset - PAGE)}>
        {t("Previous", "上一页")}
      </Button>
      <span className="muted">
        {offset + 1}–{Math.min(offset + PAGE, total)} / {total}
      </span>
      <Button small disabled={offset + PAGE >= total} onClick={() => onChange(offset + PAGE)}>
        {t("Next", "下一页")}
      </Button>
    </div>
  );
}

/** Fetch again each time that more cases have been scored. */
function useProgress({ passed, failed }: Report, refetch: () => unknown) {
  useEffect(() => {
    if (passed + failed) refetch();
  }, [passed, failed, refetch]);
}

export function Cases({ report, onlyFailed }: { report: Report; onlyFailed: boolean }) {
  const [offset, setOffset] = useState(0);
  const params = { path: { evaluation_id: report.id }, query: { offset, limit: PAGE, only_failed: onlyFailed } };
  const query = useApi(
    "get",
    "/api/evaluations/{evaluation_id}/cases",
    { params },
    { placeholderData: keepPreviousData },
  );
  useProgress(report, query.refetch);
  return (
    <Loaded query={query}>
      {(cases) => (
        <>
          <Card className="table-card">
            <table className="table">
              <thead>
                <tr>
                  <th>#</th>
                  <th>{t("Input", "输入")}</th>
                  <th>{t("Expected", "期望")}</th>
                  <th>{t("Output", "输出")}</th>
                  <th>{t("Result", "结果")}</th>
                </tr>
              </thead>
              <tbody>
                {cases.map((each) => (
                  <tr key={each.position}>
                    <td className="muted">{each.position + 1}</td>
                    <td>
                      <Inputs {...each} />
                    </td>
                    <td>
                      <div className="case-value">{words(each.expected)}</div>
                    </td>
                    <td>
                      <Output {...each} />
                    </td>
                    <td>
                      <Verdict {...each} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Card>
          <Pager offset={offset} total={onlyFailed ? report.failed : report.total} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}

export function Differences({ report, other }: { report: Report; other: Report }) {
  // Whichever of the two is open, a change is told from the older to the newer.
  const [older, newer] = [report, other].sort((a, b) => a.version - b.version || a.id.localeCompare(b.id));
  const [offset, setOffset] = useState(0);
  const query = useApi("get", "/api/evaluations/{evaluation_id}/comparison", {
    params: { path: { evaluation_id: newer.id }, query: { before: older.id } },
  });
  useProgress(report, query.refetch);
  return (
    <Loaded query={query}>
      {({ cases, counts, before, after }) => (
        <>
          <div className="row">
            {Object.entries(CHANGES).map(
              ([id, { tone, label }]) =>
                Boolean(counts[id]) && (
                  <Badge key={id} tone={tone}>
                    {label} {counts[id]}
                  </Badge>
                ),
            )}
          </div>
          <Card className="table-card">
            <table className="table">
              <thead>
                <tr>
                  <th>{t("Change", "变化")}</th>
                  <th>{t("Input", "输入")}</th>
                  {[before, after].map(({ id, version }) => (
                    <th key={id}>{t(`Version ${version}`, `第 ${version} 版`)}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {cases.slice(offset, offset + PAGE).map((pair) => (
                  <tr key={pair.after.position}>
                    <td>
                      <Badge tone={CHANGES[pair.change].tone}>{CHANGES[pair.change].label}</Badge>
                    </td>
                    <td>
                      <Inputs {...pair.after} />
                    </td>
                    {[pair.before, pair.after].map((side, index) => (
                      <td key={index}>
                        <div className="stack tight">
                          <Verdict {...side} />
                          <Output {...side} />
                        </div>
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </Card>
          <Pager offset={offset} total={cases.length} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}
