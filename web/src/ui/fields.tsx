import { cloneElement, isValidElement, type ReactNode, useId } from "react";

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
