import { api, type Schemas, useApi } from "@/api/client";
import { personName } from "@/runs/words";
import { useSession } from "@/shell/session";
import { t } from "@/text";
import { Field, FormDialog, Loaded, Notice, textOf } from "@/ui";
import { useColleagues } from "./ProfileFields";

export function RemoveDialog({ user, onClose }: { user: Schemas["User"]; onClose: () => void }) {
  const path = { user: user.name };
  const me = useSession().name;
  const others = useColleagues(user.id).filter(({ id }) => id !== me);
  const belongings = useApi("get", "/api/users/{user}/belongings", { params: { path } }, { gcTime: 0 });
  const listed = (names: string[]) => names.join(t(", ", "、"));
  return (
    <FormDialog
      title={t(`Remove ${user.name}?`, `删除 ${user.name}？`)}
      action={t("Hand over and remove", "交接并删除")}
      disabled={!belongings.data}
      submit={(fields) =>
        api.DELETE("/api/users/{user}", { params: { path, query: { successor: textOf(fields, "successor") } } })
      }
      onClose={onClose}
    >
      <p className="muted">
        {t("They can no longer sign in. Their runs stay.", "对方将无法再登录，其运行记录会保留。")}
      </p>
      <Loaded query={belongings}>
        {({ questions, schedules, publications, named_in, keys }) => (
          <>
            {[
              [t("Open questions", "待办事项"), questions ? String(questions) : ""],
              [t("Schedules", "定时任务"), listed(schedules)],
              [t("Published workflows", "已发布的工作流"), listed(publications)],
              [t("Named as an approver in", "担任审批人的工作流"), listed(named_in)],
            ].map(
              ([label, value]) =>
                value && (
                  <p key={label}>
                    <strong>{label}</strong> · {value}
                  </p>
                ),
            )}
            {keys.length > 0 && (
              <Notice tone="warn" title={t("These API keys will stop working", "这些 API 密钥将失效")}>
                {listed(keys)}
              </Notice>
            )}
          </>
        )}
      </Loaded>
      <Field label={t("Hand over to", "交接给")}>
        <select name="successor">
          {[me, ...others.map(({ id }) => id)].map((id) => (
            <option key={id} value={id}>
              {personName(id)}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
