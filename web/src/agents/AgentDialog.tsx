import { useState } from "react";
import { api, byName, type Schemas, useApi } from "@/api/client";

import { t } from "@/text";
import { Field, FormDialog, NewNameField, NumberField, Switch, textOf } from "@/ui";
import "./agents.css";
import { Checklist } from "./Checklist";

type Settings = Schemas["SavedAgent"];

const BLANK: Settings = {
  description: "",
  instructions: "",
  model: null,
  tools: [],
  knowledge: [],
  skills: [],
  max_tool_calls: 10,
  memory: "none",
  guardrails: { max_prompt_length: null, max_answer_length: null, blocked_patterns: [], mask_personal_data: false },
  stream: true,
  temperature: null,
  max_tokens: null,
};

const NO_LIMIT = t("No limit", "不限");

type Props = { editing?: Schemas["AgentView"]; taken: string[]; onClose: () => void };

export function AgentDialog({ editing, taken, onClose }: Props) {
  const [agent, setAgent] = useState(editing?.settings ?? BLANK);
  const { guardrails } = agent;
  const change = (changes: Partial<Settings>) => setAgent({ ...agent, ...changes });
  const guard = (changes: Partial<Settings["guardrails"]>) => change({ guardrails: { ...guardrails, ...changes } });

  const models = useApi("get", "/api/models").data?.models.filter(({ profile }) => profile.purpose === "chat") ?? [];
  const modelNames = new Set([...models.map((model) => model.name), ...(agent.model ? [agent.model] : [])]);
  const tools = useApi("get", "/api/tools").data?.filter((tool) => tool.name !== "read_skill");
  const knowledge = useApi("get", "/api/knowledge").data;
  const skills = useApi("get", "/api/skills").data;

  return (
    <FormDialog
      wide
      title={editing?.name ?? t("New agent", "新建智能体")}
      submit={(fields) =>
        api.PUT("/api/agents/{name}", { ...byName(editing?.name ?? textOf(fields, "name").trim()), body: agent })
      }
      onClose={onClose}
    >
      <div className="agent-form">
        <div className="stack">
          {!editing && <NewNameField taken={taken} />}
          <Field label={t("Description", "用途说明")}>
            <input value={agent.description} onChange={({ target }) => change({ description: target.value })} />
          </Field>
          <Field label={t("Instructions", "指令")}>
            <textarea
              rows={7}
              value={agent.instructions}
              placeholder={t(
                "Answer from the handbook, in two sentences. If the answer is not there, say so.",
                "根据员工手册用两句话回答。手册里没有的，请直说。",
              )}
              onChange={({ target }) => change({ instructions: target.value })}
            />
          </Field>
          <div className="field-pairs">
            <Field label={t("Model", "模型")}>
              <select value={agent.model ?? ""} onChange={({ target }) => change({ model: target.value || null })}>
                <option value="">{t("The default model", "默认模型")}</option>
                {[...modelNames].map((model) => (
                  <option key={model} value={model}>
                    {model}
                  </option>
                ))}
              </select>
            </Field>
            <Field label={t("Memory", "记忆")}>
              <select
                value={agent.memory}
                onChange={({ target }) => change({ memory: target.value as Settings["memory"] })}
              >
                <option value="none">{t("None", "不记忆")}</option>
                <option value="run">{t("Within a run", "本次运行内")}</option>
                <option value="agent">{t("Across runs", "跨运行保留")}</option>
              </select>
            </Field>
          </div>
          <Switch
            label={t("Mask email addresses and phone, ID and card numbers", "隐去邮箱、电话、身份证号和银行卡号")}
            checked={guardrails.mask_personal_data}
            onChange={(mask_personal_data) => guard({ mask_personal_data })}
          />
          <details className="more-settings">
            <summary>{t("Limits and guardrails", "限制与护栏")}</summary>
            <div className="stack">
              <Field
                label={t("Blocked patterns", "禁止出现的内容")}
                hint={t("A word or regular expression on each line.", "每行一个词语或正则表达式。")}
              >
                <textarea
                  rows={2}
                  defaultValue={guardrails.blocked_patterns.join("\n")}
                  onChange={({ target }) =>
                    guard({ blocked_patterns: target.value.split("\n").filter((line) => line.trim()) })
                  }
                />
              </Field>
              <div className="field-pairs">
                <NumberField
                  label={t("Max prompt length (characters)", "提示词长度上限（字符）")}
                  min={1}
                  placeholder={NO_LIMIT}
                  value={guardrails.max_prompt_length}
                  onChange={(max_prompt_length) => guard({ max_prompt_length })}
                />
                <NumberField
                  label={t("Max answer length (characters)", "回答长度上限（字符）")}
                  min={1}
                  placeholder={NO_LIMIT}
                  value={guardrails.max_answer_length}
                  onChange={(max_answer_length) => guard({ max_answer_length })}
                />
                <NumberField
                  label={t("Max tool calls", "工具调用次数上限")}
                  required
                  min={0}
                  max={200}
                  value={agent.max_tool_calls}
                  onChange={(calls) => change({ max_tool_calls: calls ?? 0 })}
                />
                <NumberField
                  label={t("Temperature", "温度")}
                  min={0}
                  max={2}
                  step="any"
                  placeholder={t("Model default", "模型默认值")}
                  value={agent.temperature}
                  onChange={(temperature) => change({ temperature })}
                />
              </div>
            </div>
          </details>
        </div>
        <div className="stack">
          <Checklist
            label={t("Tools", "工具")}
            entries={tools}
            value={agent.tools}
            onChange={(names) => change({ tools: names })}
          />
          <Checklist
            label={t("Knowledge bases", "知识库")}
            entries={knowledge}
            value={agent.knowledge}
            onChange={(names) => change({ knowledge: names })}
          />
          <Checklist
            label={t("Skills", "技能")}
            entries={skills}
            value={agent.skills}
            onChange={(names) => change({ skills: names })}
          />
        </div>
      </div>
    </FormDialog>
  );
}
