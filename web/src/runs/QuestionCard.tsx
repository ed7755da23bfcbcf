import "./runs.css";
import { type ReactNode, useState } from "react";
import { api, must, type Schemas, useAct } from "@/api/client";
import { shownText } from "@/editor/run/cells";
import { ValueView } from "@/editor/run/ValueView";
import { ago, when } from "@/format";
import { t } from "@/text";
import { Badge, Button, Field, type Tone } from "@/ui";
import { ApprovalsSoFar, type Given } from "./ApprovalsSoFar";
import { Attachments } from "./Attachments";
import { NodeProps } from "./NodeProps";
import { type Repeats, RepeatWarning } from "./RepeatWarning";
import { Review } from "./Review";

type Question = Schemas["OpenQuestion"];
type Request = { type: string; props: unknown };
type Details = Partial<Request> & {
  details?: unknown;
  risk?: string;
  amount?: number;
  earlier_approvals?: Given[];
  undo?: Request;
  earlier?: Request[];
  repeats?: Repeats;
};

const KINDS: Record<string, [string, Tone]> = {
  approval: [t("Approval", "审批"), "info"],
  confirmation: [t("Cannot be undone", "不可撤销"), "warn"],
  unknown_outcome: [t("Outcome unknown", "结果未知"), "bad"],
  handover: [t("Action needed", "需要人工操作"), "warn"],
  review: [t("Review", "核对"), "info"],
  ask: [t("Question", "提问"), "info"],
};

const CHOICES: Record<string, string> = {
  approve: t("Approve", "批准"),
  confirm: t("Go ahead", "确认执行"),
  reject: t("Reject", "拒绝"),
  done: t("It is done", "已完成"),
  retry: t("Send it again", "重新发送"),
};

// For a step that may be one that the run sent before it was changed.
const IF_REPEATED: Record<string, string> = {
  done: t("The same: do not send", "是同一件事，不发送"),
  retry: t("Different: send it", "不是同一件事，发送"),
  retry_all: t("Send this and all later items", "发送此项及后续各项"),
};

const RISKS: Record<string, string> = { high: t("High risk", "高风险"), critical: t("Critical risk", "极高风险") };

function choicesOf({ kind, choices, value_type }: Question, { earlier }: Details): [string, string][] {
  if (kind !== "ask") return choices.map((choice) => [choice, (earlier ? IF_REPEATED : CHOICES)[choice] ?? choice]);
  if (choices.length || value_type !== "boolean") return choices.map((choice) => [choice, choice]);
  return [
    ["true", t("Yes", "是")],
    ["false", t("No", "否")],
  ];
}

const Requests = ({ title, requests }: { title: string; requests: Request[] }) => (
  <section className="stack tight" aria-label={title}>
    <h3>{title}</h3>
    {requests.map((request, number) => (
      <div key={number} className="question-details">
        <NodeProps {...request} />
      </div>
    ))}
  </section>
);

type QuestionCardProps = {
  question: Question;
  /** For someone who answers from outside the app. */
  send?: (choice: string) => Promise<unknown>;
  /** Where the question comes from. */
  children?: ReactNode;
  /** Ticks it, to be decided along with others. */
  chooser?: ReactNode;
};

export function QuestionCard({ question, send, children, chooser }: QuestionCardProps) {
  const { id, run_id, kind, value_type, expires_at } = question;
  const [typed, setTyped] = useState("");
  const answer = useAct(
    (choice: string) => {
      if (send) return send(choice);
      const body = { choice, question: id, note: (kind === "approval" && typed) || null };
      return must(api.POST("/api/runs/{run_id}/answer", { params: { path: { run_id } }, body }));
    },
    { done: t("Your answer is recorded", "已记录你的答复") },
  );
  const [kindName, tone] = KINDS[kind] ?? KINDS.ask;
  const details = (question.details ?? {}) as Details;
  const choices = choicesOf(question, details);
  // The last line then says, for a terminal or a chat message, what this card shows below.
  const message = details.repeats || details.earlier ? question.message.replace(/\n.*$/, "") : question.message;
  const isSent = answer.isPending || answer.isSuccess;
  const typing = { value: typed, onChange: (event: { target: { value: string } }) => setTyped(event.target.value) };
  const { level, levels } = question;
  const heading = (
    <>
      <div className="row small muted">
        {chooser}
        <Badge tone={tone}>{kindName}</Badge>
        {levels > 1 && <Badge>{t(`Level ${level} of ${levels}`, `第 ${level} 级，共 ${levels} 级`)}</Badge>}
        {RISKS[details.risk ?? ""] && <Badge tone="bad">{RISKS[details.risk ?? ""]}</Badge>}
        <span className="grow question-origin">{children}</span>
        <time title={when(question.asked_at)}>{ago(question.asked_at)}</time>
      </div>
      <h2 className="lines">{message}</h2>
    </>
  );
  if (kind === "review") {
    return (
      <article className="card stack question" aria-label={message}>
        {heading}
        <Review question={question} />
      </article>
    );
  }
  return (
    <article className="card stack question" aria-label={message}>
      {heading}
      {details.amount !== undefined && (
        <p>
          <span className="muted">{t("Amount", "金额")}</span> <strong>{shownText(details.amount)}</strong>
        </p>
      )}
      {details.repeats && <RepeatWarning runId={run_id} repeats={details.repeats} />}
      {(details.type || details.details != null) && (
        <div className="question-details">
          {details.type ? (
            <NodeProps type={details.type} props={details.props} />
          ) : (
            <ValueView value={details.details} />
          )}
        </div>
      )}
      {details.earlier && <Requests title={t("Sent earlier", "之前已发送")} requests={details.earlier} />}
      {details.undo && <Requests title={t("If the run is undone", "撤销运行时会执行")} requests={[details.undo]} />}
      <Attachments question={question} />
      <ApprovalsSoFar question={question} earlier={details.earlier_approvals} />
      {expires_at && (
        <p className="small muted">{t(`Answer by ${when(expires_at)}.`, `请在 ${when(expires_at)} 前答复。`)}</p>
      )}
      {kind === "approval" && (
        <Field label={t("Note (optional)", "意见（可选）")}>
          <input {...typing} />
        </Field>
      )}
      {choices.length ? (
        <div className="row question-choices">
          {choices.map(([choice, label]) => (
            <Button
              key={choice}
              kind={kind !== "ask" && !details.repeats && ["approve", "confirm"].includes(choice) ? "primary" : "plain"}
              disabled={isSent}
              onClick={() => answer.mutate(choice)}
            >
              {label}
            </Button>
          ))}
        </div>
      ) : (
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            answer.mutate(typed);
          }}
        >
          <Field label={t("Your answer", "你的回答")}>
            {value_type === "textarea" ? (
              <textarea required rows={4} {...typing} />
            ) : (
              <input
                required
                type={value_type === "date" ? "date" : "text"}
                inputMode={value_type === "number" ? "decimal" : undefined}
                {...typing}
              />
            )}
          </Field>
          <div className="row question-choices">
            <Button type="submit" kind="primary" disabled={isSent}>
              {t("Send the answer", "提交回答")}
            </Button>
          </div>
        </form>
      )}
    </article>
  );
}
