import { FileText } from "lucide-react";
import { use, useState } from "react";
import { bytes } from "@/format";
import { t } from "@/text";
import { Button } from "@/ui";
import { isObject } from "../core/json";
import { cellText, type Row, shownText } from "./cells";
import { Exact } from "./exact";
import { type Source, TableGrid } from "./TableGrid";
import "./results.css";

const AT_FIRST = 30;
const MOST_COLUMNS = 200;

const isRows = (value: unknown): value is Row[] => Array.isArray(value) && value.every(isObject);
const isTable = (value: unknown): value is { rows: Row[]; columns: string[]; count: number } =>
  isObject(value) &&
  isRows(value.rows) &&
  Array.isArray(value.columns) &&
  value.columns.every((column) => typeof column === "string") &&
  typeof value.count === "number" &&
  Object.keys(value).every((key) => ["rows", "columns", "count", "truncated"].includes(key));

/** Any value of a run, as a person reads it. With `source`, long tables fetch their further pages. */
export function ValueView({ value, source }: { value: unknown; source?: Source }) {
  const [shown, setShown] = useState(AT_FIRST);
  const written = use(Exact) ? cellText : shownText;
  if (isTable(value))
    return <TableGrid columns={value.columns} rows={value.rows} count={value.count} source={source} />;
  if (isObject(value) && Object.keys(value).join() === "name,size" && typeof value.size === "number") {
    return (
      <span className="ed-file">
        <FileText size={15} aria-hidden /> {cellText(value.name)} <small className="muted">{bytes(value.size)}</small>
      </span>
    );
  }
  if (isRows(value) && value.length && !value.some((row) => isTable(row) || Object.values(row).some(isTable))) {
    const columns = [...new Set(value.flatMap(Object.keys))];
    if (columns.length && columns.length <= MOST_COLUMNS) return <TableGrid columns={columns} rows={value} />;
  }
  const entries = isObject(value) || Array.isArray(value) ? Object.entries(value) : null;
  if (entries?.length === 0 || value === null || value === undefined || value === "") {
    return <span className="muted">{t("Nothing", "空")}</span>;
  }
  if (!entries) {
    return (
      <div className="ed-text" title={typeof value === "number" ? cellText(value) : undefined}>
        {written(value)}
      </div>
    );
  }
  const rest = (entries.length - shown).toLocaleString();
  return (
    <>
      <dl className="ed-fields">
        {entries.slice(0, shown).map(([key, inner]) => (
          <div key={key} data-nested={typeof inner === "object" && Object.keys(inner ?? {}).length > 0}>
            <dt>{Array.isArray(value) ? Number(key) + 1 : key}</dt>
            <dd>
              <ValueView value={inner} source={source && { ...source, at: [...(source.at ?? ["output"]), key] }} />
            </dd>
          </div>
        ))}
      </dl>
      {entries.length > shown && (
        <Button kind="quiet" small onClick={() => setShown(shown * 4)}>
          {t(`Show more (${rest} left)`, `显示更多（还有 ${rest} 项）`)}
        </Button>
      )}
    </>
  );
}
