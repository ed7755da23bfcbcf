import { Globe, LogIn, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, useAct, useApi } from "@/api/client";
import { ago } from "@/format";
import { t } from "@/text";
import { Button, Card, confirm, Empty, IconButton, Loaded, Section } from "@/ui";
import { LiveBrowser } from "./LiveBrowser";
import { OwnBrowser } from "./OwnBrowser";
import { useOwnBrowser } from "./useLive";

export default function Profiles() {
  const profiles = useApi("get", "/api/browser-profiles");
  const [isSigningIn, setSigningIn] = useState(false);
  const forget = useAct(async (name: string) => {
    const title = t(`Forget the logins of “${name}”?`, `清除“${name}”的登录状态？`);
    if (await confirm({ title, action: t("Forget", "清除"), danger: true })) {
      await api.DELETE("/api/browser-profiles/{name}", { params: { path: { name } } });
    }
  });
  return (
    <Section
      title={t("Browser logins", "浏览器登录")}
      description={t(
        "Sign in once yourself. Workflows that use the profile stay signed in.",
        "手动登录一次，使用同一浏览器配置的工作流就能保持登录。",
      )}
      actions={
        <Button icon={LogIn} onClick={() => setSigningIn(true)}>
          {t("Sign in to a site", "登录网站")}
        </Button>
      }
    >
      <Loaded query={profiles}>
        {(kept) =>
          kept.length ? (
            <Card className="list">
              {kept.map(({ name, sites, saved_at }) => (
                <div key={name} className="spread">
                  <div>
                    <strong>{name}</strong>
                    <div className="small muted">{[...sites.slice(0, 4), ago(saved_at)].join(" · ")}</div>
                  </div>
                  <IconButton small icon={Trash2} label={t("Forget", "清除")} onClick={() => forget.mutate(name)} />
                </div>
              ))}
            </Card>
          ) : (
            <Empty icon={Globe} title={t("No saved logins yet", "还没有保存的登录")} />
          )
        }
      </Loaded>
      {isSigningIn && <SignIn onClose={() => setSigningIn(false)} />}
    </Section>
  );
}

function SignIn({ onClose }: { onClose: () => void }) {
  const browser = useOwnBrowser({ keep_logins: false });
  const finish = useAct(
    () =>
      api.DELETE("/api/browsers/{id}", { params: { path: { id: browser.id ?? "" }, query: { keep_logins: true } } }),
    { onSuccess: onClose },
  );
  return (
    <OwnBrowser
      needsProfile
      title={t("Sign in to a site", "登录网站")}
      browser={browser}
      onClose={onClose}
      actions={
        <Button kind="primary" busy={finish.isPending} onClick={() => finish.mutate()}>
          {t("Save this login", "保存登录状态")}
        </Button>
      }
    >
      {(view) => <LiveBrowser view={view} />}
    </OwnBrowser>
  );
}
