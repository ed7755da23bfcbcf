import { Download } from "lucide-react";
import { Link, useParams } from "react-router";
import { api, type Schemas, useApi } from "@/api/client";
import { Exact } from "@/editor/run/exact";
import { ValueView } from "@/editor/run/ValueView";
import { when } from "@/format";
import { QuestionCard } from "@/runs/QuestionCard";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Badge, Card, Notice, useTitle } from "@/ui";
import { Sheet } from "./Sheet";
import { STANDINGS } from "./standings";

const LOOK_EVERY_MS: Record<string, number> = { running: 1000, waiting: 4000, asking: 4000, failed: 30_000 };

export default function ReceiptPage() {
  const params = { path: { receipt: useParams().receipt ?? "" } };
  const query = useApi(
    "get",
    "/receipts/{receipt}/status",
    { params },
    { refetchInterval: ({ state }) => LOOK_EVERY_MS[state.data?.status ?? ""] ?? false },
  );
  useTitle(query.data?.title);
  return <Sheet query={query}>{(receipt) => <Receipt receipt={receipt} id={params.path.receipt} />}</Sheet>;
}

function Receipt({ receipt, id }: { receipt: Schemas["Receipt"]; id: string }) {
  const { status, question, decisions, output, files, reference } = receipt;
  const [standing, tone] = STANDINGS[status];
  const waitingFor = receipt.waiting_for.join(t(", ", "、"));
  const answer = (choice: unknown) =>
    api.POST("/receipts/{receipt}/answer", {
      params: { path: { receipt: id } },
      body: { question: question?.id ?? "", choice },
    });
  return (
    <>
      <h1>{receipt.title}</h1>
      <div role="status">
        <Notice tone={tone} title={standing}>
          {status === "failed"
            ? t(
                "Do not send it again. Give the reference below to whoever looks after this form.",
                "请勿重复提交。请把下方的编号告诉表单负责人。",
              )
            : waitingFor && t(`It is with ${waitingFor}.`, `当前处理人：${waitingFor}`)}
        </Notice>
      </div>
      {question && <QuestionCard key={question.id} question={question} send={answer} />}
      {decisions.length > 0 && (
        <ol className="card list" aria-label={t("Decisions", "处理记录")}>
          {decisions.map(({ decision, by, note, at }, number) => (
            <li key={number} className="stack tight">
              <div className="row">
                {decision === "approved" ? (
                  <Badge tone="good">{t("Approved", "已批准")}</Badge>
                ) : (
                  <Badge tone="bad">{STANDINGS[decision][0]}</Badge>
                )}
                <span className="grow">{by && personName(by)}</span>
                <time className="small muted">{when(at)}</time>
              </div>
              {note && <p className="lines">{note}</p>}
            </li>
          ))}
        </ol>
      )}
      {(output !== null || files.length > 0) && (
        <Card className="stack">
          <h2>{t("Result", "结果")}</h2>
          {output !== null && <ValueView value={output} />}
          <div className="row run-files">
            {files.map((name, index) => (
              <a key={index} className="button" href={`/receipts/${id}/files/${index}`} download>
                <Download size={16} />
                <span className="clip">{name}</span>
              </a>
            ))}
          </div>
        </Card>
      )}
      <Card className="stack">
        <h2>{t("What you sent", "你提交的内容")}</h2>
        <Exact value>
          <ValueView value={receipt.values} />
        </Exact>
        <p className="small muted">
          {when(receipt.sent_at)} · {t("Reference", "编号")} {reference}
        </p>
      </Card>
      {id === reference ? (
        <Link to="/forms">{t("All that you have sent", "我的全部提交")}</Link>
      ) : (
        <p className="muted">
          {t(
            "Keep this page’s address to come back. Anyone who has it can read this.",
            "请保存本页网址，以便查看进展。任何拿到网址的人都能看到此页。",
          )}
        </p>
      )}
    </>
  );
}
