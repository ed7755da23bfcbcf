import "./runs.css";
import { type ReactNode, useState } from "react";
import { api, must, type Schemas, useAct } from "@/api/client";
import { stringifyJson } from "@/api/json";
import { ago } from "@/format";
import { t } from "@/text";
import { Badge, Button, ErrorNotice, Field } from "@/ui";

type Question = Schemas["OpenQuestion"];

const CHOICES: Record<string, string> = {
  approve: t("Approve", "批准"),
  confirm: t("Go ahead", "确认执行"),
  reject: t("Reject", "拒绝"),
  done: t("Done", "已完成"),
  retry: t("Send it again", "重新发送"),
};

export function QuestionCard({ question }: { question: Question; children?: ReactNode }) {
  const [value, setValue] = useState("");
  const answer = useAct(
    (choice: unknown) =>
      must(
        api.POST("/api/runs/{run_id}/answer", {
          params: { path: { run_id: question.run_id } },
          body: { choice, question: question.id },
        }),
      ),
    { quiet: true },
  );
  return (
    <article className="card stack question">
      <Badge tone="warn">{ago(question.asked_at)}</Badge>
      <h2>{question.message}</h2>
      <pre>{stringifyJson(question.details, 2)}</pre>
      {!question.choices.length && (
        <Field label={t("Your answer", "你的回答")}>
          <input value={value} onChange={(event) => setValue(event.target.value)} />
        </Field>
      )}
      <ErrorNotice error={answer.error} />
      <div className="row">
        {question.choices.map((choice) => (
          <Button key={choice} onClick={() => answer.mutate(choice)}>
            {CHOICES[choice] ?? choice}
          </Button>
        ))}
        {!question.choices.length && <Button onClick={() => answer.mutate(value)}>{t("Answer", "提交")}</Button>}
      </div>
    </article>
  );
}

export default QuestionCard;
