import { useState } from "react";
import { api, must, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Field, useTitle } from "@/ui";
import logo from "./logo.svg";

export function SignIn() {
  const [token, setToken] = useState("");
  const signIn = useAct(() => must(api.POST("/api/session", { body: { token } })), { quiet: true });
  useTitle(t("Sign in", "登录"));
  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <img src={logo} alt="" width={40} height={40} />
        <h1>{t("Sign in to Sayso", "登录 Sayso")}</h1>
        <p className="muted">
          {t(
            "Open the link that Sayso printed when it started, or paste the token.",
            "请打开 Sayso 启动时显示的链接，或粘贴令牌。",
          )}
        </p>
        <Field
          label={t("Token", "令牌")}
          hint={t("It is in the file “token” in Sayso’s data folder.", "令牌保存在 Sayso 数据目录的“token”文件中。")}
          error={signIn.error?.message}
        >
          <input type="password" required value={token} onChange={(event) => setToken(event.target.value)} />
        </Field>
        <Button type="submit" kind="primary" busy={signIn.isPending}>
          {t("Sign in", "登录")}
        </Button>
      </form>
    </main>
  );
}
