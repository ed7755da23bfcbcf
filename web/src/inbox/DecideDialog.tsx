import { api, must, type Schemas } from "@/api/client";
import { shownText } from "@/editor/run/cells";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Field, FormDialog, textOf, toast } from "@/ui";

type Props = {
  choice: "approve" | "reject";
  questions: Schemas["InboxQuestion"][];
  onDone: () => void;
  onClose: () => void;
};

function amountOf(details: unknown) {
  const { amount } = details as { amount?: number };
  return amount === undefined ? "" : shownText(amount);
}

export function DecideDialog({ choice, questions, onDone, onClose }: Props) {
  const { length } = questions;
  const action =
    choice === "approve" ? t(`Approve ${length}`, `批准 ${length} 项`) : t(`Reject ${length}`, `拒绝 ${length} 项`);
  const tell = (decided: Schemas["Decided"][]) => {
    const refusals = decided.flatMap(({ refusal }) => refusal ?? []);
    const counted = decided.length - refusals.length;
    const said = t(`Recorded: ${counted} of ${decided.length}.`, `已记录 ${counted} 项，共 ${decided.length} 项。`);
    toast([said, ...new Set(refusals)].join(" "), refusals.length ? "bad" : undefined);
    onDone();
  };
  return (
    <FormDialog
      title={action}
      action={action}
      submit={(fields) =>
        must(
          api.POST("/api/inbox/answers", {
            body: { questions: questions.map(({ id }) => id), choice, note: textOf(fields, "note") || null },
          }),
        )
      }
      onDone={tell}
      onClose={onClose}
    >
      <Field label={t("Note for each (optional)", "意见（可选，适用于每一项）")}>
        <input name="note" />
      </Field>
      <ol>
        {questions.map(({ id, message, workflow, requester, details }) => (
          <li key={id}>
            {message} <strong>{amountOf(details)}</strong>{" "}
            <span className="small muted">{[workflow, personName(requester)].filter(Boolean).join(" · ")}</span>
          </li>
        ))}
      </ol>
    </FormDialog>
  );
}
