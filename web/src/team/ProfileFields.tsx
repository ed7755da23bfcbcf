import { useState } from "react";
import { type Schemas, useApi } from "@/api/client";
import { t } from "@/text";
import { Field, textOf } from "@/ui";

export const profileOf = (fields: FormData) => ({
  email: textOf(fields, "email").trim(),
  chat_id: textOf(fields, "chat_id").trim(),
  absence: textOf(fields, "stand_in")
    ? {
        stand_in: textOf(fields, "stand_in"),
        first_day: textOf(fields, "first_day") || null,
        last_day: textOf(fields, "last_day") || null,
      }
    : null,
});

export const useColleagues = (except?: string) =>
  useApi("get", "/api/colleagues").data?.filter(({ id }) => id !== except) ?? [];

/** How a person is told of their questions, and who answers while they are away. */
export function ProfileFields({ user }: { user?: Schemas["User"] }) {
  const others = useColleagues(user?.id);
  const [standIn, setStandIn] = useState(user?.absence?.stand_in ?? "");
  return (
    <>
      <div className="field-pairs">
        <Field label={t("Email", "邮箱")}>
          <input name="email" type="email" defaultValue={user?.email} />
        </Field>
        <Field label={t("Chat ID or mobile", "聊天账号或手机号")}>
          <input name="chat_id" maxLength={64} defaultValue={user?.chat_id} />
        </Field>
      </div>
      {user && (
        <Field
          label={t("Stand-in", "代理人")}
          hint={t("May answer and approve in this person’s place.", "可以代为审批和回答。")}
        >
          <select name="stand_in" value={standIn} onChange={({ target }) => setStandIn(target.value)}>
            <option value="">{t("Nobody", "无")}</option>
            {others.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
      {standIn && (
        <div className="field-pairs">
          <Field label={t("First day away", "开始日期")}>
            <input name="first_day" type="date" defaultValue={user?.absence?.first_day ?? ""} />
          </Field>
          <Field label={t("Last day away", "结束日期")}>
            <input name="last_day" type="date" defaultValue={user?.absence?.last_day ?? ""} />
          </Field>
        </div>
      )}
    </>
  );
}
