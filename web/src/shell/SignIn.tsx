import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, must, queries, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, ErrorNotice, Field, Loaded, useTitle } from "@/ui";
import logo from "./logo.svg";

export function SignIn() {
  const options = useApi("get", "/sign-in/options");
  useTitle(t("Sign in", "登录"));
  return (
    <main className="sign-in">
      <Loaded query={options}>{({ has_accounts }) => <SignInForm hasAccounts={has_accounts} />}</Loaded>
    </main>
  );
}

function SignInForm({ hasAccounts }: { hasAccounts: boolean }) {
  const [asOwner, setAsOwner] = useState(!hasAccounts);
  const [name, setName] = useState("");
  const [secret, setSecret] = useState("");
  // Not `useAct`: asking again who is signed in, after a refusal, would clear the form.
  const signIn = useMutation({
    mutationFn: () =>
      must(api.POST("/api/session", { body: asOwner ? { token: secret } : { name, password: secret } })),
    // Whoever used this browser before may have seen more.
    onSuccess: () => queries.resetQueries(),
  });
  return (
    <form
      className="card stack"
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate();
      }}
    >
      <img src={logo} alt="" width={40} height={40} />
      <h1>{t("Sign in to Sayso", "登录 Sayso")}</h1>
      {asOwner ? (
        <p className="muted">
          {t(
            "Open the link that Sayso printed when it started, or paste the token.",
            "请打开 Sayso 启动时显示的链接，或粘贴令牌。",
          )}
        </p>
      ) : (
        <Field label={t("User name", "用户名")}>
          <input
            required
            autoComplete="username"
            autoCapitalize="none"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
      )}
      <Field
        label={asOwner ? t("Token", "令牌") : t("Password", "密码")}
        hint={
          asOwner &&
          t("It is in the file “token” in Sayso’s data folder.", "令牌保存在 Sayso 数据目录的“token”文件中。")
        }
      >
        <input
          type="password"
          required
          autoComplete="current-password"
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
      </Field>
      <ErrorNotice error={signIn.error} />
      <Button type="submit" kind="primary" busy={signIn.isPending}>
        {t("Sign in", "登录")}
      </Button>
      {hasAccounts && (
        <Button
          kind="quiet"
          onClick={() => {
            setAsOwner(!asOwner);
            setSecret("");
            signIn.reset();
          }}
        >
          {asOwner ? t("Use a name and password", "使用用户名和密码") : t("Use the owner’s token", "使用所有者令牌")}
        </Button>
      )}
    </form>
  );
}
