import type { Schemas } from "@/api/client";
import { t } from "@/text";
import { StateMark } from "../canvas/Glyphs";
import "./results.css";

type Verdict = Schemas["Verdict"];

/** Finished is not right: four separate facts, and each check. `pending` is for a run that has not ended. */
export function VerdictMarks({ verdict, pending = false }: { verdict: Verdict; pending?: boolean }) {
  const unjudged = pending ? t("Not yet", "待定") : t("Not checked", "未检查");
  const marks: [string, boolean | null][] = [
    [t("Valid", "流程有效"), verdict.valid],
    [t("Completed", "执行完毕"), pending ? null : verdict.completed],
    [t("Outputs present", "输出齐全"), pending ? null : verdict.outputs_present],
    [t("Accepted", "通过检查"), pending ? null : verdict.accepted],
  ];
  return (
    <div className="ed-verdict">
      <ul className="ed-marks" aria-label={t("Verdict", "结论")}>
        {marks.map(([name, holds]) => (
          <li key={name} data-holds={holds}>
            <span aria-hidden>
              <StateMark state={holds === null ? "skipped" : holds ? "done" : "error"} />
            </span>
            <span>
              <strong>{name}</strong>{" "}
              <small>{holds === null ? unjudged : holds ? t("Yes", "是") : t("No", "否")}</small>
            </span>
          </li>
        ))}
      </ul>
      {verdict.checks.length > 0 && (
        <ul className="ed-checks" aria-label={t("Checks", "检查")}>
          {[...verdict.checks.entries()].map(([number, check]) => (
            <li key={number}>
              <span aria-hidden>
                <StateMark state={check.passed ? "done" : "error"} />
              </span>
              <span className="grow">{check.name}</span>
              <small className="muted">{check.passed ? t("Passed", "通过") : t("Failed", "未通过")}</small>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
