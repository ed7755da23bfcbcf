import { cellText } from "@/editor/run/cells";
import type { Role } from "@/shell/session";
import { t } from "@/text";
import { ROLES } from "./roles";

/** What has a `put_` and a `delete_` route. */
const KEPT = {
  agent: t("an agent", "智能体"),
  channel: t("a channel", "渠道"),
  connection: t("a connection", "连接"),
  data_set: t("a data set", "数据集"),
  database: t("a database", "数据库"),
  knowledge: t("a knowledge base", "知识库"),
  mailbox: t("a mailbox", "邮箱"),
  memory_row: t("a saved row", "数据表中的行"),
  model: t("a model", "模型"),
  secret: t("a secret", "密钥"),
  system: t("a system’s address", "系统地址"),
  tool_source: t("a tool source", "工具来源"),
};

/** By the name of the route. Any other action is shown by that name. */
export const ACTIONS: Record<string, string> = {
  sign_in: t("Signed in", "登录"),
  sign_out: t("Signed out", "退出登录"),
  add_user: t("Added a person", "添加成员"),
  change_user: t("Changed a person", "修改成员"),
  remove_user: t("Removed a person", "删除成员"),
  change_profile: t("Changed notices or a stand-in", "修改通知方式或代理人"),
  put_team_settings: t("Changed how people are told", "修改待办通知渠道"),
  answer_several: t("Decided several approvals", "批量审批"),
  offer_second_factor: t("Began two-step sign-in", "开始设置两步验证"),
  turn_second_factor_on: t("Turned two-step sign-in on", "开启两步验证"),
  turn_second_factor_off: t("Turned two-step sign-in off", "关闭两步验证"),
  put_single_sign_on: t("Set up single sign-on", "设置单点登录"),
  delete_single_sign_on: t("Turned single sign-on off", "关闭单点登录"),
  limit_workflow: t("Changed who can see a workflow", "修改工作流的可见范围"),
  add_folder: t("Added a folder", "添加文件夹"),
  remove_folder: t("Removed a folder", "移除文件夹"),
  set_password: t("Set a password", "设置密码"),
  save_workflow: t("Saved a workflow", "保存工作流"),
  delete_workflow: t("Deleted a workflow", "删除工作流"),
  rename_workflow: t("Renamed a workflow", "重命名工作流"),
  duplicate_workflow: t("Duplicated a workflow", "创建工作流副本"),
  restore_version: t("Restored a version", "恢复版本"),
  export_workflow: t("Exported", "导出"),
  import_workflows: t("Imported", "导入"),
  run_example: t("Ran an example", "运行示例"),
  answer_run: t("Answered a question", "处理审批或问题"),
  pause_run: t("Paused a run", "暂停运行"),
  ask_about_run: t("Reopened an unverified step", "重新处理核实失败的步骤"),
  undo_run: t("Undid a run", "撤销运行"),
  resume_run: t("Resumed a run", "继续运行"),
  stop_run: t("Stopped a run", "停止运行"),
  turn_schedule_on: t("Turned a schedule on", "开启定时任务"),
  turn_schedule_off: t("Turned a schedule off", "关闭定时任务"),
  publish: t("Published", "发布"),
  unpublish: t("Unpublished", "取消发布"),
  change_publication: t("Changed published access", "修改接入方式"),
  create_key: t("Made an API key", "创建 API 密钥"),
  revoke_key: t("Revoked an API key", "吊销 API 密钥"),
  send_callback_again: t("Sent a callback again", "重新发送回调"),
  start_evaluation: t("Started an evaluation", "开始评测"),
  cancel_evaluation: t("Cancelled an evaluation", "取消评测"),
  resume_evaluation: t("Resumed an evaluation", "继续评测"),
  delete_evaluation: t("Deleted an evaluation", "删除评测"),
  put_model_routing: t("Changed which model does what", "修改模型分工"),
  try_connection: t("Tested a connection", "测试连接"),
  connect_connection: t("Began a connection’s sign-in", "开始登录连接"),
  import_memory_rows: t("Imported rows", "导入数据表"),
  set_cursor: t("Set a cursor", "设置游标"),
  forget_memory: t("Deleted saved data", "删除记住的数据"),
  try_database: t("Tested a database", "测试数据库连接"),
  try_model: t("Tested a model", "测试模型"),
  try_saved_model: t("Tested a model", "测试模型"),
  list_served_models: t("Listed a server’s models", "列出服务的模型"),
  offer_builtin_model: t("Looked up the built-in model", "查看内置模型"),
  start_builtin_download: t("Downloaded the built-in model", "下载内置模型"),
  forget_agent_memory: t("Cleared an agent’s memory", "清除智能体的记忆"),
  send_test_message: t("Sent a test message", "发送测试消息"),
  refresh_tool_source: t("Refreshed a tool source", "刷新工具来源"),
  add_skill: t("Saved a skill", "保存技能"),
  delete_skill: t("Deleted a skill", "删除技能"),
  add_knowledge_document: t("Added a document", "添加文档"),
  delete_knowledge_document: t("Deleted a document", "删除文档"),
  embed_knowledge: t("Embedded documents", "生成向量"),
  open_browser: t("Opened a browser", "打开浏览器"),
  steer_browser: t("Used a browser", "操作浏览器"),
  pick_element: t("Picked an element", "选取元素"),
  finish_recording: t("Recorded browser steps", "录制浏览器操作"),
  close_browser: t("Closed a browser", "关闭浏览器"),
  forget_browser_profile: t("Forgot a browser’s logins", "清除浏览器登录"),
  ...Object.fromEntries(
    Object.entries(KEPT).flatMap(([kind, words]) => [
      [`put_${kind}`, t(`Saved ${words}`, `保存${words}`)],
      [`delete_${kind}`, t(`Deleted ${words}`, `删除${words}`)],
    ]),
  ),
};

const DETAILS: Record<string, string> = {
  role: t("Role", "角色"),
  groups: t("Groups", "分组"),
  is_disabled: t("Disabled", "停用"),
  stand_in: t("Stand-in", "代理人"),
  successor: t("Handed over to", "交接给"),
  version: t("Version", "版本"),
  consent: t("Confirmed in advance", "预先授权"),
  format: t("Format", "格式"),
  id: t("ID", "编号"),
  label: t("For", "用途"),
  chat: t("Chat page", "对话页"),
  form: t("Form", "表单"),
  webhook: t("Webhook", "Webhook"),
  callback: t("Callback", "回调"),
  gate: t("Required evaluation", "发布门槛"),
};

const STATES: Record<string, string> = { on: t("On", "开启"), off: t("Off", "关闭"), renewed: t("Replaced", "已更换") };

function valueInWords(name: string, value: unknown) {
  if (name === "role") return ROLES[value as Role]?.label ?? value;
  return (name !== "label" && STATES[String(value)]) || [value].flat().map(cellText).join(t(", ", "、"));
}

export const detailsInWords = (details: Record<string, unknown>) =>
  Object.entries(details)
    .filter(([, value]) => String(value))
    .map(([name, value]) => (DETAILS[name] ?? name) + t(": ", "：") + valueInWords(name, value))
    .join(" · ");
