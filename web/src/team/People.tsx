import { Plus, Trash2, Users } from "lucide-react";
import { useRef, useState } from "react";
import { api, must, type Schemas, useApi } from "@/api/client";
import type { Role } from "@/shell/session";
import { t } from "@/text";
import {
  Badge,
  Button,
  Card,
  EditButton,
  Empty,
  Field,
  FormDialog,
  IconButton,
  Loaded,
  listOf,
  Section,
  Switch,
  textOf,
} from "@/ui";
import { Notices } from "./Notices";
import { ProfileFields, profileOf } from "./ProfileFields";
import { RemoveDialog } from "./RemoveDialog";
import { ROLES } from "./roles";
import { SECOND_FACTOR } from "./SecondFactor";
import { SingleSignOn } from "./SingleSignOn";

type User = Schemas["User"];

export default function People() {
  const query = useApi("get", "/api/users");
  const [edited, setEdited] = useState<User | "new" | null>(null);
  const [leaving, setLeaving] = useState<User | null>(null);
  const groups = [...new Set(query.data?.flatMap((user) => user.groups))].sort();
  return (
    <>
      <Section
        title={t("People", "成员")}
        description={t("Colleagues who can sign in.", "可以登录的同事。")}
        actions={
          <Button kind="primary" icon={Plus} onClick={() => setEdited("new")}>
            {t("Add a person", "添加成员")}
          </Button>
        }
      >
        <Loaded query={query}>
          {(users) =>
            users.length === 0 ? (
              <Empty icon={Users} title={t("Only you", "目前只有你")}>
                {t(
                  "On your own, you need no accounts. Add people when others should run or approve.",
                  "一个人使用无需账号。需要他人运行或审批时再添加成员。",
                )}
              </Empty>
            ) : (
              <Card className="list">
                {users.map((user) => (
                  <div key={user.name} className="spread">
                    <div className="row grow">
                      <strong>{user.name}</strong>
                      <Badge tone={user.role === "runner" ? undefined : "info"}>{ROLES[user.role].label}</Badge>
                      {user.is_disabled && <Badge tone="warn">{t("Disabled", "已停用")}</Badge>}
                      {user.is_from_provider && <Badge>{t("Single sign-on", "单点登录")}</Badge>}
                      {user.has_second_factor && <Badge tone="good">{SECOND_FACTOR}</Badge>}
                      {user.absence && <Badge>{t("Has a stand-in", "已设代理")}</Badge>}
                      <span className="muted small">{user.groups.join(", ")}</span>
                    </div>
                    <EditButton name={user.name} onClick={() => setEdited(user)} />
                    <IconButton
                      small
                      icon={Trash2}
                      label={t(`Remove ${user.name}`, `删除 ${user.name}`)}
                      onClick={() => setLeaving(user)}
                    />
                  </div>
                ))}
              </Card>
            )
          }
        </Loaded>
      </Section>
      {groups.length > 0 && (
        <Section
          title={t("Groups", "分组")}
          description={t(
            "An approval that names a group goes to all of its members.",
            "审批指定某个组时，组内任何成员都可以处理。",
          )}
        >
          <Card className="list">
            {groups.map((group) => (
              <div key={group} className="spread">
                <strong>{group}</strong>
                <span className="muted">
                  {query.data
                    ?.filter((user) => user.groups.includes(group))
                    .map((user) => user.name)
                    .join(", ")}
                </span>
              </div>
            ))}
          </Card>
        </Section>
      )}
      {Boolean(query.data?.length) && <Notices />}
      <SingleSignOn />
      {leaving && <RemoveDialog user={leaving} onClose={() => setLeaving(null)} />}
      {edited && <UserDialog user={edited === "new" ? undefined : edited} onClose={() => setEdited(null)} />}
    </>
  );
}

function UserDialog({ user, onClose }: { user?: User; onClose: () => void }) {
  const [role, setRole] = useState<Role>(user?.role ?? "runner");
  const [isDisabled, setDisabled] = useState(user?.is_disabled ?? false);
  const [hasFactor, setFactor] = useState(true);
  // If the account is made and its profile is refused, the next try must not make it again.
  const made = useRef<string>(undefined);
  const submit = async (fields: FormData) => {
    const [groups, password] = [listOf(fields, "groups"), textOf(fields, "password")];
    const params = { path: { user: user?.name ?? made.current ?? "" } };
    if (params.path.user) {
      const body = {
        role,
        groups,
        is_disabled: isDisabled,
        password: password || null,
        has_second_factor: hasFactor ? null : (false as const),
      };
      await api.PATCH("/api/users/{user}", { params, body });
    } else {
      const body = { name: textOf(fields, "name"), password, role, groups };
      made.current = params.path.user = (await must(api.POST("/api/users", { body }))).name;
    }
    await api.PATCH("/api/users/{user}/profile", { params, body: profileOf(fields) });
  };
  return (
    <FormDialog title={user?.name ?? t("Add a person", "添加成员")} submit={submit} onClose={onClose}>
      {!user && (
        <Field label={t("User name", "用户名")}>
          <input name="name" required autoComplete="off" />
        </Field>
      )}
      {!user?.is_from_provider && (
        <Field
          label={user ? t("New password", "新密码") : t("Password", "密码")}
          hint={
            user
              ? t("Leave it empty to keep the old one.", "留空则不修改。")
              : t("At least 8 characters.", "至少 8 个字符。")
          }
        >
          <input name="password" type="password" required={!user} minLength={8} autoComplete="new-password" />
        </Field>
      )}
      <Field label={t("Role", "角色")} hint={ROLES[role].may}>
        <select value={role} onChange={(event) => setRole(event.target.value as Role)}>
          {Object.entries(ROLES).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field
        label={t("Groups", "分组")}
        hint={t("Separated by commas, such as finance, managers.", "用逗号分隔，例如：财务，主管。")}
      >
        <input name="groups" defaultValue={user?.groups.join(", ")} />
      </Field>
      <ProfileFields user={user} />
      {user?.has_second_factor && <Switch label={SECOND_FACTOR} checked={hasFactor} onChange={setFactor} />}
      {user && <Switch label={t("Disabled", "停用")} checked={isDisabled} onChange={setDisabled} />}
    </FormDialog>
  );
}
