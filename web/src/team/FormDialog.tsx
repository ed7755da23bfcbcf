import { type ReactNode, useRef } from "react";
import { useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice } from "@/ui";

type Props<T> = {
  title: string;
  action?: string;
  /** Given the fields by their `name`. The dialog closes if it succeeds, and shows the refusal if not. */
  submit: (fields: FormData) => Promise<T>;
  onDone?: (result: T) => void;
  onClose: () => void;
  disabled?: boolean;
  children: ReactNode;
};

export function FormDialog<T>({ title, action, submit, onDone, onClose, disabled, children }: Props<T>) {
  const anchor = useRef<HTMLButtonElement>(null);
  const act = useAct(submit, {
    quiet: true,
    onSuccess: (result) => {
      onClose();
      onDone?.(result);
    },
  });
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={() => act.mutate(new FormData(anchor.current?.form ?? undefined))}
      actions={
        <>
          <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
          <Button ref={anchor} type="submit" kind="primary" busy={act.isPending} disabled={disabled}>
            {action ?? t("Save", "保存")}
          </Button>
        </>
      }
    >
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
