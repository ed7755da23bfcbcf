import "./runs.css";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, must, type Schemas, useApi } from "@/api/client";
import { useSettled } from "@/editor/requests";
import { ago, duration, secondsBetween, when } from "@/format";
import { useColleagues } from "@/team/ProfileFields";
import { t } from "@/text";
import { Badge, Button, Card, Empty, Loaded, Page } from "@/ui";
import { RunBadges, STATUSES } from "./StatusBadge";
import { originWords, personName, TRIGGERS } from "./words";

const PAGE_SIZE = 50;

/** The address holds days of this browser's calendar, and one choice for both a status and a decision. */
function queryOf({ from, to, status, ...rest }: Record<string, string>) {
  const moment = (day: string | undefined, time: string) => (day && new Date(`${day}T${time}`).toJSON()) || undefined;
  const outcome = { [["approve", "reject"].includes(status) ? "decision" : "status"]: status };
  return { ...rest, ...outcome, since: moment(from, "00:00"), until: moment(to, "24:00") };
}

export default function HistoryPage() {
  const [search, setSearch] = useSearchParams();
  const filters = Object.fromEntries(search);
  const set = (name: string, value: string) =>
    setSearch(
      Object.entries({ ...filters, [name]: value }).filter(([, each]) => each),
      { replace: true },
    );
  const [typed, setTyped] = useState(filters.text ?? "");
  const settled = useSettled(typed);
  const follow = useEffectEvent((text: string) => text !== (filters.text ?? "") && set("text", text));
  useEffect(() => void follow(settled), [settled]);
  useEffect(() => setTyped(filters.text ?? ""), [filters.text]);
  const people = [["owner", personName("owner")], ...useColleagues().map(({ id }) => [id, personName(id)])];
  const saved = useApi("get", "/api/workflows").data?.map(({ name }) => name) ?? [];
  const runs = useInfiniteQuery({
    queryKey: ["history", filters],
    queryFn: ({ pageParam: before }) =>
      must(api.GET("/api/runs", { params: { query: { ...queryOf(filters), before, limit: PAGE_SIZE } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.run_id,
    select: ({ pages }) => pages.flat(),
    placeholderData: keepPreviousData,
    refetchInterval: 4000,
  });
  const filter = (name: string, label: string, any: string, options: string[][]) => (
    <select aria-label={label} value={filters[name] ?? ""} onChange={({ target }) => set(name, target.value)}>
      <option value="">{any}</option>
      {options.map(([value, words = value]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
  const workflows = [...new Set([...saved, ...search.getAll("workflow")])].map((name) => [name]);
  const statuses = [
    ...Object.entries(STATUSES).map(([status, [label]]) => [status, label]),
    ["approve", t("Approved", "已批准")],
    ["reject", t("Rejected", "已拒绝")],
  ];
  const day = (name: string, label: string) => (
    <label className="row small muted">
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={filters[name] ?? ""}
        onChange={({ target }) => set(name, target.value)}
      />
    </label>
  );
  return (
    <Page
      title={t("Runs", "运行记录")}
      description={t("Every run, with its result and its steps.", "每次运行的结果和各个步骤。")}
    >
      <div className="stack">
        <input
          type="search"
          maxLength={200}
          aria-label={t("Search runs", "搜索运行记录")}
          placeholder={t("An order number, a name, an amount, a file…", "单号、名称、金额、文件名…")}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <div className="row run-filters">
          {filter("workflow", t("Workflow", "工作流"), t("All workflows", "全部工作流"), workflows)}
          {filter("status", t("Status", "状态"), t("All statuses", "全部状态"), statuses)}
          {filter("trigger", t("Trigger", "启动方式"), t("All triggers", "全部启动方式"), Object.entries(TRIGGERS))}
          {people.length > 1 && filter("person", t("Person", "人员"), t("Everyone", "所有人"), people)}
          {day("from", t("From", "从"))}
          {day("to", t("To", "到"))}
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
              <div className="clip small muted">{[run.about, run.message].filter(Boolean).join(" · ")}</div>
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
