import { useId, useState } from "react";
import { api, must, useAct, useApi } from "@/api/client";
import { language, t } from "@/text";
import { Button, Dialog, ErrorNotice, Field, InView, Notice } from "@/ui";
import { MoreSettings } from "./MoreSettings";
import { BLANK, freeName, type ModelView, type Profile, saveProfile } from "./profiles";

type Props = { editing?: ModelView; taken: string[]; onClose: () => void };

export function ProfileDialog({ editing, taken, onClose }: Props) {
  const providers = useApi("get", "/api/model-setup/providers").data ?? [];
  const [profile, setProfile] = useState<Profile>(
    editing?.profile ?? { ...BLANK, provider: language === "zh" ? "deepseek" : "openai" },
  );
  const [typedName, setName] = useState("");
  const [typedKey, setKey] = useState("");
  const listId = useId();

  const preset = providers.find(({ provider }) => provider === profile.provider);
  const whole = { ...profile, model: profile.model.trim() || preset?.model || "" };
  const key = typedKey || null;
  const name = editing?.name ?? (typedName.trim() || freeName(whole.model, taken));
  const isTaken = !editing && taken.includes(name);
  const isBuiltin = profile.provider === "local";
  const keepsKey =
    editing?.has_key && editing.profile.url === profile.url && editing.profile.provider === profile.provider;

  const trial = { key, name: editing?.name };
  const test = useAct(() => must(api.POST("/api/model-setup/test", { body: { ...trial, profile: whole } })), {
    quiet: true,
  });
  const served = useAct(
    () => must(api.POST("/api/model-setup/served", { body: { ...trial, profile: { ...whole, model: "?" } } })),
    { quiet: true },
  );
  const save = useAct(() => saveProfile(name, whole, key), {
    quiet: true,
    done: t("Saved", "已保存"),
    onSuccess: onClose,
  });
  const error = save.error ?? test.error ?? (test.data ? null : served.error);
  const change = (changes: Partial<Profile>) => {
    setProfile({ ...profile, ...changes });
    test.reset();
    save.reset();
  };

  return (
    <Dialog
      title={editing ? editing.name : t("Connect a model", "连接模型")}
      onClose={onClose}
      onSubmit={() => isTaken || save.mutate()}
      actions={
        <>
          <Button busy={test.isPending} disabled={!whole.model} onClick={() => test.mutate()}>
            {t("Test", "测试")}
          </Button>
          <Button type="submit" kind="primary" busy={save.isPending} disabled={!whole.model}>
            {t("Save", "保存")}
          </Button>
        </>
      }
    >
      <Field label={t("Provider", "提供方")}>
        <select
          value={profile.provider}
          onChange={({ target }) => {
            change({ provider: target.value as Profile["provider"], model: "", url: "" });
            // A key typed for one provider must not be sent to the next.
            setKey("");
            served.reset();
          }}
        >
          {providers.map(({ provider, label }) => (
            <option key={provider} value={provider}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      {!isBuiltin && (
        <>
          <Field label={t("Address", "地址")}>
            <input
              type="url"
              required={!preset?.url}
              value={profile.url}
              placeholder={preset?.url || "http://192.168.1.20:8000/v1"}
              onChange={({ target }) => change({ url: target.value })}
            />
          </Field>
          <Field
            label={t("API key", "API 密钥")}
            hint={t("Stored encrypted, and never shown again.", "加密保存，之后不会再显示。")}
          >
            <input
              type="password"
              required={preset?.needs_key && !editing && !profile.url}
              autoComplete="new-password"
              value={typedKey}
              placeholder={
                keepsKey
                  ? t("Leave it empty to keep the stored key", "留空则沿用已保存的密钥")
                  : preset?.needs_key
                    ? ""
                    : t("If the server has one", "服务设有密钥时填写")
              }
              onChange={({ target }) => {
                setKey(target.value);
                test.reset();
              }}
            />
          </Field>
        </>
      )}
      <div className="model-with-list">
        <Field label={isBuiltin ? t("GGUF file or hub name", "GGUF 文件或模型库名称") : t("Model", "模型")}>
          <input
            list={listId}
            value={profile.model}
            placeholder={preset?.model}
            onChange={({ target }) => change({ model: target.value })}
          />
        </Field>
        <Button busy={served.isPending} onClick={() => served.mutate()}>
          {t("List models", "列出模型")}
        </Button>
      </div>
      <datalist id={listId}>
        {served.data?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      {served.data && (
        <div className="row served-models">
          {served.data.length === 0 && (
            <span className="muted">{t("It lists no models.", "它没有列出任何模型。")}</span>
          )}
          {served.data.map((model) => (
            <Button key={model} small onClick={() => change({ model })}>
              {model}
            </Button>
          ))}
        </div>
      )}
      {!editing && (
        <Field
          label={t("Name in Sayso", "在 Sayso 中的名称")}
          error={isTaken && t("Another model has this name.", "已有同名的模型。")}
        >
          <input
            value={typedName}
            placeholder={name}
            pattern="[^\/]*"
            onChange={({ target }) => setName(target.value)}
          />
        </Field>
      )}
      <MoreSettings profile={profile} onChange={change} />
      {error && (
        <InView>
          <ErrorNotice error={error} />
        </InView>
      )}
      {test.data && (
        <InView>
          <Notice tone={test.data.passed ? "good" : "bad"}>{test.data.message}</Notice>
        </InView>
      )}
    </Dialog>
  );
}
