import { X } from "lucide-react";
import { useState } from "react";
import { t } from "@/text";
import { Button, IconButton } from "@/ui";
import type { Work } from "./useWork";

/** What the person should know about their unsaved work. `fault` is why it could not be checked. */
export function Banners({ work, fault }: { work: Work; fault?: string }) {
  const [isRead, setRead] = useState(false);
  if (!isRead && !work.isChanged) setRead(true);
  if (fault || !work.isKept) {
    return (
      <p className="ed-banner" data-tone="warn" role="alert">
        {work.isKept
          ? fault
          : t(
              "This browser has no room to keep your changes. Save before you leave this page.",
              "浏览器空间不足，无法暂存你的修改。请在离开本页前保存。",
            )}
      </p>
    );
  }
  if (isRead || !work.recalled) return null;
  return (
    <p className="ed-banner" role="status">
      <span className="grow">
        {work.recalled === "shown"
          ? t("Your unsaved changes were restored.", "已找回你上次未保存的修改。")
          : t(
              "This replaced your unsaved changes. Undo restores them.",
              "这份内容替换了之前未保存的修改，点“撤销”可以找回。",
            )}
      </span>
      {work.recalled === "shown" && (
        <Button small onClick={() => work.edit(() => work.saved.document)}>
          {t("Discard changes", "放弃这些修改")}
        </Button>
      )}
      <IconButton small icon={X} label={t("Dismiss", "关闭提示")} onClick={() => setRead(true)} />
    </p>
  );
}
