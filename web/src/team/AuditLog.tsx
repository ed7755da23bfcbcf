import { keepPreviousData } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/api/client";
import { when } from "@/format";
import { t } from "@/text";
import { Badge, Button, Card, Empty, Loaded, Section } from "@/ui";
import "./team.css";

const PAGE = 50;

// Any other action is shown by its operation's name.
const ACTIONS: Record<string, string> = {
  sign_in: t("Signed in", "登录"),
  add_user: t("Added a person", "添加成员"),
  change_user: t("Changed a person", "修改成员"),
  remove_user: t("Removed a person", "删除成员"),
  set_password: t("Set a password", "设置密码"),
  save_workflow: t("Saved a workflow", "保存工作流"),
  delete_workflow: t("Deleted a workflow", "删除工作流"),
  rename_workflow: t("Renamed a workflow", "重命名工作流"),
  export_workflow: t("Exported", "导出"),
  import_workflows: t("Imported", "导入"),
  answer_run: t("Answered a question", "处理审批或问题"),
  stop_run: t("Stopped a run", "停止运行"),
  publish: t("Published", "发布"),
  unpublish: t("Unpublished", "取消发布"),
  change_publication: t("Changed a way in", "修改接入方式"),
  create_key: t("Made an API key", "创建 API 密钥"),
  revoke_key: t("Revoked an API key", "吊销 API 密钥"),
  start_evaluation: t("Started an evaluation", "开始评测"),
};

const inWords = (details: Record<string, unknown>) =>
  Object.entries(details)
    .filter(([, value]) => String(value))
    .map(([name, value]) => `${name}: ${value}`)
    .join(" · ");

export default function AuditLog() {
  const [search, setSearch] = useState("");
  const [pages, setPages] = useState<string[]>([]);
  const query = useApi(
    "get",
    "/api/audit",
    { params: { query: { search, before: pages.at(-1), limit: PAGE } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Section
      title={t("Audit log", "审计日志")}
      description={t("Who changed what, and what was refused.", "谁做了哪些更改，以及哪些操作被拒绝。")}
    >
      <input
        type="search"
        aria-label={t("Search", "搜索")}
        placeholder={t("Search by person or workflow", "按成员或工作流搜索")}
        value={search}
        onChange={(event) => {
          setSearch(event.target.value);
          setPages([]);
        }}
      />
      <Loaded query={query}>
        {(entries) => (
          <>
            {entries.length === 0 ? (
              <Empty icon={ScrollText} title={t("Nothing here", "暂无记录")} />
            ) : (
              <Card className="table-card">
                <table className="table">
                  <thead>
                    <tr>
                      <th>{t("When", "时间")}</th>
                      <th>{t("Who", "操作人")}</th>
                      <th>{t("What", "操作")}</th>
                      <th>{t("To", "对象")}</th>
                    </tr>
                  </thead>
                  <tbody>
                    {entries.map((entry) => (
                      <tr key={entry.id}>
                        <td className="muted unbroken">{when(entry.at)}</td>
                        <td>
                          {entry.actor}
                          <div className="small muted">{entry.address}</div>
                        </td>
                        <td>
                          {ACTIONS[entry.action] ?? <code>{entry.action}</code>}{" "}
                          {!entry.succeeded && <Badge tone="bad">{t("Refused", "被拒绝")}</Badge>}
                        </td>
                        <td>
                          {entry.subject}
                          <div className="small muted">{inWords(entry.details)}</div>
                        </td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </Card>
            )}
            <div className="row">
              {pages.length > 0 && <Button onClick={() => setPages(pages.slice(0, -1))}>{t("Newer", "较新")}</Button>}
              {entries.length === PAGE && (
                <Button onClick={() => setPages([...pages, entries.at(-1)?.id ?? ""])}>{t("Older", "更早")}</Button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}
