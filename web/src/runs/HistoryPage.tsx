import "./runs.css";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { api, must, type Schemas, useApi } from "@/api/client";
import { ago, duration, secondsBetween, when } from "@/format";
import { t } from "@/text";
import { Badge, Button, Card, Empty, Loaded, Page } from "@/ui";
import { RunBadges, STATUSES } from "./StatusBadge";
import { originWords, TRIGGERS } from "./words";

const PAGE_SIZE = 50;

export default function HistoryPage() {
  const [search, setSearch] = useSearchParams();
  const filters = Object.fromEntries(search);
  const saved = useApi("get", "/api/workflows").data?.map(({ name }) => name) ?? [];
  const runs = useInfiniteQuery({
    queryKey: ["history", filters],
    queryFn: ({ pageParam: before }) =>
      must(api.GET("/api/runs", { params: { query: { ...filters, before, limit: PAGE_SIZE } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.run_id,
    select: ({ pages }) => pages.flat(),
    placeholderData: keepPreviousData,
    refetchInterval: 4000,
  });
  const filter = (name: string, label: string, any: string, options: string[][]) => (
    <select
      aria-label={label}
      value={filters[name] ?? ""}
      onChange={({ target }) =>
        setSearch(Object.entries({ ...filters, [name]: target.value }).filter(([, value]) => value))
      }
    >
      <option value="">{any}</option>
      {options.map(([value, words = value]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
  const workflows = [...new Set([...saved, ...search.getAll("workflow")])].map((name) => [name]);
  const statuses = Object.entries(STATUSES).map(([status, [label]]) => [status, label]);
  return (
    <Page
      title={t("Runs", "运行记录")}
      description={t("Every run, with its result and its steps.", "每次运行的结果和各个步骤。")}
    >
      <div className="stack">
        <div className="row run-filters">
          {filter("workflow", t("Workflow", "工作流"), t("All workflows", "全部工作流"), workflows)}
          {filter("status", t("Status", "状态"), t("All statuses", "全部状态"), statuses)}
          {filter("trigger", t("Trigger", "启动方式"), t("All triggers", "全部启动方式"), Object.entries(TRIGGERS))}
        </div>
        <Loaded query={runs}>
          {(lines) =>
            lines.length ? (
              <RunTable lines={lines} />
            ) : (
              <Empty
                icon={History}
                title={search.size ? t("No run matches", "没有符合条件的运行") : t("No runs yet", "还没有运行记录")}
              >
                {!search.size &&
                  t(
                    "Run a workflow or an example, and it appears here with every step.",
                    "运行工作流或示例后，每一步的记录都会显示在这里。",
                  )}
              </Empty>
            )
          }
        </Loaded>
        {runs.hasNextPage && (
          <Button busy={runs.isFetchingNextPage} onClick={() => runs.fetchNextPage()}>
            {t("Show older runs", "显示更早的记录")}
          </Button>
        )}
      </div>
    </Page>
  );
}

const RunTable = ({ lines }: { lines: Schemas["RunLine"][] }) => (
  <Card>
    <table className="table run-table">
      <thead>
        <tr>
          <th>{t("Workflow", "工作流")}</th>
          <th>{t("Status", "状态")}</th>
          <th>{t("Started", "开始时间")}</th>
          <th>{t("Duration", "耗时")}</th>
          <th>{t("Trigger", "启动方式")}</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((run) => (
          <tr key={run.run_id} className="linked">
            <td>
              <div className="clip">
                <Link to={`/runs/${run.run_id}`} className="covering">
                  {run.workflow}
                </Link>{" "}
                {run.rehearsal && <Badge>{t("Rehearsal", "演练")}</Badge>}
              </div>
              <div className="clip small muted">{run.message}</div>
            </td>
            <td>
              <span className="run-badges">
                <RunBadges run={run} />
              </span>
            </td>
            <td title={when(run.started_at)}>{ago(run.started_at)}</td>
            <td>{run.ended_at && duration(secondsBetween(run.started_at, run.ended_at))}</td>
            <td>{originWords(run)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);
