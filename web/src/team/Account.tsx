import { CalendarOff, CircleUser, KeyRound, LogOut } from "lucide-react";
import { useState } from "react";
import { api, must, useAct } from "@/api/client";
import { personName } from "@/runs/words";
import { useSession } from "@/shell/session";
import { t } from "@/text";
import { Field, FormDialog, Menu, MenuItem, textOf, toast } from "@/ui";
import { ProfileFields, profileOf } from "./ProfileFields";
import { ROLES } from "./roles";

export function Account() {
  const { name, role } = useSession();
  const [isChanging, setChanging] = useState(false);
  const profile = useAct(() => must(api.GET("/api/session/profile")));
  const signOut = useAct(() => api.DELETE("/api/session"), { onSuccess: () => location.assign("/") });
  // One person on a laptop has no account to look after.
  if (name === "owner") return null;
  return (
    <div className="account">
      <Menu label={t("Your account", "我的账号")} icon={CircleUser}>
        <MenuItem icon={CalendarOff} onClick={() => profile.mutate()}>
          {t("Notices and stand-in", "通知与代理人")}
        </MenuItem>
        <MenuItem icon={KeyRound} onClick={() => setChanging(true)}>
          {t("Change password", "修改密码")}
        </MenuItem>
        <MenuItem icon={LogOut} onClick={() => signOut.mutate()}>
          {t("Sign out", "退出登录")}
        </MenuItem>
      </Menu>
      <span className="clip">
        {personName(name)} <span className="muted small">{ROLES[role].label}</span>
      </span>
      {profile.data && (
        <FormDialog
          title={t("Notices and stand-in", "通知与代理人")}
          submit={(fields) => api.PATCH("/api/session/profile", { body: profileOf(fields) })}
          onClose={profile.reset}
        >
          <ProfileFields user={profile.data} />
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
