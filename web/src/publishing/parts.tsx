import { Unlink } from "lucide-react";
import { useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Copyable, Dialog, Empty, Field, Notice, textOf } from "@/ui";

/** The address that others reach Sayso by, which need not be the one in this browser. */
export const usePublicUrl = () => useApi("get", "/api/about").data?.public_url ?? location.origin;

export const publishedPath = (name: string) => `/published/${encodeURIComponent(name)}`;

export const ShownOnce = ({ title, secret, onClose }: { title: string; secret: string; onClose: () => void }) => (
  <Dialog
    title={title}
    onClose={onClose}
    actions={
      <Button kind="primary" onClick={onClose}>
        {t("I have copied it", "我已保存")}
      </Button>
    }
  >
    <Notice tone="warn">{t("Copy it now. It is not shown again.", "请立即复制，它不会再次显示。")}</Notice>
    <Copyable text={secret} />
  </Dialog>
);

export const DeadLink = () => (
  <main className="page">
    <Empty icon={Unlink} title={t("This link is no longer in use", "此链接已失效")}>
      {t("Ask whoever sent it for a new one.", "请向发给你链接的人索取新的链接。")}
    </Empty>
  </main>
);

export const PageLink = ({ link }: { link: string }) => (
  <>
    <Copyable text={link} />
    {/^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(link) && (
      <p className="small muted">
        {t(
          "This link opens only on the machine that runs Sayso, until Sayso is opened to the team.",
          "在 Sayso 向团队开放之前，此链接只能在运行 Sayso 的这台机器上打开。",
        )}
      </p>
    )}
  </>
);

type Limits = { per_minute?: number; at_once?: number };

export const LimitFields = ({ per_minute = 60, at_once = 10 }: Limits) => (
  <div className="field-pairs">
    <Field label={t("Max runs per minute", "每分钟次数上限")}>
      <input name="per_minute" type="number" min={1} required defaultValue={per_minute} />
    </Field>
    <Field label={t("Max concurrent runs", "同时运行上限")}>
      <input name="at_once" type="number" min={1} required defaultValue={at_once} />
    </Field>
  </div>
);

export const limitsOf = (fields: FormData) => ({
  per_minute: Number(textOf(fields, "per_minute")),
  at_once: Number(textOf(fields, "at_once")),
});
