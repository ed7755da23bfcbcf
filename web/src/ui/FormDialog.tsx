import type { ReactNode } from "react";
import { useAct } from "@/api/client";
import { t } from "@/text";
import { Button } from "./buttons";
import { Dialog, InView } from "./Dialog";
import { ErrorNotice } from "./states";

type FormDialogProps<T> = {
  title: string;
  action?: string;
  /** Given the fields that have a `name`. */
  submit: (fields: FormData) => Promise<T>;
  onDone?: (result: T) => void;
  onClose: () => void;
  disabled?: boolean;
  wide?: boolean;
  /** For one that leads to a next. */
  staysOpen?: boolean;
  children: ReactNode;
};

/** Closes when `submit` succeeds. A refusal is shown under the fields, which keep what was typed. */
export function FormDialog<T>({
  title,
  action,
  submit,
  onDone,
  onClose,
  disabled,
  wide,
  staysOpen,
  children,
}: FormDialogProps<T>) {
  const act = useAct(submit, {
    quiet: true,
    onSuccess: (result) => {
      if (!staysOpen) onClose();
      onDone?.(result);
    },
  });
  const actions = (
    <>
      <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
      <Button type="submit" kind="primary" busy={act.isPending} disabled={disabled}>
        {action ?? t("Save", "保存")}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={(fields) => act.mutate(fields)} actions={actions} wide={wide}>
      {children}
      {act.error && (
        <InView>
          <ErrorNotice error={act.error} />
        </InView>
      )}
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
