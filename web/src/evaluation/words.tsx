import type { Schemas } from "@/api/client";
import { locale, t } from "@/text";
import { Badge } from "@/ui";

export type Report = Schemas["EvaluationReport"];
export type Scorer = Schemas["Scorer"];

const fromColumn = t("The expected value", "留空则取“期望”列");

/** A scorer that has a `placeholder` takes a value. */
export const SCORERS: Record<Scorer["kind"], { label: string; placeholder?: string }> = {
  exact: { label: t("Equals", "完全一致"), placeholder: fromColumn },
  contains: { label: t("Contains", "包含"), placeholder: fromColumn },
  regex: { label: t("Matches a pattern", "匹配正则"), placeholder: fromColumn },
  expression: { label: t("Expression", "表达式"), placeholder: "output.total > 0" },
  checks: { label: t("The workflow’s checks", "工作流自带的检查") },
  judge: {
    label: t("A model judges", "模型评判"),
    placeholder: t("Same meaning as expected", "与期望含义相同"),
  },
};

// Rounded down, so that one failure in thousands never reads as 100%.
export const percent = (rate: number) =>
  (Math.floor(rate * 1000 + 1e-9) / 1000).toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 });

export const titleOf = ({ version, data_set }: Report) =>
  t(`Version ${version} on “${data_set}”`, `第 ${version} 版 · ${data_set}`);

export function Standing({ report: { status, pass_rate, passed, failed, total } }: { report: Report }) {
  if (pass_rate !== null)
    return (
      <Badge tone={failed ? "warn" : "good"}>{t(`${percent(pass_rate)} passed`, `通过率 ${percent(pass_rate)}`)}</Badge>
    );
  const state = status === "running" ? t("Running", "进行中") : t("Cancelled", "已取消");
  return (
    <Badge tone={status === "running" ? "info" : undefined}>
      {state} {passed + failed} / {total}
    </Badge>
  );
}
