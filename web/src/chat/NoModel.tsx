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
      "Plain requests still work, such as “Add up the Amount per City”. So do the examples and the canvas. ",
      "简单的需求仍然可以处理，例如“按城市汇总金额”。示例和画布也不受影响。",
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
