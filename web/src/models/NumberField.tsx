import type { ComponentProps } from "react";
import { Field } from "@/ui";

type Props = Pick<ComponentProps<"input">, "min" | "max" | "step" | "placeholder" | "required"> & {
  label: string;
  hint?: string;
  value: number | null | undefined;
  onChange: (value: number | null) => void;
};

/** Empty is null. */
export function NumberField({ label, hint, value, onChange, ...limits }: Props) {
  return (
    <Field label={label} hint={hint}>
      <input
        type="number"
        {...limits}
        defaultValue={value ?? ""}
        onChange={({ target }) => onChange(target.value === "" ? null : target.valueAsNumber)}
      />
    </Field>
  );
}
