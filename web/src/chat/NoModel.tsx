import { Link } from "react-router";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Notice } from "@/ui";

export function ModelSettingsLink() {
  return hasRole(useSession(), "admin") ? (
    <Link to="/settings/models">{t("Model settings", "模型设置")}</Link>
  ) : (
    t("An administrator can set one up.", "请联系管理员设置。")
  );
}

export const NoModel = () => (
  <Notice title={t("The assistant needs a model", "助手需要一个模型")}>
    {t(
      "Everything else works without one: run an example, or draw a workflow yourself. ",
      "其他功能不受影响：你可以运行示例，或自己搭建工作流。",
    )}
    <ModelSettingsLink />
  </Notice>
);
