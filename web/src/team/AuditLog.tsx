import { keepPreviousData } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/api/client";
import { when } from "@/format";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Badge, Button, Card, Empty, Loaded, Section } from "@/ui";
import { ACTIONS, detailsInWords } from "./auditWords";

const PAGE = 50;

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
                          {personName(entry.actor)}
                          <div className="small muted">{entry.address}</div>
                        </td>
                        <td>
                          {ACTIONS[entry.action] ?? <code>{entry.action}</code>}{" "}
                          {!entry.succeeded && <Badge tone="bad">{t("Refused", "被拒绝")}</Badge>}
                        </td>
                        <td>
                          {entry.subject}
                          <div className="small muted">{detailsInWords(entry.details)}</div>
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
