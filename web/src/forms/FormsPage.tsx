import { ClipboardPen } from "lucide-react";
import { Link } from "react-router";
import { useApi } from "@/api/client";
import { when } from "@/format";
import { t } from "@/text";
import { Badge, Card, Empty, Loaded, Page, Section } from "@/ui";
import { STANDINGS } from "./standings";

export default function FormsPage() {
  const forms = useApi("get", "/api/forms");
  const sent = useApi("get", "/api/submissions", {}, { refetchInterval: 10_000 }).data ?? [];
  return (
    <Page title={t("Forms", "表单")} description={t("Send a request, and follow it.", "提交申请，并查看进展。")}>
      <Loaded query={forms}>
        {(offered) =>
          offered.length ? (
            <div className="grid">
              {offered.map(({ title, introduction, path }) => (
                <Card key={path} className="stack tight linked">
                  <Link to={path} className="covering">
                    {title}
                  </Link>
                  <p className="small muted clip">{introduction}</p>
                </Card>
              ))}
            </div>
          ) : (
            <Empty icon={ClipboardPen} title={t("No forms yet", "还没有表单")}>
              {t("A builder turns a form on when publishing a workflow.", "搭建者发布工作流时可以开启表单。")}
            </Empty>
          )
        }
      </Loaded>
      {sent.length > 0 && (
        <Section title={t("What you have sent", "我的提交")}>
          <ul className="card list">
            {sent.map(({ reference, title, status, sent_at }) => (
              <li key={reference} className="spread linked">
                <div className="grow">
                  <Link to={`/receipts/${reference}`} className="covering">
                    {title}
                  </Link>
                  <div className="small muted">{when(sent_at)}</div>
                </div>
                <Badge tone={STANDINGS[status][1]}>{STANDINGS[status][0]}</Badge>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </Page>
  );
}
