import { type ComponentProps, cloneElement, isValidElement, type ReactNode, useId, useState } from "react";
import { t } from "@/text";

type FieldProps = { label: ReactNode; hint?: ReactNode; error?: ReactNode; children: ReactNode };

/** Labels the one control inside it. */
export function Field({ label, hint, error, children }: FieldProps) {
  const ownId = useId();
  const control = isValidElement<Record<string, unknown>>(children) ? children : null;
  const id = String(control?.props.id ?? ownId);
  const note = error || hint;
  const links = { id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": error ? true : undefined };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control ? cloneElement(control, links) : children}
      {note && (
        <div id={`${id}-note`} className={error ? "small field-error" : "small muted"}>
          {note}
        </div>
      )}
    </div>
  );
}

const TAKEN = t("This name is taken.", "该名称已被使用。");

/** The form field `name`. Saving under a name replaces what has it, so one that is taken holds the form back. */
export function NewNameField({ taken, hint }: { taken: string[]; hint?: string }) {
  const [isTaken, setTaken] = useState(false);
  return (
    <Field label={t("Name", "名称")} hint={hint} error={isTaken && TAKEN}>
      <input
        name="name"
        required
        maxLength={100}
        autoComplete="off"
        pattern="[^\/]*[^\/. ][^\/]*"
        title={t("A name without /", "名称中不能包含 /")}
        onChange={({ target }) => {
          const clashes = taken.includes(target.value.trim());
          target.setCustomValidity(clashes ? TAKEN : "");
          setTaken(clashes);
        }}
      />
    </Field>
  );
}

type NumberFieldProps = Pick<ComponentProps<"input">, "min" | "max" | "step" | "placeholder" | "required"> & {
  label: string;
  value: number | null | undefined;
  onChange: (value: number | null) => void;
};

/** Empty is null. */
export function NumberField({ label, value, onChange, ...limits }: NumberFieldProps) {
  return (
    <Field label={label}>
      <input
        type="number"
        {...limits}
        defaultValue={value ?? ""}
        onChange={({ target }) => onChange(target.value === "" ? null : target.valueAsNumber)}
      />
    </Field>
  );
}

type SwitchProps = { label: ReactNode; checked: boolean; disabled?: boolean; onChange: (checked: boolean) => void };

export function Switch({ label, checked, disabled, onChange }: SwitchProps) {
  return (
    <label className="switch">
      <input
        type="checkbox"
        role="switch"
        checked={checked}
        aria-checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.target.checked)}
      />
      {label}
    </label>
  );
}
