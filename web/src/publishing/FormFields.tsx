import { useState } from "react";
import { t } from "@/text";
import { Field, listOf, textOf } from "@/ui";
import type { Publication } from "./PublishPage";
import { LimitFields, limitsOf } from "./parts";

export const formOf = (fields: FormData) => ({
  title: textOf(fields, "title"),
  introduction: textOf(fields, "introduction"),
  needs_sign_in: textOf(fields, "audience") === "colleagues",
  groups: listOf(fields, "groups"),
  shows_output: textOf(fields, "shown") === "output",
  ...limitsOf(fields),
});

export function FormFields({ form, workflow }: { form: Publication["options"]["form"]; workflow: string }) {
  const [audience, setAudience] = useState(form?.needs_sign_in === false ? "anyone" : "colleagues");
  return (
    <>
      <Field label={t("Title", "标题")}>
        <input name="title" maxLength={120} defaultValue={form?.title} placeholder={workflow} />
      </Field>
      <Field label={t("Introduction", "填写说明")}>
        <textarea name="introduction" rows={2} maxLength={2000} defaultValue={form?.introduction} />
      </Field>
      <Field label={t("Who can send it", "谁可以填写")}>
        <select name="audience" value={audience} onChange={({ target }) => setAudience(target.value)}>
          <option value="colleagues">{t("Colleagues who sign in", "登录后的同事")}</option>
          <option value="anyone">{t("Anyone with the link", "任何持有链接的人")}</option>
        </select>
      </Field>
      {audience === "colleagues" && (
        <Field
          label={t("Only these groups", "仅限这些分组")}
          hint={t("Separated by commas. Empty: everyone.", "用逗号分隔，留空则不限。")}
        >
          <input name="groups" defaultValue={form?.groups?.join(", ")} />
        </Field>
      )}
      <Field label={t("The sender sees", "提交人可以看到")}>
        <select name="shown" defaultValue={form?.shows_output === false ? "status" : "output"}>
          <option value="output">{t("The outcome, the output and its files", "处理结果、输出和文件")}</option>
          <option value="status">{t("Only the outcome", "仅处理结果")}</option>
        </select>
      </Field>
      <LimitFields at_once={50} {...form} />
    </>
  );
}
