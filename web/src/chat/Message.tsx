import { Sigma } from "lucide-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { TableGrid } from "@/editor/run/TableGrid";
import { workflowPath } from "@/library/paths";
import { t } from "@/text";
import { Button, Card, Notice } from "@/ui";
import { FileChip } from "./Composer";
import { ModelSettingsLink } from "./NoModel";
import { PatchCard } from "./PatchCard";
import { PlanCard } from "./PlanCard";
import { ReadBack } from "./ReadBack";
import { RunCard } from "./RunCard";
import { type Acting, about, type Conversation } from "./turns";

type MessageProps = { conversation: Conversation; index: number; acting: Acting };

/** Plain text, since it quotes files and pages. Only its lists are set as lists. */
const Reply = ({ text }: { text: string }) => (
  <div className="stack tight">
    {text.split(/((?:^- .*\n?)+)/m).map((part, index) =>
      index % 2 ? (
        <ul key={index}>
          {part
            .trim()
            .split("\n")
            .map((line, number) => (
              <li key={number}>{line.slice(2)}</li>
            ))}
        </ul>
      ) : (
        part.trim() && (
          <p key={index} className="lines">
            {part.trim()}
          </p>
        )
      ),
    )}
  </div>
);

export function Message({ conversation, index, acting }: MessageProps) {
  const { id, messages, plans, patches, draft, offer } = conversation;
  const message = messages[index];
  if (message.role === "person") {
    return (
      <div className="stack tight said">
        <p className="lines">{message.text}</p>
        {message.attachments.map((file, number) => (
          <FileChip key={number} {...file} />
        ))}
      </div>
    );
  }
  // A card that several messages show belongs to the last of them.
  const isLast = <K extends keyof typeof message>(key: K) =>
    Boolean(message[key]) && messages.findLastIndex((other) => other[key] === message[key]) === index;
  const plan = isLast("plan") && plans.find(({ version }) => version === message.plan);
  const patch = isLast("patch") && patches.find(({ number }) => number === message.patch);
  const answerOffer = (accept: boolean) => () =>
    acting.act(() => api.POST("/api/conversations/{id}/offer", { ...about(id), body: { accept } }));
  return (
    <div className="stack replied">
      {message.error ? (
        <Notice tone="bad">
          {message.text} {message.error === "MODEL_UNAVAILABLE" && <ModelSettingsLink />}
        </Notice>
      ) : (
        <Reply text={message.text} />
      )}
      {message.steps.length > 0 && (
        <Card className="stack tight">
          <strong>{t("How I read it", "我的理解")}</strong>
          <ReadBack steps={message.steps} />
        </Card>
      )}
      {message.findings.map(({ title, run_id, path, ...table }, number) => (
        <details key={number} className="card chat-card" open={message.findings.length === 1}>
          <summary className="spread">
            <Sigma size={17} />
            <span className="grow">{title}</span>
          </summary>
          <div className="stack tight">
            <TableGrid {...table} source={{ runId: run_id, path }} />
            <Link to={`/runs/${run_id}`}>{t("How it was computed", "查看计算过程")}</Link>
          </div>
        </details>
      ))}
      {plan && (
        <PlanCard
          plan={plan}
          isUnbuilt={plan === plans.at(-1) && draft?.plan !== plan.version && Boolean(messages.at(-1)?.error)}
          {...acting}
        />
      )}
      {patch && (
        <PatchCard
          patch={patch}
          canUndo={patch === patches.findLast(({ status, job }) => status === "accepted" && job === patch.job)}
          {...acting}
        />
      )}
      {isLast("shows_offer") && offer && (
        <Card className="stack">
          <div>
            <Link to={workflowPath(offer.workflow)}>
              <strong>{offer.workflow}</strong>
            </Link>
            <p className="muted">{offer.description}</p>
          </div>
          <div className="row">
            <Button kind="primary" disabled={acting.isBusy} onClick={answerOffer(true)}>
              {t("Use this one", "就用这个")}
            </Button>
            <Button disabled={acting.isBusy} onClick={answerOffer(false)}>
              {t("Plan a new one", "重新规划")}
            </Button>
          </div>
        </Card>
      )}
      {message.run_id && isLast("run_id") && (
        <RunCard runId={message.run_id} conversation={id} showsOutput={!message.findings.length} />
      )}
    </div>
  );
}
