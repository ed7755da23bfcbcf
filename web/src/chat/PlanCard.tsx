import { Check, ClipboardList } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { t } from "@/text";
import { Badge, Button, Field, Notice, type Tone } from "@/ui";
import { ReadBack } from "./ReadBack";
import type { Acting, Conversation } from "./turns";

type Plan = Conversation["plans"][number];

const STATES: Record<Plan["status"], [string, Tone?]> = {
  proposed: [t("Waits for your say-so", "等你确认"), "warn"],
  confirmed: [t("Confirmed", "已确认"), "good"],
  superseded: [t("Replaced", "已被新版本取代")],
  rejected: [t("Dropped", "已放弃")],
};

export const Lines = ({ lines }: { lines: string[] }) =>
  lines.length === 1 ? (
    lines[0]
  ) : (
    <ul>
      {lines.map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ul>
  );

/** `isUnbuilt` is for a plan whose building was cut short. */
export function PlanCard({ plan, isUnbuilt, id, isBusy, act }: Acting & { plan: Plan; isUnbuilt: boolean }) {
  const { version, status, questions } = plan;
  const [revision, setRevision] = useState<string | null>(null);
  const params = { path: { id, version } };
  const confirm = () => act(() => api.POST("/api/conversations/{id}/plans/{version}/confirm", { params }));
  const [state, tone] = STATES[status];
  const title = t(`Plan, version ${version}`, `方案（第 ${version} 版）`);
  const parts: [string, string[]][] = [
    [t("Inputs", "输入"), plan.inputs],
    [t("Outputs", "输出"), plan.outputs],
    [t("Outside effects", "对外影响"), plan.effects.length ? plan.effects : [t("None", "无")]],
    [t("Assumptions", "假设"), plan.assumptions],
    [t("Checks", "检查"), plan.checks],
  ];
  return (
    <details className="card chat-card" open={status === "proposed" || isUnbuilt} aria-label={title}>
      <summary className="spread">
        <ClipboardList size={17} />
        <strong className="grow">{title}</strong>
        <Badge tone={tone}>{state}</Badge>
      </summary>
      <div className="stack">
        <p className="lines">{plan.goal}</p>
        <ReadBack steps={plan.steps} />
        <dl className="plan-parts">
          {parts.map(
            ([label, lines]) =>
              lines.length > 0 && (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <Lines lines={lines} />
                  </dd>
                </div>
              ),
          )}
        </dl>
        {questions.length > 0 && (
          <Notice tone="warn" title={t("Questions for you", "需要你回答")}>
            <Lines lines={questions} />
          </Notice>
        )}
        {status === "confirmed" && isUnbuilt && (
          <div className="row">
            <Button kind="primary" disabled={isBusy} onClick={confirm}>
              {t("Build it again", "重新搭建")}
            </Button>
          </div>
        )}
        {status === "proposed" && revision === null && (
          <div className="row">
            <Button kind={questions.length ? "plain" : "primary"} icon={Check} disabled={isBusy} onClick={confirm}>
              {t("Confirm", "确认")}
            </Button>
            <Button kind={questions.length ? "primary" : "plain"} disabled={isBusy} onClick={() => setRevision("")}>
              {questions.length ? t("Answer or revise", "回答或修改") : t("Revise", "修改")}
            </Button>
            <Button
              kind="quiet"
              disabled={isBusy}
              onClick={() => act(() => api.POST("/api/conversations/{id}/plans/{version}/reject", { params }))}
            >
              {t("Drop it", "放弃")}
            </Button>
            <span className="small muted">{t("Confirming builds it. Nothing runs.", "确认后只搭建，不会运行。")}</span>
          </div>
        )}
        {status === "proposed" && revision !== null && (
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              act(() =>
                api.POST("/api/conversations/{id}/plans/{version}/revise", { params, body: { text: revision } }),
              );
            }}
          >
            <Field label={t("What should change?", "需要怎么改？")}>
              <textarea
                // biome-ignore lint/a11y/noAutofocus: it appears because the person asked to type
                autoFocus
                required
                rows={2}
                value={revision}
                onChange={(event) => setRevision(event.target.value)}
              />
            </Field>
            <div className="row">
              <Button type="submit" kind="primary" disabled={isBusy}>
                {t("Revise the plan", "修改方案")}
              </Button>
              <Button kind="quiet" onClick={() => setRevision(null)}>
                {t("Cancel", "取消")}
              </Button>
            </div>
          </form>
        )}
      </div>
    </details>
  );
}
