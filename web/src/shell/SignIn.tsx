import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type ApiError, api, must, queries, type Schemas, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, ErrorNotice, Field, Loaded, useTitle } from "@/ui";
import logo from "./logo.svg";

const focus = (input: HTMLInputElement | null) => input?.focus();

export function SignIn() {
  const options = useApi("get", "/sign-in/options");
  useTitle(t("Sign in", "登录"));
  return (
    <main className="sign-in">
      <Loaded query={options}>{(given) => <SignInForm {...given} />}</Loaded>
    </main>
  );
}

function SignInForm({ has_accounts: hasAccounts, provider, fault }: Schemas["SignInOptions"]) {
  const [asOwner, setAsOwner] = useState(!hasAccounts);
  const [name, setName] = useState("");
  const [secret, setSecret] = useState("");
  // Undefined until the server has asked for one.
  const [code, setCode] = useState<string>();
  // Not `useAct`: asking again who is signed in, after a refusal, would clear the form.
  const signIn = useMutation({
    mutationFn: () =>
      must(api.POST("/api/session", { body: asOwner ? { token: secret } : { name, password: secret, code } })),
    onError: (error: ApiError) => error.code === "CODE_NEEDED" && setCode(""),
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
      {provider && (
        <a
          className="button primary"
          href={`/sign-in/openid?${new URLSearchParams({ page: location.pathname + location.search })}`}
        >
          {t(`Sign in with ${provider}`, `使用 ${provider} 登录`)}
        </a>
      )}
      <ErrorNotice error={fault ? { message: fault } : null} />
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
      {code !== undefined && !asOwner && (
        <Field label={t("Code from your authenticator app", "身份验证器应用中的验证码")}>
          <input
            ref={focus}
            required
            inputMode="numeric"
            autoComplete="one-time-code"
            value={code}
            onChange={(event) => setCode(event.target.value)}
          />
        </Field>
      )}
      <ErrorNotice error={signIn.error?.code === "CODE_NEEDED" ? null : signIn.error} />
      <Button type="submit" kind={provider ? "plain" : "primary"} busy={signIn.isPending}>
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
