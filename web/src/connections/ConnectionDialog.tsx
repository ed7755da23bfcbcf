import { type ReactNode, useState } from "react";
import { type Schemas, useAct } from "@/api/client";
import { pick, t } from "@/text";
import { Button, Dialog, ErrorNotice, Field, InView, NewNameField, Notice, textOf } from "@/ui";
import { isSecret, type Setting, SettingField } from "./SettingField";

export type Connection = Schemas["ConnectionView"];
export type ConnectionType = Schemas["ConnectionType"];
export type Save = (name: string, body: { type: string; settings: Record<string, unknown> }) => Promise<unknown>;

type Props = {
  title: string;
  nameHint: string;
  types: ConnectionType[];
  /** The one being changed. */
  saved?: Connection;
  taken: string[];
  save: Save;
  onClose: () => void;
  /** More fields for a type. */
  extra?: (type: string) => ReactNode;
};

function asTyped(value: unknown) {
  if (!value || typeof value !== "object") return String(value ?? "");
  return (Array.isArray(value) ? value : Object.entries(value).map((pair) => pair.join("="))).join("\n");
}

/** The form comes from the schema of the type's settings. The server converts what is typed. */
export function ConnectionDialog({ title, nameHint, types, saved, taken, save, onClose, extra }: Props) {
  const savedType = types.find((each) => each.type === saved?.type);
  const [type, setType] = useState(savedType ?? (types[0] as ConnectionType));
  const [typed, setTyped] = useState<Record<string, string | undefined>>({});
  const { properties, required } = type.settings as { properties: Record<string, Setting>; required?: string[] };
  const fields = Object.entries(properties).map(([key, setting]) => {
    const value = typed[key] ?? (isSecret(setting) ? undefined : asTyped(saved?.settings[key] ?? setting.default));
    return { key, setting, value };
  });
  const settings = Object.fromEntries(fields.map(({ key, value }) => [key, value]));
  const saving = useAct((name: string) => save(name, { type: type.type, settings }), {
    done: t("Saved", "已保存"),
    quiet: true,
    onSuccess: onClose,
  });

  const faultOf = (key: string) => saving.error?.problems.find(({ prop }) => prop === key)?.message;
  return (
    <Dialog
      title={saved?.name ?? title}
      onClose={onClose}
      onSubmit={(fields) => saving.mutate(saved?.name ?? textOf(fields, "name").trim())}
      actions={
        <>
          <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
          <Button type="submit" kind="primary" busy={saving.isPending}>
            {t("Save", "保存")}
          </Button>
        </>
      }
    >
      {!saved && <NewNameField taken={taken} hint={nameHint} />}
      {!savedType && types.length > 1 && (
        <Field label={t("Type", "类型")}>
          <select
            value={type.type}
            onChange={({ target }) => {
              setType(types[target.selectedIndex] ?? type);
              setTyped({});
              saving.reset();
            }}
          >
            {types.map((each) => (
              <option key={each.type} value={each.type}>
                {pick(each.label)}
              </option>
            ))}
          </select>
        </Field>
      )}
      {extra?.(type.type)}
      {fields.map(({ key, setting, value }) => (
        <SettingField
          key={key}
          setting={setting}
          value={value}
          onChange={(changed) => setTyped({ ...typed, [key]: changed })}
          isRequired={required?.includes(key) ?? false}
          isSaved={saved?.secrets_set.includes(key) ?? false}
          error={faultOf(key)}
        />
      ))}
      {type.caveat && <Notice>{pick(type.caveat)}</Notice>}
      {saving.error && !fields.some(({ key }) => faultOf(key)) && (
        <InView>
          <ErrorNotice error={saving.error} />
        </InView>
      )}
    </Dialog>
  );
}
