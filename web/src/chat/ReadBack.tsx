import type { Schemas } from "@/api/client";
import { t } from "@/text";

/** Each step, with the words that it answers to and what it does to the sample. */
export const ReadBack = ({ steps }: { steps: Schemas["PlanStep"][] }) =>
  steps.length > 0 && (
    <ol className="plan-steps">
      {steps.map(({ text, depth, type, phrases, note, payload }, index) => (
        <li key={index} data-heading={!type} style={{ marginLeft: 22 * depth }}>
          <div className="grow">
            {text}
            {(phrases.length > 0 || note) && (
              <div className="small muted">
                {phrases.map((phrase, number) => (
                  <q key={number}>{phrase}</q>
                ))}
                {note}
              </div>
            )}
            {payload && (
              <div className="small muted">
                {t("For example:", "例如：")}
                <code>{payload}</code>
              </div>
            )}
          </div>
        </li>
      ))}
    </ol>
  );
