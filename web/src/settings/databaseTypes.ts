/** The server keeps one address for a database. These forms spare a person its syntax. */

import type { ConnectionType } from "@/connections/ConnectionDialog";
import type { Setting } from "@/connections/SettingField";

const setting = (en: string, zh: string, rest?: Partial<Setting>): Setting => ({ "x-label": { en, zh }, ...rest });
const HIDDEN = { "x-widget": "password" };

const form = (type: string, label: Setting["x-label"], properties: Record<string, Setting>): ConnectionType => ({
  type,
  label,
  caveat: null,
  settings: { properties, required: Object.keys(properties) },
});

const onServer = (type: string, name: string, port: number) =>
  form(
    type,
    { en: name, zh: name },
    {
      host: setting("Server", "服务器地址"),
      port: setting("Port", "端口", { default: port }),
      database: setting("Database", "数据库名"),
      user: setting("User name", "用户名", {
        "x-help": {
          en: "Use an account with no more rights than the workflows need.",
          zh: "请使用权限刚好够用的账号。",
        },
      }),
      password: setting("Password", "密码", HIDDEN),
    },
  );

export const DATABASE_TYPES = [
  onServer("postgresql", "PostgreSQL", 5432),
  onServer("mysql", "MySQL", 3306),
  form(
    "sqlite",
    { en: "SQLite file", zh: "SQLite 文件" },
    {
      path: setting("Path of the file", "文件路径", {
        "x-help": {
          en: "It has to be in one of the folders under Settings → Folders.",
          zh: "文件必须位于“设置 → 文件夹”列出的文件夹内。",
        },
      }),
    },
  ),
  form(
    "url",
    { en: "A whole address", zh: "完整连接地址" },
    {
      url: setting("Address", "连接地址", {
        ...HIDDEN,
        "x-help": {
          en: "Such as postgresql://user:password@host/name?sslmode=require",
          zh: "例如 postgresql://用户:密码@主机/库名?sslmode=require",
        },
      }),
    },
  ),
];

export function urlOf(type: string, settings: Record<string, unknown>): string {
  const typed = (key: string) => String(settings[key] ?? "").trim();
  const part = (key: string) => encodeURIComponent(typed(key));
  if (type === "url") return typed("url");
  if (type === "sqlite") return `sqlite:///${part("path")}`;
  const host = /^[\da-f]*(:[\da-f]*){2,}$/i.test(typed("host")) ? `[${typed("host")}]` : typed("host");
  const password = encodeURIComponent(String(settings.password ?? ""));
  return `${type}://${part("user")}:${password}@${host}:${part("port")}/${part("database")}`;
}
