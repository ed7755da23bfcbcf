/** What the picker offers: everything that a node can name, in the person's words. */

import { t } from "@/text";
import type { Shape } from "../core/catalog";
import { indexOf, reach } from "../core/document";
import { fieldOf } from "../core/names";
import { titleOf } from "../words";
import type { Surroundings } from "./context";

export interface Offer {
  label: string;
  expression: string;
  kind?: Shape["kind"];
  /** It goes in as it is, with no braces around it. */
  isBare?: boolean;
}

export interface OfferGroup {
  title: string;
  offers: Offer[];
}

const RUN_NAMES: Record<string, string> = {
  today: t("Today", "今天"),
  yesterday: t("Yesterday", "昨天"),
  tomorrow: t("Tomorrow", "明天"),
  week_start: t("This Monday", "本周一"),
  last_week_start: t("First day of last week", "上周第一天"),
  last_week_end: t("Last day of last week", "上周最后一天"),
  this_month: t("This month", "本月"),
  month_start: t("First day of this month", "本月第一天"),
  last_month: t("Last month", "上月"),
  last_month_start: t("First day of last month", "上月第一天"),
  last_month_end: t("Last day of last month", "上月最后一天"),
  started_at: t("Start time of the run", "运行开始时间"),
  due_at: t("Scheduled time of the run", "计划运行时间"),
  id: t("Run ID", "运行编号"),
  workflow: t("Workflow name", "工作流名称"),
  requester: t("Who started it or sent the form", "发起人或表单提交人"),
  timezone: t("Time zone", "时区"),
};

const BODY_NAMES = new Map([
  ["index", t("Item number (from 0)", "序号（从 0 开始）")],
  ["previous", t("Previous result", "上一次的结果")],
]);

function offersIn(expression: string, label: string, shape: Shape, prefix = ""): Offer[] {
  const whole = { label, expression, kind: shape.kind };
  if (shape.kind !== "table") {
    const fields = Object.entries(shape.fields ?? {});
    return [
      whole,
      ...fields.flatMap(([name, inner]) =>
        offersIn(fieldOf(expression, name), prefix + name, inner, `${prefix}${name} › `),
      ),
    ];
  }
  return [
    whole,
    { label: prefix + t("Number of rows", "行数"), expression: `${expression}.count`, kind: "scalar" },
    { label: prefix + t("Rows, as a list", "所有行（列表）"), expression: `${expression}.rows`, kind: "list" },
    ...(shape.columns ?? []).flatMap((column): Offer[] => [
      {
        label: prefix + t(`${column}, first row`, `${column}（第一行）`),
        expression: fieldOf(`${expression}.rows[0]`, column),
      },
      {
        label: prefix + t(`${column}, total`, `${column}（合计）`),
        expression: `${expression} | total(${JSON.stringify(column)})`,
      },
    ]),
  ];
}

export function offersOf(
  { document, node, catalog, visible, hasResult }: Surroundings,
  secrets: string[],
): OfferGroup[] {
  const { input, run, ...names } = visible?.names ?? {};
  const index = indexOf(document);
  const graph = index.get(node.id)?.graph;
  const nearestFirst = new Set([...(graph ? reach(graph, node.id, "up") : []), ...Object.keys(names).reverse()]);
  const outputs = [...nearestFirst].flatMap((id) => {
    const [source, shape] = [index.get(id)?.node, names[id]];
    if (!source || !shape || source.type === "input") return [];
    const whole = shape.kind === "table" ? t("The whole table", "整张表") : t("Output", "输出");
    return { title: titleOf(source, catalog), offers: offersIn(id, whole, shape) };
  });
  const named = (root: string, list: string[]) =>
    list.map((name) => ({ label: name, expression: fieldOf(root, name) }));
  const groups: OfferGroup[] = [
    { title: t("Result", "结果"), offers: hasResult ? [{ label: t("The result", "结果"), expression: "result" }] : [] },
    {
      title: t("Current item", "当前项"),
      offers: Object.entries(names)
        .filter(([name]) => !index.has(name))
        .reverse()
        .flatMap(([name, shape]) => offersIn(name, BODY_NAMES.get(name) ?? t("The whole item", "整项"), shape)),
    },
    ...outputs,
    { title: t("Inputs", "输入"), offers: input ? offersIn("input", "", input).slice(1) : [] },
    { title: t("Variables", "变量"), offers: named("vars", visible?.variables ?? []) },
    { title: t("Secrets", "密钥"), offers: named("secrets", secrets) },
    {
      title: t("Dates and this run", "日期与本次运行"),
      offers: [...new Set([...Object.keys(RUN_NAMES), ...Object.keys(run?.fields ?? {})])].map((name) => ({
        label: RUN_NAMES[name] ?? name,
        expression: `run.${name}`,
        kind: "scalar",
      })),
    },
  ];
  return groups.filter(({ offers }) => offers.length);
}
