/** Forms for what the document format itself defines: a node's options and a workflow's settings. */

import { t } from "@/text";
import type { Schema } from "../core/catalog";
import { EFFECTS } from "../words";

const field = (type: string | undefined, title: string, description?: string, rest: Schema = {}): Schema => ({
  type,
  title,
  description,
  ...rest,
});
const group = (properties: Record<string, Schema>, rest: Schema = {}): Schema => ({
  type: "object",
  properties,
  ...rest,
});
const choices = (labels: Record<string, string>): Schema => ({
  enum: Object.keys(labels),
  "x-choices": Object.fromEntries(Object.entries(labels).map(([value, label]) => [value, { en: label, zh: label }])),
});
const TEMPLATE = { "x-template": true };
const EXPRESSION = { "x-widget": "expression" };

export const FAILURE = group({
  on_error: field("string", t("If it fails", "出错时"), undefined, {
    default: "fail",
    ...choices({
      fail: t("Stop the run", "停止运行"),
      continue: t("Continue with the fallback value", "用备用值继续"),
    }),
  }),
  fallback: field(
    undefined,
    t("Fallback value", "备用值"),
    t("Also used when a rehearsal skips this step.", "演练跳过此步骤时，也使用这个值。"),
    TEMPLATE,
  ),
  retry: group(
    {
      count: field("integer", t("Number of retries", "重试次数"), undefined, { enum: [0, 1, 2, 3, 4, 5], default: 0 }),
      delay_s: field("number", t("Delay (seconds)", "间隔（秒）"), undefined, { default: 1 }),
    },
    {
      title: t("Retry", "重试"),
      description: t(
        "Only for temporary errors, such as no connection. The delay doubles each time.",
        "只针对连接不上等暂时性错误，间隔逐次加倍。",
      ),
      "x-open": true,
    },
  ),
  timeout_s: field("number", t("Timeout (seconds)", "超时（秒）")),
});

export const effectSchema = (usual: keyof typeof EFFECTS | undefined) =>
  group({
    effect: field(
      "string",
      t("Effect", "影响"),
      t(
        `Default: ${EFFECTS[usual ?? "read"].toLowerCase()}. A step that cannot be undone needs confirmation, and is never repeated automatically.`,
        `默认为“${EFFECTS[usual ?? "read"]}”。不可撤销的步骤须经确认才执行，且绝不自动重复。`,
      ),
      choices(EFFECTS),
    ),
    once: group(
      {
        scope: field("string", t("Action", "事项"), t("Such as refund", "例如：退款"), TEMPLATE),
        key: field("string", t("Unique number", "唯一编号"), t("Such as the order number", "例如订单号"), TEMPLATE),
      },
      {
        title: t("Prevent duplicates (business key)", "防止重复（业务键）"),
        description: t("The step runs only once for each number, across all runs.", "同一编号在所有运行中只执行一次。"),
        required: ["scope", "key"],
      },
    ),
  });

export const VERIFY = group(
  {
    expect: field(
      "string",
      t("Success condition", "成功的条件"),
      t("Write result for what was read.", "读到的内容名为 result。"),
      EXPRESSION,
    ),
    within_s: field("number", t("Keep checking for (seconds)", "持续查询（秒）"), undefined, { default: 5 }),
  },
  { required: ["expect"] },
);

export const sharingSchema = (ids: string[]) =>
  group({
    publish: field(
      "string",
      t("Save as variable", "存为变量"),
      t("Later nodes can also use the output as vars.NAME.", "后续节点也可以用 vars.名称 取得结果。"),
    ),
    readers: field(
      "array",
      t("Visible only to", "仅对这些节点可见"),
      t("If you list nodes here, only they can use the output.", "填写后，只有这些节点能使用它的结果。"),
      {
        items: { enum: ids },
      },
    ),
    worker: field(
      "string",
      t("Worker", "执行机器"),
      t("Run it only on a machine with this label.", "只在带有此标签的机器上运行。"),
    ),
  });

export const ABOUT = group({
  description: field("string", t("Description", "说明"), undefined, { "x-widget": "textarea" }),
});

export const CHECKS = group({
  checks: field(
    "array",
    t("Checks", "检查"),
    t("The run fails if a check is not true at its end.", "运行结束时，只要有一项检查不成立，运行就算失败。"),
    {
      items: group(
        {
          name: field("string", t("What should be true", "检查内容")),
          expect: field(
            "string",
            t("Condition", "条件"),
            t("Such as totals.count > 0", "例如 totals.count > 0"),
            EXPRESSION,
          ),
        },
        { required: ["name", "expect"] },
      ),
    },
  ),
});

export const SETTINGS = group({
  timezone: field(
    "string",
    t("Time zone", "时区"),
    t("Used for dates such as “today”, and for schedules.", "决定“今天”是哪一天，以及定时的时刻。"),
    {
      "x-widget": "timezone",
    },
  ),
  notify: field(
    "string",
    t("Notify", "通知渠道"),
    t(
      "This channel is notified when a run waits for someone, or an automatic run fails.",
      "运行等待处理，或自动启动的运行失败时，通知此渠道。",
    ),
    {
      "x-names": "channel",
    },
  ),
  on_failure: field("string", t("If the run fails", "运行失败时"), undefined, {
    default: "stop",
    ...choices({
      stop: t("Stop, so that it can be fixed and continued", "停止，可修改后继续"),
      undo: t("Undo the finished steps", "撤销已完成的步骤"),
    }),
  }),
  local_only: field(
    "boolean",
    t("Local models only", "仅用本地模型"),
    t("Its data never goes to a cloud model.", "数据不会发给云端模型。"),
    {
      default: false,
    },
  ),
  resources: field(
    "array",
    t("Resources", "独占资源"),
    t("Runs that name the same resource take turns.", "使用同名资源的运行会排队，依次执行。"),
    { items: { type: "string" } },
  ),
});

export const LIMITS = group({
  max_items: field("integer", t("Items in a batch", "批量处理的项数")),
  actions_per_minute: field("number", t("Actions per minute", "每分钟操作次数")),
  max_seconds: field("number", t("Running time (seconds)", "运行时长（秒）")),
  max_tokens: field("integer", t("Model tokens", "模型 token 数")),
  max_cost: field("number", t("Model cost", "模型费用")),
});
