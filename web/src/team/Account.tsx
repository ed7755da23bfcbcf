import { CalendarOff, CircleUser, KeyRound, LogOut, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { api, useAct, useApi } from "@/api/client";
import { personName } from "@/runs/words";
import { useSession } from "@/shell/session";
import { t } from "@/text";
import { Field, FormDialog, Menu, MenuItem, textOf, toast } from "@/ui";
import { ProfileFields, profileOf } from "./ProfileFields";
import { ROLES } from "./roles";
import { SECOND_FACTOR, SecondFactor } from "./SecondFactor";

export function Account() {
  const { name, role } = useSession();
  const [isChanging, setChanging] = useState(false);
  const [open, setOpen] = useState<"profile" | "factor" | null>(null);
  const me = useApi("get", "/api/session/profile", {}, { enabled: name !== "owner" }).data;
  const signOut = useAct(() => api.DELETE("/api/session"), { onSuccess: () => location.assign("/") });
  // One person on a laptop has no account to look after.
  if (name === "owner") return null;
  return (
    <div className="account">
      <Menu label={t("Your account", "我的账号")} icon={CircleUser}>
        <MenuItem icon={CalendarOff} onClick={() => setOpen("profile")}>
          {t("Notices and stand-in", "通知与代理人")}
        </MenuItem>
        {!me?.is_from_provider && (
          <>
            <MenuItem icon={KeyRound} onClick={() => setChanging(true)}>
              {t("Change password", "修改密码")}
            </MenuItem>
            <MenuItem icon={ShieldCheck} onClick={() => setOpen("factor")}>
              {SECOND_FACTOR}
            </MenuItem>
          </>
        )}
        <MenuItem icon={LogOut} onClick={() => signOut.mutate()}>
          {t("Sign out", "退出登录")}
        </MenuItem>
      </Menu>
      <span className="clip">
        {personName(name)} <span className="muted small">{ROLES[role].label}</span>
      </span>
      {me && open === "factor" && <SecondFactor isOn={me.has_second_factor} onClose={() => setOpen(null)} />}
      {me && open === "profile" && (
        <FormDialog
          title={t("Notices and stand-in", "通知与代理人")}
          submit={(fields) => api.PATCH("/api/session/profile", { body: profileOf(fields) })}
          onClose={() => setOpen(null)}
        >
          <ProfileFields user={me} />
        </FormDialog>
      )}
      {isChanging && (
        <FormDialog
          title={t("Change password", "修改密码")}
          submit={(fields) =>
            api.PUT("/api/session/password", {
              body: { current: textOf(fields, "current"), new: textOf(fields, "new") },
            })
          }
          onDone={() => toast(t("Changed. Other browsers are signed out.", "已修改，其他浏览器已退出登录。"))}
          onClose={() => setChanging(false)}
        >
          <Field label={t("Current password", "当前密码")}>
            <input name="current" type="password" required autoComplete="current-password" />
          </Field>
          <Field label={t("New password", "新密码")} hint={t("At least 8 characters.", "至少 8 个字符。")}>
            <input name="new" type="password" required minLength={8} autoComplete="new-password" />
          </Field>
        </FormDialog>
      )}
    </div>
  );
}
