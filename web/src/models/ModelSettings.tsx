import { useState } from "react";
import { api, must, useAct, useApi } from "@/api/client";
import { t } from "@/text";
import { Badge, Button, Card, DeleteButton, EditButton, Loaded, Notice, Section } from "@/ui";
import { ModelPicker } from "./ModelPicker";
import { ProfileDialog } from "./ProfileDialog";
import type { ModelView } from "./profiles";
import { Fallbacks, Roles } from "./Routing";

export default function ModelSettings() {
  return (
    <Loaded query={useApi("get", "/api/models")}>
      {(settings) => (
        <>
          {settings.problem && <Notice tone="bad">{settings.problem}</Notice>}
          {settings.models.length > 0 && (
            <Section
              title={t("Models", "模型")}
              description={t(
                "Used by the assistant, and by nodes that ask a model. Keys stay on the server.",
                "供助手和需要模型的节点使用。密钥只保存在服务器上。",
              )}
            >
              <Card className="list">
                {settings.models.map((model) => (
                  <ModelRow key={model.name} model={model} isDefault={model.name === settings.default} />
                ))}
              </Card>
            </Section>
          )}
          <Section title={t("Add a model", "添加模型")}>
            <ModelPicker known={settings.models} />
          </Section>
          {settings.models.length > 1 && (
            <>
              <Roles settings={settings} />
              <Fallbacks settings={settings} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function ModelRow({ model, isDefault }: { model: ModelView; isDefault: boolean }) {
  const { name, profile } = model;
  const [isEditing, setEditing] = useState(false);
  const params = { path: { name } };
  const test = useAct(() => must(api.POST("/api/models/{name}/test", { params })));
  return (
    <div className="stack tight">
      <div className="spread">
        <div className="grow">
          <div className="row">
            <strong className="clip">{name}</strong>
            {isDefault && <Badge tone="good">{t("Default", "默认")}</Badge>}
            <Badge>{model.is_local ? t("Local", "本地") : t("Cloud", "云端")}</Badge>
            {profile.purpose === "embedding" && <Badge>{t("Embeddings", "向量")}</Badge>}
            {model.source === "environment" && <Badge tone="info">{t("From the environment", "来自环境变量")}</Badge>}
          </div>
          <div className="small muted clip">
            {profile.model} · {profile.url || profile.provider}
          </div>
        </div>
        <div className="row">
          <Button small busy={test.isPending} onClick={() => test.mutate()}>
            {t("Test", "测试")}
          </Button>
          {model.source === "profile" && (
            <>
              <EditButton name={name} onClick={() => setEditing(true)} />
              <DeleteButton
                kind="model"
                name={name}
                consequence={t(
                  "Its key is deleted too, and nodes that use it will fail.",
                  "它的密钥会一并删除，指定使用它的节点将无法运行。",
                )}
                remove={() => api.DELETE("/api/models/{name}", { params })}
              />
            </>
          )}
        </div>
      </div>
      {test.data && <Notice tone={test.data.passed ? "good" : "bad"}>{test.data.message}</Notice>}
      {isEditing && <ProfileDialog editing={model} taken={[]} onClose={() => setEditing(false)} />}
    </div>
  );
}
