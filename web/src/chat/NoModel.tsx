import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, must } from "@/api/client";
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
  <Notice title={t("The assistant cannot reach a model", "助手连接不到模型")}>
    {t(
      "Everything else works: run an example, or draw a workflow yourself. ",
      "其他功能不受影响：你可以运行示例，或自己搭建工作流。",
    )}
    <ModelSettingsLink />
  </Notice>
);

/** Hopeful until the answer is in, so that nobody waits for it to start typing. A model that is down is tried again. */
export function useReachesModel() {
  const probe = useQuery({
    queryKey: ["reaches-model"],
    queryFn: () => must(api.GET("/api/model-setup/reachable")),
    refetchInterval: ({ state }) => state.data === false && 5000,
  });
  return probe.data !== false;
}
