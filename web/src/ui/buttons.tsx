import clsx from "clsx";
import { Copy, LoaderCircle, type LucideIcon, Upload } from "lucide-react";
import { type ComponentProps, useRef } from "react";
import { Link } from "react-router";
import { t } from "@/text";
import { toast } from "./toast";

export type ButtonProps = ComponentProps<"button"> & {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
  small?: boolean;
  /** Makes it a link to a page of the app. */
  to?: string;
};

export function Button({ kind = "plain", icon: Icon, busy, small, to, className, children, ...rest }: ButtonProps) {
  const classes = clsx("button", kind, small && "compact", className);
  const size = small ? 15 : 16;
  const content = (
    <>
      {busy ? <LoaderCircle size={size} className="spin" /> : Icon && <Icon size={size} />}
      {children}
    </>
  );
  return to ? (
    <Link to={to} className={classes} title={rest.title} aria-label={rest["aria-label"]}>
      {content}
    </Link>
  ) : (
    <button type="button" {...rest} className={classes} disabled={rest.disabled || busy}>
      {content}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button kind="quiet" title={label} aria-label={label} className={clsx("square", className)} {...rest} />;
}

export function CopyButton({ text }: { text: string }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast(t("Copied", "已复制"));
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP.
      prompt(t("Copy this:", "请复制："), text);
    }
  };
  return <IconButton small icon={Copy} label={t("Copy", "复制")} onClick={copy} />;
}

type FilePickerProps = ButtonProps & {
  onFiles: (files: File[]) => void;
  label: string;
  multiple?: boolean;
  accept?: string;
};

export function FilePicker({ onFiles, label, multiple, accept, ...rest }: FilePickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()} {...rest}>
        {label}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          target.value = "";
        }}
      />
    </>
  );
}
