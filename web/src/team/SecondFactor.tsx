import { useState } from "react";
import { api, must, type Schemas } from "@/api/client";
import { t } from "@/text";
import { Copyable, Field, FormDialog, textOf, toast } from "@/ui";

export const SECOND_FACTOR = t("Two-step sign-in", "两步验证");

export function SecondFactor({ isOn, onClose }: { isOn: boolean; onClose: () => void }) {
  const [offer, setOffer] = useState<Schemas["Enrolment"]>();
  if (offer) {
    return (
      <FormDialog
        key="code"
        title={SECOND_FACTOR}
        action={t("Turn on", "开启")}
        submit={(fields) => api.POST("/api/session/second-factor/on", { body: { code: textOf(fields, "code") } })}
        onDone={() => toast(t("Signing in now needs a code.", "今后登录需要输入验证码。"))}
        onClose={onClose}
      >
        <p>
          {t(
            "Scan this with an authenticator app, or paste the key into it.",
            "用身份验证器应用扫描二维码，或把密钥粘贴进去。",
          )}
        </p>
        <img src={offer.picture} alt={t("QR code", "二维码")} width={196} height={196} />
        <Copyable text={offer.secret} />
        <Field label={t("The code that it shows", "应用显示的验证码")}>
          <input name="code" required inputMode="numeric" autoComplete="one-time-code" />
        </Field>
      </FormDialog>
    );
  }
  const submit = async (fields: FormData) => {
    const body = { password: textOf(fields, "password") };
    if (!isOn) return setOffer(await must(api.POST("/api/session/second-factor/offer", { body })));
    await api.POST("/api/session/second-factor/off", { body });
    onClose();
  };
  return (
    <FormDialog
      staysOpen
      title={SECOND_FACTOR}
      action={isOn ? t("Turn off", "关闭两步验证") : t("Next", "下一步")}
      submit={submit}
      onClose={onClose}
    >
      <p className="muted">
        {isOn
          ? t("It is on. If you lose your phone, an admin can turn it off.", "已开启。手机丢失时，可请管理员关闭。")
          : t(
              "Signing in will also need a code from an app on your phone.",
              "开启后，登录时还需要输入手机应用中的验证码。",
            )}
      </p>
      <Field label={t("Password", "密码")}>
        <input name="password" type="password" required autoComplete="current-password" />
      </Field>
    </FormDialog>
  );
}
