import { Hand, Play } from "lucide-react";
import { api, must, type Schemas, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Notice, Section } from "@/ui";
import { LiveBrowser } from "./LiveBrowser";
import { useLive } from "./useLive";

/** A run's browser, which a person can take over and hand back. Nothing, while the run has none open. */
export function RunBrowser({ result }: { result: Schemas["Result"] }) {
  const live = useLive(result.run_id);
  const params = { path: { run_id: result.run_id } };
  const handover = result.next_actions.find(
    ({ kind, details }) => kind === "handover" && (details as { screen?: string } | null)?.screen === "browser",
  );
  const takeOver = useAct(() => must(api.POST("/api/runs/{run_id}/pause", { params })));
  const handBack = useAct(async () => {
    if (handover)
      await api.POST("/api/runs/{run_id}/answer", { params, body: { choice: "done", question: handover.id } });
    if (result.status === "paused") await api.POST("/api/runs/{run_id}/resume", { params });
  });
  const view = live.error ? undefined : live.data;
  if (!view) {
    if (!handover || live.error?.code !== "NO_BROWSER") return null;
    return (
      <Notice title={t("This run's browser is no longer open", "这次运行的浏览器已关闭")}>
        <Button small busy={handBack.isPending} onClick={() => handBack.mutate()}>
          {t("Reopen it here", "在这里重新打开")}
        </Button>
      </Notice>
    );
  }
  return (
    <Section
      title={t("Browser", "浏览器")}
      description={
        view.may_control
          ? t(
              "You have the browser. Click and type on the page, then hand it back.",
              "浏览器现在由你操作。请直接在画面上点击、输入，完成后交还。",
            )
          : t("Live. Taking over pauses the run.", "实时画面。接管后运行会暂停。")
      }
      actions={
        view.may_control ? (
          <Button kind="primary" icon={Play} busy={handBack.isPending} onClick={() => handBack.mutate()}>
            {t("Hand back", "交还")}
          </Button>
        ) : (
          <Button icon={Hand} busy={takeOver.isPending} onClick={() => takeOver.mutate()}>
            {t("Take over", "接管")}
          </Button>
        )
      }
    >
      <LiveBrowser view={view} />
    </Section>
  );
}
