import { pick, t } from "@/text";
import { Button, Field } from "@/ui";

type Words = { en: string; zh: string };

export type Setting = {
  type?: string;
  default?: unknown;
  "x-label": Words;
  "x-help"?: Words;
  "x-widget"?: string;
  "x-choices"?: Record<string, Words>;
};

export const isSecret = (setting: Setting) => setting["x-widget"] === "password";

type Props = {
  setting: Setting;
  /** Undefined, for a secret, keeps what is saved. */
  value: string | undefined;
  onChange: (value: string | undefined) => void;
  isRequired: boolean;
  isSaved: boolean;
  error?: string;
};

export function SettingField({ setting, value, onChange, isRequired, isSaved, error }: Props) {
  const choices = setting["x-choices"];
  const isCleared = isSaved && value === "";
  const kept = isCleared ? t("Will be cleared", "保存后清除") : t("Saved. Type to replace it.", "已保存，输入即可替换");
  const shared = {
    value: value ?? "",
    required: isRequired && !isSaved,
    placeholder: isSaved ? kept : undefined,
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || (isSaved ? undefined : "")),
  };
  const control = choices ? (
    <select {...shared}>
      {Object.entries(choices).map(([choice, label]) => (
        <option key={choice} value={choice}>
          {pick(label)}
        </option>
      ))}
    </select>
  ) : setting.type === "array" || setting.type === "object" ? (
    <textarea rows={2} {...shared} />
  ) : (
    <input type={isSecret(setting) ? "password" : "text"} autoComplete="new-password" {...shared} />
  );
  const label = (
    <>
      {pick(setting["x-label"])}
      {!isRequired && !choices && <span className="muted"> {t("(optional)", "（可选）")}</span>}
    </>
  );
  const canClear = isSaved && !isRequired && value === undefined;
  const hint = (setting["x-help"] || canClear) && (
    <span className="spread">
      <span>{setting["x-help"] && pick(setting["x-help"])}</span>
      {canClear && (
        <Button small kind="quiet" onClick={() => onChange("")}>
          {t("Clear", "清除")}
        </Button>
      )}
    </span>
  );
  return (
    <Field label={label} hint={hint} error={error}>
      {control}
    </Field>
  );
}
