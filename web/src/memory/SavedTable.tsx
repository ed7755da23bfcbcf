import { keepPreviousData } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Plus } from "lucide-react";
import { useState } from "react";
import { api, byName, type Schemas, useApi } from "@/api/client";
import { stringifyJson } from "@/api/json";
import type { Row } from "@/editor/run/cells";
import "@/editor/run/results.css";
import { count } from "@/format";
import { t } from "@/text";
import { Button, DeleteButton, EditButton, Field, FormDialog, IconButton, Loaded, textOf } from "@/ui";
import { asCell } from "./cells";

const PAGE = 50;
const asTyped = (cell: unknown) => (typeof cell === "string" ? cell : cell == null ? "" : stringifyJson(cell));

type RowProps = { name: string; table: Schemas["MemoryRows"]; row?: Row; onClose: () => void };

function RowDialog({ name, table, row, onClose }: RowProps) {
  function submit(fields: FormData) {
    const cells: Row = {};
    for (const [at, column] of table.columns.entries()) {
      const typed = textOf(fields, String(at)).replaceAll("\r\n", "\n");
      const like = row?.[column] ?? table.rows.find((each) => each[column] != null)?.[column];
      // Only what was changed is sent, since a run may have changed the rest meanwhile.
      if (row && table.key.includes(column)) cells[column] = row[column];
      else if (typed !== asTyped(row?.[column]).replaceAll("\r\n", "\n")) cells[column] = asCell(typed, like);
    }
    return api.PUT("/api/memory/table/{name}/row", { ...byName(name), body: { cells, is_new: !row } });
  }
  return (
    <FormDialog title={row ? t("Edit the row", "编辑行") : t("Add a row", "添加行")} submit={submit} onClose={onClose}>
      {[...table.columns.entries()].map(([at, column]) => {
        const [isKey, text] = [table.key.includes(column), asTyped(row?.[column])];
        const field = { name: String(at), defaultValue: text, required: isKey, readOnly: isKey && Boolean(row) };
        return (
          <Field key={column} label={column}>
            {/[\r\n]/.test(text) ? <textarea rows={3} {...field} /> : <input {...field} />}
          </Field>
        );
      })}
    </FormDialog>
  );
}

export function SavedTable({ name }: { name: string }) {
  const [query, setQuery] = useState({ offset: 0, limit: PAGE, search: "" });
  const [editing, setEditing] = useState<{ row?: Row }>();
  const options = { placeholderData: keepPreviousData };
  const page = useApi("get", "/api/memory/table/{name}", { params: { path: { name }, query } }, options);
  const turn = (by: number) => setQuery({ ...query, offset: query.offset + by * PAGE });
  const remove = (cells: Row) =>
    api.POST("/api/memory/table/{name}/row/delete", { ...byName(name), body: { cells, is_new: false } });
  return (
    <Loaded query={page}>
      {(table) => (
        <div className="stack">
          <div className="row">
            <input
              type="search"
              className="grow"
              aria-label={t("Search", "搜索")}
              placeholder={t("Search", "搜索")}
              onChange={({ target }) => setQuery({ ...query, offset: 0, search: target.value })}
            />
            <Button icon={Plus} onClick={() => setEditing({})}>
              {t("Add a row", "添加行")}
            </Button>
          </div>
          <div className="ed-grid">
            <div className="ed-grid-scroll" style={{ maxHeight: "65vh" }}>
              <table>
                <thead>
                  <tr>
                    <th aria-label={t("Actions", "操作")} />
                    {table.columns.map((column) => (
                      <th key={column} scope="col">
                        {column}
                        {table.key.includes(column) && <span className="muted">{t(" (key)", "（关键列）")}</span>}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {table.rows.map((row) => {
                    const key = table.key.map((column) => asTyped(row[column])).join(", ");
                    return (
                      <tr key={key}>
                        <td style={{ width: 0, minWidth: "6em" }}>
                          <EditButton name={key} onClick={() => setEditing({ row })} />
                          <DeleteButton name={key} remove={() => remove(row)} />
                        </td>
                        {table.columns.map((column) => (
                          <td key={column} style={{ verticalAlign: "middle" }}>
                            {asTyped(row[column])}
                          </td>
                        ))}
                      </tr>
                    );
                  })}
                </tbody>
              </table>
            </div>
            <div className="ed-grid-foot">
              <span className="grow">{t(`Rows: ${count(table.count)}`, `共 ${count(table.count)} 行`)}</span>
              <IconButton
                icon={ChevronLeft}
                label={t("Previous page", "上一页")}
                disabled={!query.offset}
                onClick={() => turn(-1)}
              />
              <IconButton
                icon={ChevronRight}
                label={t("Next page", "下一页")}
                disabled={query.offset + PAGE >= table.count}
                onClick={() => turn(1)}
              />
            </div>
          </div>
          {editing && <RowDialog name={name} table={table} row={editing.row} onClose={() => setEditing(undefined)} />}
        </div>
      )}
    </Loaded>
  );
}
