import { useState } from "react";
import { api, type Schemas, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Card, Copyable, DeleteButton, Field, FormDialog, listOf, Section, textOf } from "@/ui";

const TITLE = t("Single sign-on", "单点登录");
const GROUPS = [
  ["allowed_groups", t("Only these groups may sign in", "仅限这些分组登录")],
  ["builder_groups", t("Groups of builders", "搭建者分组")],
  ["admin_groups", t("Groups of admins", "管理员分组")],
] as const;
const CLAIMS = [
  ["scopes", t("Scopes", "授权范围（scope）"), "profile email"],
  ["name_claim", t("Claim with the user name", "用户名字段"), "preferred_username"],
  ["groups_claim", t("Claim with the groups", "分组字段"), "groups"],
] as const;

export function SingleSignOn() {
  const { provider, redirect_uri = "" } = useApi("get", "/api/team/openid").data ?? {};
  const [isEditing, setEditing] = useState(false);
  const save = (fields: FormData) => {
    const texts = ["label", "issuer", "client_id", ...CLAIMS.map(([name]) => name)].map((name) => [
      name,
      textOf(fields, name).trim(),
    ]);
    const given = Object.fromEntries([...texts, ...GROUPS.map(([name]) => [name, listOf(fields, name)])]);
    return api.PUT("/api/team/openid", {
      body: { provider: given as Schemas["OpenIdProvider"], client_secret: textOf(fields, "secret") || null },
    });
  };
  return (
    <Section
      title={TITLE}
      description={t(
        "People sign in with their company account, through OpenID Connect.",
        "通过 OpenID Connect，用公司账号登录。",
      )}
      actions={<Button onClick={() => setEditing(true)}>{provider ? t("Change", "修改") : t("Set up", "设置")}</Button>}
    >
      {provider && (
        <Card className="spread">
          <div className="grow">
            <strong>{provider.label}</strong>
            <div className="small muted clip">{provider.issuer}</div>
          </div>
          <DeleteButton
            name={provider.label}
            consequence={t("People who come through it can no longer sign in.", "通过它登录的成员将无法再登录。")}
            remove={() => api.DELETE("/api/team/openid")}
          />
        </Card>
      )}
      {isEditing && (
        <FormDialog title={TITLE} submit={save} onClose={() => setEditing(false)}>
          <p className="muted">
            {t(
              "At your provider, register a web application with this redirect address:",
              "请在登录服务中注册一个 Web 应用，回调地址为：",
            )}
          </p>
          <Copyable text={redirect_uri} />
          <Field label={t("Name on the button", "按钮上的名称")}>
            <input name="label" required maxLength={60} defaultValue={provider?.label} />
          </Field>
          <Field label={t("Issuer", "Issuer 地址")}>
            <input name="issuer" type="url" required placeholder="https://" defaultValue={provider?.issuer} />
          </Field>
          <div className="field-pairs">
            <Field label={t("Client ID", "客户端 ID")}>
              <input name="client_id" required autoComplete="off" defaultValue={provider?.client_id} />
            </Field>
            <Field label={t("Client secret", "客户端密钥")}>
              <input
                name="secret"
                type="password"
                required={!provider}
                autoComplete="new-password"
                placeholder={provider ? t("Unchanged", "不修改") : ""}
              />
            </Field>
          </div>
          {GROUPS.map(([name, label]) => (
            <Field key={name} label={label}>
              <input name={name} placeholder={t("Optional", "可不填")} defaultValue={provider?.[name].join(", ")} />
            </Field>
          ))}
          <details className="more-settings">
            <summary>{t("More settings", "更多设置")}</summary>
            <div className="stack">
              {CLAIMS.map(([name, label, usual]) => (
                <Field key={name} label={label}>
                  <input name={name} className="mono" defaultValue={provider?.[name] ?? usual} />
                </Field>
              ))}
            </div>
          </details>
        </FormDialog>
      )}
    </Section>
  );
}
