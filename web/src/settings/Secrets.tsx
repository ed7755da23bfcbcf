import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api, must, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, CopyButton, DeleteButton, Empty, Field, FormDialog, Loaded, Section, toast } from "@/ui";

export default function Secrets() {
  const secrets = useApi("get", "/api/secrets");
  const [editing, setEditing] = useState<string | null>(null);
  return (
    <Section
      title={t("Secrets", "密钥")}
      description={t(
        "Passwords and keys for workflows to use. They are stored encrypted, and never shown again.",
        "供工作流使用的密码和密钥。加密保存，之后不会再显示。",
      )}
      actions={
        <Button icon={Plus} onClick={() => setEditing("")}>
          {t("Add a secret", "添加密钥")}
        </Button>
      }
    >
      <Loaded query={secrets}>
        {(names) =>
          names.length ? (
            <ul className="card list">
              {names.map((name) => (
                <li key={name} className="spread">
                  <div className="grow">
                    <strong className="lines">{name}</strong>
                    <div className="mono muted clip">{`{{ secrets.${name} }}`}</div>
                  </div>
                  <CopyButton text={`{{ secrets.${name} }}`} />
                  <Button small onClick={() => setEditing(name)}>
                    {t("Replace", "更换")}
                  </Button>
                  <DeleteButton
                    kind="secret"
                    name={name}
                    consequence={t(
                      "Workflows that use it will fail until it is set again.",
                      "重新设置之前，用到它的工作流都会失败。",
                    )}
                    remove={() => must(api.DELETE("/api/secrets/{name}", { params: { path: { name } } }))}
                  />
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={KeyRound} title={t("No secrets yet", "还没有密钥")} />
          )
        }
      </Loaded>
      {editing !== null && <SecretDialog known={editing} taken={secrets.data ?? []} onClose={() => setEditing(null)} />}
    </Section>
  );
}

function SecretDialog({ known, taken, onClose }: { known: string; taken: string[]; onClose: () => void }) {
  const [name, setName] = useState(known);
  const [value, setValue] = useState("");
  const replaces = taken.includes(name);
  return (
    <FormDialog
      title={replaces ? t("Replace a secret", "更换密钥") : t("Add a secret", "添加密钥")}
      action={replaces ? t("Replace", "更换") : t("Save", "保存")}
      onDone={() => toast(t("Saved", "已保存"))}
      submit={() => must(api.PUT("/api/secrets/{name}", { params: { path: { name } }, body: { value } }))}
      onClose={onClose}
    >
      <Field
        label={t("Name", "名称")}
        hint={t(
          "Letters, digits and underscores, such as erp_password.",
          "可用文字、数字和下划线，例如 erp_password。",
        )}
      >
        <input
          required
          pattern="[\p{L}_][\p{L}\p{N}_]*"
          disabled={Boolean(known)}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label={t("Value", "内容")}>
        <input
          required
          type="password"
          autoComplete="new-password"
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
