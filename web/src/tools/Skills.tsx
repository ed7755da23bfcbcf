import { GraduationCap, Plus } from "lucide-react";
import { useState } from "react";
import { type ApiError, api, byName, must, upload, useAct, useApi } from "@/api/client";

import { t } from "@/text";
import {
  Badge,
  Button,
  Card,
  confirm,
  DeleteButton,
  EditButton,
  Empty,
  ErrorNotice,
  Field,
  FilePicker,
  FormDialog,
  Loaded,
  Section,
  textOf,
} from "@/ui";
import type { Tool } from "./ToolList";

const BLANK = t(
  "---\nname: \ndescription: When an agent should read this.\nallowed-tools: calculator\n---\n\nThe steps to follow.\n",
  "---\nname: \ndescription: 智能体在什么情况下需要阅读它。\nallowed-tools: calculator\n---\n\n具体的操作步骤。\n",
);

export function Skills({ tools }: { tools: Tool[] }) {
  const skills = useApi("get", "/api/skills");
  const [text, setText] = useState<string>();
  const opening = useAct((name: string) => must(api.GET("/api/skills/{name}", byName(name))), {
    onSuccess: (skill) => setText(skill.text),
  });
  const adding = useAct(
    async (file: File) => {
      const { id } = await upload(file);
      const add = (replace: boolean) => api.POST("/api/skills", { body: { upload: id, replace } });
      await add(false).catch(async (error: ApiError) => {
        if (error.status !== 409) throw error;
        const action = t("Replace", "替换");
        if (await confirm({ title: t("Replace it?", "替换它？"), body: error.message, action, danger: true }))
          await add(true);
      });
    },
    { quiet: true },
  );
  return (
    <Section
      title={t("Skills", "技能")}
      description={t(
        "Instructions that an agent reads when it needs them. A skill grants no tools.",
        "智能体在需要时才会阅读的操作说明。技能本身不授予任何工具。",
      )}
      actions={
        <>
          <FilePicker
            label={t("Upload a ZIP or SKILL.md", "上传 ZIP 或 SKILL.md")}
            accept=".zip,.md"
            busy={adding.isPending}
            onFiles={([file]) => file && adding.mutate(file)}
          />
          <Button kind="primary" icon={Plus} onClick={() => setText(BLANK)}>
            {t("Write a skill", "编写技能")}
          </Button>
        </>
      }
    >
      <ErrorNotice error={adding.error} />
      <Loaded query={skills}>
        {(all) =>
          all.length ? (
            <Card className="list">
              {all.map(({ name, description, tools: needed }) => (
                <div key={name} className="row">
                  <div className="grow">
                    <div className="row">
                      <strong>{name}</strong>
                      {needed?.map((tool) =>
                        tools.some((known) => known.name === tool) ? (
                          <Badge key={tool}>{tool}</Badge>
                        ) : (
                          <Badge key={tool} tone="warn">
                            {t(`${tool} is not installed`, `未安装 ${tool}`)}
                          </Badge>
                        ),
                      )}
                    </div>
                    <p className="muted">{description}</p>
                  </div>
                  <EditButton name={name} onClick={() => opening.mutate(name)} />
                  <DeleteButton
                    kind="skill"
                    name={name}
                    consequence={t("Agents that have this skill will fail.", "使用该技能的智能体将无法运行。")}
                    remove={() => api.DELETE("/api/skills/{name}", byName(name))}
                  />
                </div>
              ))}
            </Card>
          ) : (
            <Empty icon={GraduationCap} title={t("No skills yet", "还没有技能")} />
          )
        }
      </Loaded>
      {text !== undefined && <SkillDialog initial={text} onClose={() => setText(undefined)} />}
    </Section>
  );
}

function SkillDialog({ initial, onClose }: { initial: string; onClose: () => void }) {
  const save = (fields: FormData) => api.POST("/api/skills", { body: { text: textOf(fields, "text") } });
  return (
    <FormDialog title={t("Skill", "技能")} submit={save} onClose={onClose}>
      <Field label="SKILL.md" hint={t("It replaces any skill of the same name.", "同名的技能会被替换。")}>
        <textarea name="text" className="mono" rows={16} defaultValue={initial} />
      </Field>
    </FormDialog>
  );
}
