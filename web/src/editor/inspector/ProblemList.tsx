import { t } from "@/text";
import type { Catalog } from "../core/catalog";
import { type Graph, indexOf } from "../core/document";
import type { Problem } from "../requests";
import { titleWithId, worded } from "../words";

interface Props {
  document: Graph;
  catalog: Catalog;
  problems: Problem[];
  warnings?: Problem[];
  show: (id: string | null) => void;
}

export function ProblemList({ document, catalog, problems, warnings = [], show }: Props) {
  return (
    <ul className="ed-problems" aria-label={t("Problems", "问题")}>
      {[...problems, ...warnings].map((problem, number) => {
        const node = indexOf(document).get(problem.node ?? "")?.node;
        return (
          <li key={number}>
            <button type="button" data-warning={number >= problems.length} onClick={() => show(node?.id ?? null)}>
              <strong>{node ? titleWithId(node, catalog) : t("Workflow", "工作流")}</strong>
              {worded(problem, node, catalog)}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
