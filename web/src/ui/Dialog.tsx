import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { createRoot } from "react-dom/client";
import { t } from "@/text";
import { Button, IconButton } from "./buttons";
import { spendClick } from "./doubleClick";

type DialogProps = {
  title: ReactNode;
  onClose: () => void;
  /** The content is a form: a button with type="submit", or Enter, calls this with the fields that have a `name`. */
  onSubmit?: (fields: FormData) => void;
  actions?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
};

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, actions, wide, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    spendClick();
    return () => opener?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={clsx("dialog", wide && "wide")}
      aria-labelledby={titleId}
      // Escape only asks, since the answer may be to stay. A browser that insists is overruled.
      onCancel={(event) => {
        if (event.target !== dialog.current || !event.cancelable) return;
        event.preventDefault();
        onClose();
      }}
      onClose={(event) => {
        if (event.target !== dialog.current) return;
        dialog.current.showModal();
        onClose();
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          spendClick();
          onSubmit?.(new FormData(event.currentTarget));
        }}
      >
        <div className="stack">{children}</div>
        {actions && <footer className="row">{actions}</footer>}
        {/* Last in the source, so that the focus starts in the first field. */}
        <header className="spread">
          <h2 id={titleId}>{title}</h2>
          <IconButton small icon={X} label={t("Close", "关闭")} onClick={onClose} />
        </header>
      </form>
    </dialog>
  );
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** For what a button brings about at the foot of a long form, where it would be out of sight. */
export const InView = ({ children }: { children: ReactNode }) => (
  <div ref={reveal} className="in-view">
    {children}
  </div>
);

type Confirmation = { title: string; body?: ReactNode; action: string; danger?: boolean };

export function confirm({ title, body, action, danger }: Confirmation): Promise<boolean> {
  const holder = document.body.appendChild(document.createElement("div"));
  const root = createRoot(holder);
  return new Promise<boolean>((answer) =>
    root.render(
      <Dialog
        title={title}
        onClose={() => answer(false)}
        onSubmit={() => answer(true)}
        actions={
          <>
            <Button onClick={() => answer(false)}>{t("Cancel", "取消")}</Button>
            <Button type="submit" kind={danger ? "danger" : "primary"}>
              {action}
            </Button>
          </>
        }
      >
        {body}
      </Dialog>,
    ),
  ).finally(() => {
    root.unmount();
    holder.remove();
  });
}
