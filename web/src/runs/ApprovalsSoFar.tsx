import { Check } from "lucide-react";
import type { Schemas } from "@/api/client";
import { t } from "@/text";
import { personName } from "./words";

export type Given = Schemas["GivenApproval"];

/** Who has approved, at earlier levels and at this one, and who still has to. */
export function ApprovalsSoFar({ question, earlier = [] }: { question: Schemas["OpenQuestion"]; earlier?: Given[] }) {
  const names = question.waiting_for.join(question.needs_all ? t(" and ", "、") : t(" or ", " 或 "));
  return (
    <>
      {[...earlier, ...question.approved].map(({ by, note, in_place_of }, number) => (
        <p key={number} className="small approved-by">
          <Check size={14} aria-hidden /> {t(`Approved by ${personName(by)}`, `${personName(by)} 已批准`)}
          {in_place_of && t(`, for ${personName(in_place_of)}`, `（代 ${personName(in_place_of)}）`)}
          {note && <span className="muted lines"> · {note}</span>}
        </p>
      ))}
      {names && <p className="small muted">{t(`Waiting for ${names}.`, `等待 ${names} 处理。`)}</p>}
    </>
  );
}
