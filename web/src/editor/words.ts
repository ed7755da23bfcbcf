/** The editor's names for things that documents call by a code. */

import {
  Box,
  FolderOpen,
  GitBranch,
  Globe,
  type LucideIcon,
  MessageSquare,
  Monitor,
  PanelTop,
  Play,
  Smartphone,
  Sparkles,
  Table2,
  UserRound,
} from "lucide-react";
import { pick, t } from "@/text";
import { type Catalog, type Effect, propsOf, type Schema } from "./core/catalog";
import { timingOf } from "./core/cron";
import type { FlowNode } from "./core/document";
import { idFromLabel } from "./core/names";

export const FAMILIES: Record<string, { label: string; icon: LucideIcon; hue: number }> = {
  start: { label: t("Start and end", "开始与结束"), icon: Play, hue: 165 },
  tables: { label: t("Tables", "表格"), icon: Table2, hue: 140 },
  files: { label: t("Files", "文件"), icon: FolderOpen, hue: 80 },
  logic: { label: t("Logic", "逻辑"), icon: GitBranch, hue: 265 },
  people: { label: t("People and time", "人工与等待"), icon: UserRound, hue: 45 },
  messages: { label: t("Messages", "消息"), icon: MessageSquare, hue: 350 },
  models: { label: t("Models", "模型"), icon: Sparkles, hue: 305 },
  web: { label: t("Web services", "网络服务"), icon: Globe, hue: 230 },
  browser: { label: t("Browser", "浏览器"), icon: PanelTop, hue: 210 },
  desktop: { label: t("Desktop", "桌面"), icon: Monitor, hue: 250 },
  android: { label: t("Android", "安卓"), icon: Smartphone, hue: 120 },
};

export const familyOf = (name = "") => FAMILIES[name] ?? { label: name, icon: Box, hue: 250 };

export const EFFECTS: Record<Effect, string> = {
  read: t("Read-only", "只读"),
  write: t("Writes (safe to repeat)", "写入，可安全重复"),
  irreversible: t("Cannot be undone", "不可撤销"),
};

export const STEP_STATES: Record<string, string> = {
  idle: t("Not started", "未开始"),
  running: t("Running", "运行中"),
  done: t("Done", "已完成"),
  already_done: t("Already done", "之前已完成"),
  undone: t("Undone", "已撤销"),
  error: t("Failed", "失败"),
  waiting: t("Waiting", "等待中"),
  skipped: t("Skipped", "已跳过"),
  withheld: t("Not sent", "未实际执行"),
  dropped: t("Before the change", "修改前的步骤"),
};

export const CHANGES = { added: t("Added", "新增"), changed: t("Changed", "修改"), removed: t("Removed", "删除") };

const BRANCHES = new Map([
  ["yes", t("Yes", "是")],
  ["no", t("No", "否")],
  ["approved", t("Approved", "批准")],
  ["rejected", t("Rejected", "拒绝")],
  ["timeout", t("Timed out", "超时")],
  ["default", t("Otherwise", "其他情况")],
  ["", t("If it works", "成功时")],
  ["error", t("If it fails", "出错时")],
  ["on_error", t("If it fails", "出错时")],
]);

/** A label that a person chose is their own data, and is shown as it is. */
export const branchName = (label: string, isFixed = true) =>
  (isFixed || ["default", "on_error"].includes(label) ? BRANCHES.get(label) : undefined) ?? label;

export const labelOf = (schema: Schema, name: string) =>
  schema["x-label"] ? pick(schema["x-label"]) : (schema.title ?? name);

export function titleOf(node: FlowNode, catalog: Catalog): string {
  const type = catalog.get(node.type);
  if (node.name || !type) return String(node.name ?? "") || node.type;
  return [pick(type.label), madeUpId(node, catalog)?.number].filter(Boolean).join(" ");
}

/** An id that the canvas made from the type's label, such as http_request_2. As in sayso/flow/titles.py. */
function madeUpId(node: FlowNode, catalog: Catalog) {
  const { en = "", zh = "" } = catalog.get(node.type)?.label ?? {};
  const [, stem = node.id, number] = /^(.+)_(\d+)$/.exec(node.id) ?? [];
  return [node.type, idFromLabel(en), idFromLabel(zh)].includes(stem) ? { number } : null;
}

/** A title that tells two nodes of one type apart. */
export function titleWithId(node: FlowNode, catalog: Catalog): string {
  const title = titleOf(node, catalog);
  return node.name || madeUpId(node, catalog) ? title : `${title} (${node.id})`;
}

/** A problem's message, with props called what the form calls them. */
export function worded(problem: { code: string; message: string }, node: FlowNode | undefined, catalog: Catalog) {
  const type = node && catalog.get(node.type);
  if (!type || !["MISSING_PROP", "BAD_PROP", "GAP"].includes(problem.code)) return problem.message;
  const labels = new Map(propsOf(type).map(([name, schema]) => [name, labelOf(schema, name)]));
  return problem.message.replace(/(?<=["“])\w+(?=["”])/g, (name) => labels.get(name) ?? name);
}

export const WEEKDAYS = t("Sun Mon Tue Wed Thu Fri Sat", "日 一 二 三 四 五 六").split(" ");
export const twoDigits = (number: number) => String(number).padStart(2, "0");

/** A schedule in the few words that fit on a node. */
export function timingInBrief(cron: string): string {
  const timing = timingOf(cron);
  if (!timing) return cron;
  const { every, day, minute } = timing;
  const at = `${twoDigits(timing.hour)}:${twoDigits(minute)}`;
  const days = timing.weekdays.map((weekday) => WEEKDAYS[weekday]);
  return {
    minutes: t(`Every ${every} min`, `每 ${every} 分钟`),
    hourly: t(`Hourly at :${twoDigits(minute)}`, `每小时第 ${minute} 分`),
    daily: t(`Daily at ${at}`, `每天 ${at}`),
    weekly: t(`${at} ${days.join(" ")}`, `每周${days.join("")} ${at}`),
    monthly:
      day === "L" ? t(`Month end at ${at}`, `每月最后一天 ${at}`) : t(`Day ${day} at ${at}`, `每月 ${day} 日 ${at}`),
  }[timing.rhythm];
}
