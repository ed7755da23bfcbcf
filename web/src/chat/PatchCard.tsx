import { Check, GitCompareArrows, Undo2 } from "lucide-react";
import { api } from "@/api/client";
import { t } from "@/text";
import { Badge, Button, ErrorNotice, Notice, type Tone } from "@/ui";
import { Lines } from "./PlanCard";
import { ReadBack } from "./ReadBack";
import type { Acting, Conversation } from "./turns";

type Patch = Conversation["patches"][number];

const STATES: Record<Patch["status"], [string, Tone?]> = {
  proposed: [t("Waits for your say-so", "等你确认"), "warn"],
  accepted: [t("Accepted", "已接受"), "good"],
  rejected: [t("Rejected", "已拒绝")],
  undone: [t("Undone", "已撤销")],
  superseded: [t("Replaced", "已被取代")],
};

const Lowered = ({ lines }: { lines: string[] }) =>
  lines.length > 0 && (
    <Notice tone="warn" title={t("These steps will not ask before they act", "这些步骤执行前不会再询问")}>
      <Lines lines={lines} />
    </Notice>
  );

const Problems = ({ problems }: Pick<Patch, "problems">) =>
  problems.length > 0 && <ErrorNotice error={{ message: "", problems }} />;

export function PatchCard({ patch, canUndo, id, isBusy, act }: Acting & { patch: Patch; canUndo: boolean }) {
  const [state, tone] = STATES[patch.status];
  const decide = (decision: "accept" | "reject" | "undo") => () =>
    act(() =>
      api.POST("/api/conversations/{id}/patches/{number}/{decision}", {
        params: { path: { id, number: patch.number, decision } },
        body: {},
      }),
    );
  return (
    <details className="card chat-card" open={patch.status === "proposed" || canUndo}>
      <summary className="spread">
        <GitCompareArrows size={17} />
        <strong className="grow">{t("Change to the workflow", "对工作流的修改")}</strong>
        <Badge tone={tone}>{state}</Badge>
      </summary>
      <div className="stack">
        <div>
          <Lines lines={patch.changes} />
        </div>
        <ReadBack steps={patch.steps} />
        {patch.questions.length > 0 && (
          <Notice tone="warn" title={t("Look at this before you accept", "接受之前请留意")}>
            <Lines lines={patch.questions} />
          </Notice>
        )}
        <Lowered lines={patch.lowered} />
        <Problems problems={patch.problems} />
        {patch.status === "proposed" && (
          <div className="row">
            <Button kind="primary" icon={Check} disabled={isBusy} onClick={decide("accept")}>
              {t("Accept", "接受")}
            </Button>
            <Button disabled={isBusy} onClick={decide("reject")}>
              {t("Reject", "拒绝")}
            </Button>
          </div>
        )}
        {canUndo && (
          <div className="row">
            <Button icon={Undo2} disabled={isBusy} onClick={decide("undo")}>
              {t("Undo", "撤销")}
            </Button>
          </div>
        )}
      </div>
    </details>
  );
}
