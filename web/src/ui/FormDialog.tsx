import { type ReactNode, useRef } from "react";
import { useAct } from "@/api/client";
import { t } from "@/text";
import { Button } from "./buttons";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./states";

type FormDialogProps<T> = {
  title: string;
  action?: string;
  /** Given the fields that have a `name`. */
  submit: (fields: FormData) => Promise<T>;
  onDone?: (result: T) => void;
  onClose: () => void;
  disabled?: boolean;
  children: ReactNode;
};

/** Closes when `submit` succeeds. A refusal is shown under the fields, which keep what was typed. */
export function FormDialog<T>({ title, action, submit, onDone, onClose, disabled, children }: FormDialogProps<T>) {
  const button = useRef<HTMLButtonElement>(null);
  const act = useAct(() => submit(new FormData(button.current?.form ?? undefined)), {
    quiet: true,
    onSuccess: (result) => {
      onClose();
      onDone?.(result);
    },
  });
  const actions = (
    <>
      <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
      <Button ref={button} type="submit" kind="primary" busy={act.isPending} disabled={disabled}>
        {action ?? t("Save", "保存")}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={act.mutate} actions={actions}>
      {children}
      <ErrorNotice error={act.error} />
    </Dialog>
  );
}

export const textOf = (fields: FormData, name: string) => String(fields.get(name) ?? "");

/** A field that lists several things, parted by commas or lines. */
export const listOf = (fields: FormData, name: string) =>
  textOf(fields, name)
    .split(/[,，、\n]/)
    .map((part) => part.trim())
    .filter(Boolean);
