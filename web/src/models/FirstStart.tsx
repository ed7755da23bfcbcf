import { api, must, useAct, useApi } from "@/api/client";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Button, Loaded, Notice, Section } from "@/ui";
import { ModelPicker } from "./ModelPicker";
import { saveRouting } from "./profiles";

const NO_MODEL = t("With no model, the assistant does only plain requests", "还没有设置模型，助手只能处理简单的需求");

export function FirstStart() {
  const status = useApi("get", "/api/model-setup/status");
  const isAdmin = hasRole(useSession(), "admin");
  const decline = useAct(async (declined: boolean) =>
    saveRouting({ ...(await must(api.GET("/api/models"))).routing, declined }),
  );
  if (!isAdmin) {
    return (
      <Notice title={NO_MODEL}>
        {t("Everything else works. An admin can add a model.", "其他功能不受影响。管理员可以添加模型。")}
      </Notice>
    );
  }
  return (
    <Loaded query={status}>
      {({ declined }) =>
        declined ? (
          <Notice title={NO_MODEL}>
            <div className="spread">
              {t(
                "The examples, the canvas and runs all work without one.",
                "示例、画布和运行都不需要模型，可以照常使用。",
              )}
              <Button small busy={decline.isPending} onClick={() => decline.mutate(false)}>
                {t("Pick a model", "选择模型")}
              </Button>
            </div>
          </Notice>
        ) : (
          <Section
            title={t("First, pick a model", "先选择一个模型")}
            description={t(
              "The assistant uses it to understand what you ask for. You can change it later in Settings.",
              "助手靠它来理解你的需求。以后可以在“设置”中更改。",
            )}
            actions={
              <Button kind="quiet" busy={decline.isPending} onClick={() => decline.mutate(true)}>
                {t("Continue without a model", "暂不使用模型")}
              </Button>
            }
          >
            <ModelPicker known={[]} />
          </Section>
        )
      }
    </Loaded>
  );
}
