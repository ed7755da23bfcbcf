import "./screens.css";
import type { Schemas } from "@/api/client";
import { t } from "@/text";

type Props = {
  picture: string | null;
  candidates: Schemas["Candidate"][];
  chosen: string | null;
  onChoose: (selector: string) => void;
};

const percent = (fraction: number) => `${100 * fraction}%`;

/** Elements to choose from, numbered in a list and on the screenshot. */
export function Candidates({ picture, candidates, chosen, onChoose }: Props) {
  return (
    <div className="candidates">
      {picture && (
        <div className="candidates-picture">
          <img src={picture} alt={t("The page when the step failed", "步骤失败时的页面")} />
          {candidates.map(
            ({ selector, name, box }, index) =>
              box && (
                <button
                  key={selector}
                  type="button"
                  aria-label={name || selector}
                  aria-pressed={selector === chosen}
                  style={{
                    left: percent(box.x),
                    top: percent(box.y),
                    width: percent(box.width),
                    height: percent(box.height),
                  }}
                  onClick={() => onChoose(selector)}
                >
                  <span>{index + 1}</span>
                </button>
              ),
          )}
        </div>
      )}
      <div className="stack tight" role="radiogroup" aria-label={t("Elements on the page", "页面上的元素")}>
        {candidates.map(({ selector, name }, index) => (
          <label key={selector} className="candidate">
            <input type="radio" name="candidate" checked={selector === chosen} onChange={() => onChoose(selector)} />
            <span>
              {index + 1}. {name}
              <code className="small muted">{selector}</code>
            </span>
          </label>
        ))}
      </div>
    </div>
  );
}
