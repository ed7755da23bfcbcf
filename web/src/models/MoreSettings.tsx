import { t } from "@/text";
import { Field, NumberField, Switch } from "@/ui";

import type { Profile } from "./profiles";

const AUTOMATIC = t("Automatic", "自动");

type Props = { profile: Profile; onChange: (changes: Partial<Profile>) => void };

export function MoreSettings({ profile, onChange }: Props) {
  const choice = <K extends keyof Profile>(key: K, label: string, options: [Profile[K], string][]) => (
    <Field label={label}>
      <select
        value={JSON.stringify(profile[key])}
        onChange={({ target }) => onChange({ [key]: JSON.parse(target.value) })}
      >
        {options.map(([value, words]) => (
          <option key={words} value={JSON.stringify(value)}>
            {words}
          </option>
        ))}
      </select>
    </Field>
  );
  const number = (
    key: `${"context" | "max"}_tokens` | `${"input" | "output"}_price` | "timeout_s",
    label: string,
    min: number,
  ) => (
    <NumberField
      label={label}
      placeholder={AUTOMATIC}
      min={min}
      step={min ? 1 : "any"}
      value={profile[key]}
      onChange={(value) => onChange({ [key]: value })}
    />
  );
  return (
    <details className="more-settings">
      <summary>{t("More settings", "更多设置")}</summary>
      <div className="stack">
        <Switch
          label={t("Never fall back to a cloud", "永不改用云端模型")}
          checked={profile.local_only}
          onChange={(local_only) => onChange({ local_only })}
        />
        <div className="field-pairs">
          {choice("purpose", t("Purpose", "用途"), [
            ["chat", t("Chat", "对话")],
            ["embedding", t("Embeddings", "向量")],
          ])}
          {choice("is_local", t("Where it runs", "运行位置"), [
            [null, AUTOMATIC],
            [true, t("In-house", "本地或内网")],
            [false, t("In a cloud", "云端")],
          ])}
          {choice("is_small", t("Size", "规模"), [
            [null, AUTOMATIC],
            [true, t("Small", "小模型")],
            [false, t("Large", "大模型")],
          ])}
          {choice("structured", t("Structured output", "结构化输出"), [
            [null, AUTOMATIC],
            ["schema", "JSON Schema"],
            ["json", t("JSON mode", "JSON 模式")],
            ["plain", t("Plain text", "纯文本")],
          ])}
          {choice("thinking", t("Thinking", "深度思考"), [
            [null, AUTOMATIC],
            ["off", t("Off", "关闭")],
            ["low", t("Low", "低")],
            ["medium", t("Medium", "中")],
            ["high", t("High", "高")],
          ])}
          {profile.provider === "anthropic" && (
            <Field label={t("Workspace ID", "工作区 ID")}>
              <input
                value={profile.workspace}
                placeholder="wrkspc_…"
                onChange={({ target }) => onChange({ workspace: target.value.trim() })}
              />
            </Field>
          )}
          {number("context_tokens", t("Context (tokens)", "上下文长度（token）"), 256)}
          {number("max_tokens", t("Max reply length (tokens)", "回答上限（token）"), 1)}
          {number("input_price", t("Price per million input tokens", "每百万输入 token 价格"), 0)}
          {number("output_price", t("Price per million output tokens", "每百万输出 token 价格"), 0)}
          {number("timeout_s", t("Timeout (seconds)", "超时（秒）"), 1)}
        </div>
      </div>
    </details>
  );
}
