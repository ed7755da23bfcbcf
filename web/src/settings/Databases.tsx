import { Database } from "lucide-react";
import { api, byName, must, useApi } from "@/api/client";
import { ConnectionList } from "@/connections/ConnectionList";
import { count } from "@/format";
import { t } from "@/text";
import { Loaded } from "@/ui";
import { DATABASE_TYPES, urlOf } from "./databaseTypes";

const TABLES_NAMED = 12;

const WORDS = {
  title: t("Databases", "数据库"),
  description: t(
    "SQL databases that workflows can use. Passwords are stored encrypted, and never shown again.",
    "工作流可按名称使用的 SQL 数据库。密码加密保存，之后不会再显示。",
  ),
  add: t("Add a database", "添加数据库"),
  none: t("No databases yet", "还没有数据库"),
  nameHint: t("What you would call it in a request, such as erp.", "平时怎么称呼就怎么写，例如“进销存”。"),
  test: t("Test connection", "测试连接"),
};

async function test(name: string) {
  const tables = await must(api.POST("/api/databases/{name}/test", byName(name)));
  if (!tables.length) return t("Connected. It has no tables.", "连接成功，其中还没有表。");
  const named = tables.slice(0, TABLES_NAMED).join(t(", ", "、")) + (tables.length > TABLES_NAMED ? "…" : "");
  return t(
    `Connected. Tables (${count(tables.length)}): ${named}`,
    `连接成功，共 ${count(tables.length)} 张表：${named}`,
  );
}

export default function Databases() {
  return (
    <Loaded query={useApi("get", "/api/databases")}>
      {(all) => (
        <ConnectionList
          icon={Database}
          usedAs="database"
          words={WORDS}
          types={DATABASE_TYPES}
          // A database is changed by entering it afresh, since its password and options never come back.
          connections={all.map(({ name, address }) => ({ name, type: "", settings: { address }, secrets_set: [] }))}
          describe={({ settings }) => String(settings.address)}
          save={(name, { type, settings }) =>
            api.PUT("/api/databases/{name}", { ...byName(name), body: { url: urlOf(type, settings) } })
          }
          remove={(name) => api.DELETE("/api/databases/{name}", byName(name))}
          test={test}
        />
      )}
    </Loaded>
  );
}
