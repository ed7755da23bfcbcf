import { X } from "lucide-react";
import { type Schemas, useAct } from "@/api/client";
import { t } from "@/text";
import { Card, Field, IconButton, Section, Switch } from "@/ui";
import { saveRouting } from "./profiles";

type Props = { settings: Schemas["ModelSettings"] };

const AS_DEFAULT = t("The default model", "使用默认模型");
const NONE = t("None", "不使用");

const ROLES = [
  ["default", t("Default", "默认"), t("For nodes that have no model selected.", "用于没有指定模型的节点。"), null],
  ["assistant", t("Assistant", "助手"), t("Plans and builds workflows.", "负责规划和搭建工作流。"), AS_DEFAULT],
  [
    "strong",
    t("Stronger model", "更强的模型"),
    t("Takes over when the assistant is stuck.", "助手做不下去时由它接手。"),
    NONE,
  ],
  ["judge", t("Judge", "评审"), t("Scores answers in evaluations.", "在评测中给回答打分。"), AS_DEFAULT],
  ["embedding", t("Embeddings", "向量"), t("Finds knowledge by meaning.", "用于按语义检索知识库。"), NONE],
] as const;

const namesFor = ({ models }: Props["settings"], purpose: string) =>
  models.filter(({ profile }) => profile.purpose === purpose).map(({ name }) => name);

const options = (names: string[]) =>
  names.map((name) => (
    <option key={name} value={name}>
      {name}
    </option>
  ));

export function Roles({ settings }: Props) {
  const { routing } = settings;
  const save = useAct(saveRouting, { done: t("Saved", "已保存") });
  const assign = (role: string, name: string) => {
    const roles = Object.entries({ ...routing.roles, [role]: name }).filter(([, its]) => its);
    save.mutate({ ...routing, roles: Object.fromEntries(roles) });
  };
  return (
    <Section title={t("Which model does what", "模型分工")}>
      <Card className="grid model-roles">
        {ROLES.map(([role, label, hint, unset]) => {
          const isFixed = role === "default" && settings.is_default_fixed;
          return (
            <Field key={role} label={label} hint={isFixed ? t("Set by SAYSO_MODEL.", "由 SAYSO_MODEL 指定。") : hint}>
              <select
                disabled={isFixed}
                value={(role === "default" ? settings.default : routing.roles[role]) ?? ""}
                onChange={({ target }) => assign(role, target.value)}
              >
                {unset && <option value="">{unset}</option>}
                {options(namesFor(settings, role === "embedding" ? "embedding" : "chat"))}
              </select>
            </Field>
          );
        })}
      </Card>
    </Section>
  );
}

export function Fallbacks({ settings }: Props) {
  const { fallbacks } = settings.routing;
  const save = useAct((names: string[] | null) => saveRouting({ ...settings.routing, fallbacks: names }));
  const unused = namesFor(settings, "chat").filter((name) => !fallbacks?.includes(name));
  return (
    <Section
      title={t("Fallbacks", "备用模型")}
      description={t(
        "Used when a model is down or rate-limited. Local-only work never goes to a cloud model.",
        "遇到限流或故障时由它们顶上。标记为仅限本地的任务永远不会发往云端。",
      )}
    >
      <Card className="stack">
        <Switch
          label={t("Automatic: other providers first, then local models", "自动：先用其他服务商，再用本地模型")}
          checked={fallbacks === null}
          onChange={(isAutomatic) => save.mutate(isAutomatic ? null : [])}
        />
        {fallbacks?.map((name, index) => (
          <div key={name} className="spread">
            {index + 1}. {name}
            <IconButton
              small
              icon={X}
              label={t(`Remove ${name}`, `移除 ${name}`)}
              onClick={() => save.mutate(fallbacks.filter((other) => other !== name))}
            />
          </div>
        ))}
        {fallbacks && unused.length > 0 && (
          <select
            aria-label={t("Add a fallback", "添加备用模型")}
            value=""
            onChange={({ target }) => save.mutate([...fallbacks, target.value])}
          >
            <option value="">{t("Add a fallback…", "添加备用模型…")}</option>
            {options(unused)}
          </select>
        )}
      </Card>
    </Section>
  );
}
