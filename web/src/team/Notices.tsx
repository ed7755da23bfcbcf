import { api, useAct, useApi } from "@/api/client";
import { useConfigured } from "@/editor/requests";
import { t } from "@/text";
import { Card, Field, Section } from "@/ui";

export function Notices() {
  const settings = useApi("get", "/api/team").data;
  const channels = useConfigured("channel") ?? [];
  const choose = useAct((name: string) => api.PUT("/api/team", { body: { notice_channel: name || null } }), {
    done: t("Saved", "已保存"),
  });
  return (
    <Section title={t("Notices", "待办通知")}>
      <Card>
        <Field
          label={t("Tell people of their approvals through", "通过哪个渠道通知审批人")}
          hint={t(
            "Each gets it at their email or chat ID. A workflow’s own Notify channel goes first.",
            "按各人的邮箱或聊天账号发送。工作流自己设置的通知渠道优先。",
          )}
        >
          <select value={settings?.notice_channel ?? ""} onChange={({ target }) => choose.mutate(target.value)}>
            <option value="">{t("Only the inbox", "仅在待办中显示")}</option>
            {channels.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      </Card>
    </Section>
  );
}
