import "./screens.css";
import { type ReactNode, useState } from "react";
import type { Schemas } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice, Field, Loaded, Spinner } from "@/ui";
import { withScheme } from "./LiveBrowser";
import { useLive, type useOwnBrowser } from "./useLive";

type Props = {
  title: string;
  browser: ReturnType<typeof useOwnBrowser>;
  needsProfile?: boolean;
  actions: ReactNode;
  onClose: () => void;
  children: (view: Schemas["LiveView"]) => ReactNode;
};

/** A dialog that asks where to go, and then shows the person's own browser. */
export function OwnBrowser({ title, browser, needsProfile, actions, onClose, children }: Props) {
  const [url, setUrl] = useState("");
  const [profile, setProfile] = useState("");
  if (browser.id) {
    return (
      <Dialog key="open" wide title={title} onClose={onClose} actions={actions}>
        <Watched id={browser.id}>{children}</Watched>
      </Dialog>
    );
  }
  if (browser.isOpening) {
    return (
      <Dialog title={title} onClose={onClose}>
        <p className="row muted">
          <Spinner /> {t("Opening the page…", "正在打开网页…")}
        </p>
      </Dialog>
    );
  }
  const props = { url: withScheme(url.trim()), ...(profile.trim() && { profile: profile.trim() }) };
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={() => browser.open([{ type: "browser_open", props }])}
      actions={
        <Button type="submit" kind="primary">
          {t("Open", "打开")}
        </Button>
      }
    >
      <Field
        label={t("Address", "网址")}
        hint={t("Use only systems that you are allowed to automate.", "请只操作你有权自动化的系统。")}
      >
        <input required value={url} placeholder="https://" onChange={(event) => setUrl(event.target.value)} />
      </Field>
      <Field
        label={needsProfile ? t("Profile", "浏览器配置") : t("Profile (optional)", "浏览器配置（可选）")}
        hint={t(
          "Any name. Runs that use the same one keep its logins.",
          "任意名称。使用同一配置的运行会保留登录状态。",
        )}
      >
        <input required={needsProfile} value={profile} onChange={(event) => setProfile(event.target.value)} />
      </Field>
      <ErrorNotice error={browser.error} />
    </Dialog>
  );
}

function Watched({ id, children }: { id: string; children: Props["children"] }) {
  const live = useLive(id);
  return live.error?.code === "NO_BROWSER" ? (
    <ErrorNotice error={live.error} />
  ) : (
    <Loaded query={live}>{children}</Loaded>
  );
}
