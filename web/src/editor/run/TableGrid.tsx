import { keepPreviousData } from "@tanstack/react-query";
import { ChartColumn, ChevronLeft, ChevronRight, Maximize2, Table2 } from "lucide-react";
import { use, useState } from "react";
import { useApi } from "@/api/client";
import { t } from "@/text";
import { Dialog, ErrorNotice, IconButton } from "@/ui";
import { cellText, numberFormats, type Row } from "./cells";
import { Exact } from "./exact";
import { QuickChart } from "./QuickChart";
import "./results.css";

/** A step of a run, and the keys that lead from it to a value: its output, unless `at` says otherwise. */
export interface Source {
  runId: string;
  path: string;
  at?: string[];
}

interface Props {
  columns: string[];
  rows: Row[];
  /** How many rows there are, if `rows` is only the first of them. */
  count?: number;
  source?: Source;
  isEnlarged?: boolean;
}

export function TableGrid(props: Props) {
  const { columns, source, isEnlarged } = props;
  const [wanted, setPage] = useState(0);
  const [showsChart, setShowsChart] = useState(false);
  const [enlarges, setEnlarges] = useState(false);
  const count = props.count ?? props.rows.length;
  const limit = isEnlarged ? 100 : 20;
  const pages = Math.max(1, Math.ceil((source ? count : props.rows.length) / limit));
  const page = Math.min(wanted, pages - 1);
  const offset = page * limit;
  const isAtHand = !source || Math.min(offset + limit, count) <= props.rows.length;
  const query = { path: source?.path ?? "", at: source?.at ?? ["output"], offset, limit };
  const fetched = useApi(
    "get",
    "/api/runs/{run_id}/table",
    { params: { path: { run_id: source?.runId ?? "" }, query } },
    { enabled: !isAtHand, placeholderData: keepPreviousData },
  );
  const rows = (isAtHand ? undefined : fetched.data?.rows) ?? props.rows.slice(offset, offset + limit);
  const formats = numberFormats(columns, rows);
  const isExact = use(Exact);
  const numeric = [...formats.keys()];
  const [first, last, all] = [offset + 1, offset + rows.length, count].map((number) => number.toLocaleString());

  return (
    <div className="ed-grid" aria-busy={fetched.isFetching}>
      {showsChart && numeric.length ? (
        <QuickChart columns={columns} formats={formats} rows={rows} />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <div className="ed-grid-scroll" tabIndex={0} key={page}>
          <table>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column} scope="col" data-numeric={numeric.includes(column)}>
                    {column}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {[...rows.entries()].map(([number, row]) => (
                <tr key={number}>
                  {columns.map((column) => (
                    <td
                      key={column}
                      data-numeric={numeric.includes(column)}
                      title={numeric.includes(column) ? cellText(row[column]) : undefined}
                    >
                      {((!isExact && formats.get(column)) || cellText)(row[column])}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {fetched.error && !isAtHand && <ErrorNotice error={fetched.error} />}
      <div className="ed-grid-foot">
        <span className="grow">
          {rows.length < count
            ? t(`Rows ${first}–${last} of ${all}`, `第 ${first}–${last} 行，共 ${all} 行`)
            : t(count === 1 ? "1 row" : `${all} rows`, `共 ${all} 行`)}
        </span>
        {pages > 1 && (
          <>
            <IconButton
              icon={ChevronLeft}
              label={t("Previous page", "上一页")}
              disabled={page === 0}
              onClick={() => setPage(page - 1)}
            />
            <IconButton
              icon={ChevronRight}
              label={t("Next page", "下一页")}
              disabled={page === pages - 1}
              onClick={() => setPage(page + 1)}
            />
          </>
        )}
        {numeric.length > 0 && (
          <IconButton
            icon={showsChart ? Table2 : ChartColumn}
            label={showsChart ? t("Show the table", "显示表格") : t("Show a chart", "显示图表")}
            onClick={() => setShowsChart(!showsChart)}
          />
        )}
        {!isEnlarged && (
          <IconButton icon={Maximize2} label={t("Enlarge", "放大查看")} onClick={() => setEnlarges(true)} />
        )}
      </div>
      {enlarges && (
        <Dialog title={t("Table", "表格")} wide onClose={() => setEnlarges(false)}>
          <TableGrid {...props} isEnlarged />
        </Dialog>
      )}
    </div>
  );
}
