import { useEffect } from "react";
import { api, byName, must, queries, type Schemas, useAct, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Copyable, Dialog, ErrorNotice, toast } from "@/ui";

const ASK_EVERY_MS = 1000;

export function ConnectButton({ name, isNeeded }: { name: string; isNeeded: boolean }) {
  const begin = useAct(() => must(api.POST("/api/connections/{name}/sign-in", byName(name))));
  return (
    <>
      <Button small kind={isNeeded ? "primary" : undefined} busy={begin.isPending} onClick={() => begin.mutate()}>
        {t("Connect", "登录")}
      </Button>
      {begin.data && <SigningIn name={name} begun={begin.data} onClose={begin.reset} />}
    </>
  );
}

function SigningIn({ name, begun, onClose }: { name: string; begun: Schemas["SignIn"]; onClose: () => void }) {
  const { data: isDone, error } = useApi("get", "/api/connections/{name}/sign-in", byName(name), {
    gcTime: 0,
    refetchInterval: ({ state }) => !state.error && ASK_EVERY_MS,
    refetchIntervalInBackground: true,
  });
  useEffect(() => {
    if (!isDone) return;
    toast(t("Signed in", "已登录"));
    onClose();
    void queries.invalidateQueries({ queryKey: ["get", "/api/connections"] });
  }, [isDone, onClose]);
  return (
    <Dialog title={t(`Sign in to ${name}`, `登录“${name}”`)} onClose={onClose}>
      <p>
        <a href={begun.url} target="_blank" rel="noreferrer">
          {t("Open the sign-in page", "打开登录页面")}
        </a>
        {begun.user_code && t(", and type this code there:", "，并在那里输入这个代码：")}
      </p>
      {begun.user_code && <Copyable text={begun.user_code} />}
      <p className="muted">{t("This closes once you have signed in.", "登录完成后，此窗口会自动关闭。")}</p>
      <ErrorNotice error={error} />
    </Dialog>
  );
}
