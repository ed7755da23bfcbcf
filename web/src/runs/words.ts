import type { Schemas } from "@/api/client";
import { count } from "@/format";
import { locale, t } from "@/text";

export const TRIGGERS: Record<string, string> = {
  manual: t("Manual", "手动"),
  schedule: t("Schedule", "定时"),
  file: t("New file", "新文件"),
  mail: t("New mail", "新邮件"),
  api: "API",
  assistant: t("Assistant", "助手"),
  chat: t("Chat page", "对话页"),
  form: t("Form", "表单"),
  webhook: "Webhook",
  mcp: "MCP",
  a2a: "A2A",
  python: "Python",
  evaluation: t("Evaluation", "评测"),
};

export const triggerName = (trigger: string) => TRIGGERS[trigger] ?? trigger;

export const personName = (name: string) =>
  name === "owner" ? t("Owner", "所有者") : name.replace(/#(\d+)$/, " ($1)");

/** The person who set a run off, or else the way in which it came. */
export const originWords = ({
  trigger,
  started_by,
  sender,
}: Pick<Schemas["Result"], "trigger" | "started_by" | "sender">) =>
  trigger === "manual"
    ? personName(started_by)
    : [triggerName(trigger), sender && personName(sender)].filter(Boolean).join(" · ");

/** "Version 1 → Version 2", for a run that was continued with another. */
export const versionWords = ({ earlier_versions, version }: Schemas["Result"]) =>
  [...earlier_versions, version]
    .filter((each, index, all) => !index || each !== all[index - 1])
    .map((each) => (each ? t(`Version ${each}`, `第 ${each} 版`) : t("Not saved", "未保存")))
    .join(" → ");

/** Empty if no model was used. A cost is in the currency of the model's prices. */
export function usageWords({ input_tokens, output_tokens, cost }: Pick<Schemas["Result"], "usage">["usage"]) {
  if (!input_tokens && !output_tokens) return "";
  const [read, written] = [count(input_tokens), count(output_tokens)];
  const price = cost.toLocaleString(locale, { maximumSignificantDigits: 3 });
  const tokens = t(`${read} tokens in, ${written} out`, `输入 ${read} token，输出 ${written} token`);
  return cost ? `${tokens} · ${t("cost", "费用")} ${price}` : tokens;
}

/** "2.5" for `outer[1]/inner[4]/node`: people count from one. */
export const itemNumber = ({ path }: { path: string }) =>
  [...path.matchAll(/\[(\d+)\]/g)].map(([, index]) => Number(index) + 1).join(".");
