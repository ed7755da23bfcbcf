import "./review.css";
import { Plus, Trash2 } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { api, must, type Schemas, useAct } from "@/api/client";
import { cellText } from "@/editor/run/cells";
import { ValueView } from "@/editor/run/ValueView";
import { useSession } from "@/shell/session";
import { locale, t } from "@/text";
import { Badge, Button, ErrorNotice, Field, IconButton, Notice } from "@/ui";
import { Attachment, Attachments } from "./Attachments";

type Mark = { row: number | null; doubt: string | null; found: string | null; quote: string | null };
type Described = { name: string; label: string; type: string; options: unknown[]; is_doubtful: boolean; marks: Mark[] };
type Cells = Record<string, unknown>;
type Table = Described & { columns: Described[]; rows: Cells[] };
type Sheet = { document: object | null; fields: (Described & { value: unknown })[]; tables: Table[] };
/** `row` is its number as it was shown, or null for a new one. `cells` holds only what was typed. */
type Row = { row: number | null; cells: Record<string, string> };
type Edits = Record<string, string | Row[]>;

const DOUBTFUL = t("Doubtful", "存疑");
const textOf = (value: unknown) =>
  value === null || value === undefined ? "" : typeof value === "boolean" ? String(value) : cellText(value);

function doubtOf({ marks, is_doubtful }: Described, row: number | null) {
  return marks.find((mark) => mark.row === row && mark.doubt)?.doubt ?? (is_doubtful ? DOUBTFUL : undefined);
}

type CellProps = Pick<ComponentProps<"input">, "id" | "aria-label" | "aria-invalid" | "title"> & {
  field: Described;
  value: unknown;
  typed: string | undefined;
  isDoubtful: boolean;
  onType: (text: string) => void;
};

function Cell({ field: { type, options }, value, typed, isDoubtful, onType, ...rest }: CellProps) {
  if (type === "fixed") return <ValueView value={value} />;
  const before = textOf(value);
  const shared = {
    ...rest,
    value: typed ?? before,
    "data-state": typed !== undefined && typed !== before ? "changed" : isDoubtful ? "doubtful" : undefined,
    onChange: (event: { target: { value: string } }) => onType(event.target.value),
  };
  if (type === "textarea") return <textarea rows={3} {...shared} />;
  if (type !== "select" && type !== "boolean") {
    return <input type={type === "date" ? "date" : "text"} data-type={type} {...shared} />;
  }
  const words: Record<string, string> = type === "boolean" ? { true: t("Yes", "是"), false: t("No", "否") } : {};
  return (
    <select {...shared}>
      {[...new Set(["", before, ...Object.keys(words), ...options.map(textOf)])].map((option) => (
        <option key={option} value={option}>
          {words[option] ?? option}
        </option>
      ))}
    </select>
  );
}

type GridProps = { table: Table; rows: Row[]; faults: Set<string | null>; onChange: (rows: Row[]) => void };

function Grid({ table, rows, faults, onChange }: GridProps) {
  const before = (row: Row, name: string) => (row.row ? table.rows[row.row - 1][name] : null);
  const total = (name: string) =>
    rows.reduce((sum, row) => sum + Number((row.cells[name] ?? textOf(before(row, name))).replaceAll(",", "")), 0);
  const doubts = table.columns.flatMap(({ label, marks }) =>
    marks
      .filter(({ doubt }) => doubt)
      .map(({ row, doubt }) => `${row ? t(`Row ${row}, `, `第 ${row} 行，`) : ""}${label}${t(": ", "：")}${doubt}`),
  );
  return (
    <section className="stack tight" aria-label={table.label}>
      {table.label !== "table" && <h3>{table.label}</h3>}
      {doubts.length > 0 && (
        <Notice tone="warn">
          <p className="lines small">{doubts.join("\n")}</p>
        </Notice>
      )}
      <div className="review-grid">
        <table>
          <thead>
            <tr>
              <td />
              {table.columns.map(({ name, label }) => (
                <th key={name}>{label}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at}>
                <td className="small muted">{row.row ?? "+"}</td>
                {table.columns.map((column) => (
                  <td key={column.name}>
                    <Cell
                      field={column}
                      aria-label={t(`${column.label}, row ${at + 1}`, `${column.label}，第 ${at + 1} 行`)}
                      aria-invalid={faults.has(`${table.name}/${at + 1}/${column.name}`)}
                      value={before(row, column.name)}
                      typed={row.cells[column.name]}
                      isDoubtful={Boolean(row.row && doubtOf(column, row.row))}
                      onType={(text) =>
                        onChange(rows.with(at, { ...row, cells: { ...row.cells, [column.name]: text } }))
                      }
                    />
                  </td>
                ))}
                <td>
                  <IconButton
                    small
                    icon={Trash2}
                    label={t(`Remove row ${at + 1}`, `删除第 ${at + 1} 行`)}
                    onClick={() => onChange(rows.toSpliced(at, 1))}
                  />
                </td>
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <td />
              {table.columns.map(({ name, type }) => (
                <td key={name} className="small muted">
                  {type === "number" &&
                    Number.isFinite(total(name)) &&
                    `Σ ${total(name).toLocaleString(locale, { maximumFractionDigits: 6 })}`}
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </div>
      <div>
        <Button small icon={Plus} onClick={() => onChange([...rows, { row: null, cells: {} }])}>
          {t("Add a row", "添加一行")}
        </Button>
      </div>
    </section>
  );
}

/** Values to check and correct, beside the document that they came from. */
export function Review({ question }: { question: Schemas["OpenQuestion"] }) {
  const sheet = question.details as Sheet;
  // Corrections outlast a reload, or a look at another page.
  const place = `sayso-review ${useSession().name} ${question.id}`;
  const [edits, setEdits] = useState<Edits>(() => JSON.parse(sessionStorage.getItem(place) ?? "{}"));
  useEffect(() => sessionStorage.setItem(place, JSON.stringify(edits)), [place, edits]);
  const [note, setNote] = useState("");
  const answer = useAct(
    (choice: string) => {
      const body = { choice, question: question.id, note: note || null, values: edits };
      return must(api.POST("/api/runs/{run_id}/answer", { params: { path: { run_id: question.run_id } }, body }));
    },
    {
      quiet: true,
      done: t("Your answer is recorded", "已记录你的答复"),
      onSuccess: () => sessionStorage.removeItem(place),
    },
  );
  const faults = new Set(answer.error?.problems.map(({ prop }) => prop));
  const isSent = answer.isPending || answer.isSuccess;
  return (
    <div className="review">
      <div className="review-pair">
        {sheet.document && <Attachment question={question} index={0} />}
        <div className="stack">
          {sheet.fields.map((field) => {
            const [doubt, source, typed] = [
              doubtOf(field, null),
              field.marks[0],
              edits[field.name] as string | undefined,
            ];
            const was =
              typed !== undefined && typed !== textOf(field.value) && (textOf(field.value) || t("empty", "空"));
            const quoted = source?.quote && [source.found, `“${source.quote}”`].filter(Boolean).join(" · ");
            return (
              <Field
                key={field.name}
                label={
                  <>
                    {field.label} {doubt && <Badge tone="warn">{DOUBTFUL}</Badge>}
                  </>
                }
                hint={was ? t(`Was: ${was}`, `原值：${was}`) : doubt !== DOUBTFUL && (doubt || quoted)}
                error={answer.error?.problems.find(({ prop }) => prop === field.name)?.message}
              >
                <Cell
                  {...{ field, typed }}
                  value={field.value}
                  isDoubtful={Boolean(doubt)}
                  onType={(text) => setEdits({ ...edits, [field.name]: text })}
                />
              </Field>
            );
          })}
          {sheet.tables.map((table) => (
            <Grid
              key={table.name}
              {...{ table, faults }}
              rows={(edits[table.name] as Row[] | undefined) ?? table.rows.map((_, at) => ({ row: at + 1, cells: {} }))}
              onChange={(rows) => setEdits({ ...edits, [table.name]: rows })}
            />
          ))}
          <Attachments question={question} from={sheet.document ? 1 : 0} />
          <Field label={t("Note (optional)", "意见（可选）")}>
            <input value={note} onChange={({ target }) => setNote(target.value)} />
          </Field>
          <ErrorNotice error={answer.error} />
          <div className="row question-choices">
            <Button kind="primary" disabled={isSent} onClick={() => answer.mutate("confirm")}>
              {t("These values are right", "核对无误")}
            </Button>
            <Button disabled={isSent} onClick={() => answer.mutate("reject")}>
              {t("Reject", "拒绝")}
            </Button>
          </div>
        </div>
      </div>
    </div>
  );
}
