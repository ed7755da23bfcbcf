import { Bot, Eraser, Plus } from "lucide-react";
import { useState } from "react";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { t } from "@/text";
import { Badge, Button, Card, confirm, DeleteButton, EditButton, Empty, IconButton, Loaded, Page } from "@/ui";
import { AgentDialog } from "./AgentDialog";

type Agent = Schemas["AgentView"];

export default function AgentsPage() {
  const agents = useApi("get", "/api/agents");
  const [open, setOpen] = useState<Agent | "new" | null>(null);
  const add = (
    <Button kind="primary" icon={Plus} onClick={() => setOpen("new")}>
      {t("New agent", "新建智能体")}
    </Button>
  );
  return (
    <Page
      title={t("Agents", "智能体")}
      description={t(
        "Save instructions, tools and knowledge under a name, then pick that name in any Agent node.",
        "把指令、工具和知识库保存在一个名称下，之后在任何“智能体”节点中选用。",
      )}
      actions={!!agents.data?.length && add}
    >
      <Loaded query={agents}>
        {(listed) =>
          listed.length ? (
            <Card className="list">
              {listed.map((agent) => (
                <AgentRow key={agent.name} agent={agent} onEdit={() => setOpen(agent)} />
              ))}
            </Card>
          ) : (
            <Empty icon={Bot} title={t("No saved agents yet", "还没有保存的智能体")} action={add}>
              {t(
                "For example, one that answers staff questions from the handbook.",
                "例如：一个根据员工手册回答问题的智能体。",
              )}
            </Empty>
          )
        }
      </Loaded>
      {open && (
        <AgentDialog
          editing={open === "new" ? undefined : open}
          taken={agents.data?.map(({ name }) => name) ?? []}
          onClose={() => setOpen(null)}
        />
      )}
    </Page>
  );
}

function AgentRow({ agent: { name, settings }, onEdit }: { agent: Agent; onEdit: () => void }) {
  const params = { path: { name } };
  const forget = useAct(() => must(api.DELETE("/api/agents/{name}/memory", { params })), {
    done: t("Memory cleared", "记忆已清除"),
  });
  const askToForget = async () => {
    const title = t(`Clear the memory of “${name}”?`, `清除“${name}”的记忆？`);
    const body = t("It forgets all earlier prompts and answers.", "它会忘掉之前所有的提问和回答。");
    if (await confirm({ title, body, action: t("Clear", "清除"), danger: true })) forget.mutate();
  };
  const counts = [
    [t("Tools", "工具"), settings.tools.length],
    [t("Knowledge", "知识库"), settings.knowledge.length],
    [t("Skills", "技能"), settings.skills.length],
  ] as const;
  return (
    <div className="spread">
      <div className="grow">
        <div className="row">
          <strong className="clip">{name}</strong>
          {settings.model && <Badge tone="info">{settings.model}</Badge>}
          {counts.map(([label, count]) => count > 0 && <Badge key={label}>{`${label} ${count}`}</Badge>)}
        </div>
        <div className="small muted clip">{settings.description || settings.instructions}</div>
      </div>
      <div className="row">
        {settings.memory === "agent" && (
          <IconButton small icon={Eraser} label={t("Clear its memory", "清除记忆")} onClick={askToForget} />
        )}
        <EditButton name={name} onClick={onEdit} />
        <DeleteButton
          kind="agent"
          name={name}
          consequence={t(
            "Its memory is deleted too, and workflows that use it will fail.",
            "它的记忆会一并删除，使用它的工作流将无法运行。",
          )}
          remove={() => api.DELETE("/api/agents/{name}", { params })}
        />
      </div>
    </div>
  );
}
