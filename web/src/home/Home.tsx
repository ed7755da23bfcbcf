import "./home.css";
import { CheckCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { type Schemas, useApi } from "@/api/client";
import HomePage from "@/chat/HomePage";
import { ago, dateOf, when } from "@/format";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Button, Empty, Page } from "@/ui";

const SHOWN = 3;
const LOOKED_AT = 50;
const WEEK_MS = 7 * 86_400_000;
const LIVE = { refetchInterval: 15_000 };

type Item = { to: string; title: string; about: string };

function Column({ title, to, items }: { title: string; to: string; items: Item[] }) {
  if (!items.length) return null;
  return (
    <section className="card stack tight" aria-label={title}>
      <h2>
        <Link to={to}>
          {title} · {items.length >= LOOKED_AT ? `${LOOKED_AT}+` : items.length}
        </Link>
      </h2>
      {items.slice(0, SHOWN).map((item, at) => (
        <div key={at} className="linked">
          <div className="clip">
            <Link to={item.to} className="covering">
              {item.title}
            </Link>
          </div>
          <div className="clip small muted">{item.about}</div>
        </div>
      ))}
    </section>
  );
}

function useRuns(status: Schemas["RunLine"]["status"], since?: string) {
  const { data } = useApi("get", "/api/runs", { params: { query: { status, since, limit: LOOKED_AT } } }, LIVE);
  return (data ?? []).filter(
    ({ rehearsal, trigger, undo }) => !rehearsal && trigger !== "evaluation" && !(undo && !undo.not_undone.length),
  );
}

const ofRun = (run: Schemas["RunLine"]): Item => ({
  to: `/runs/${run.run_id}`,
  title: run.workflow,
  about: `${ago(run.started_at)} · ${run.message}`,
});

/** What failed, what waits and what is due. `otherwise` is shown if there is nothing. */
function Overview({ builds, otherwise }: { builds: boolean; otherwise?: ReactNode }) {
  const [since] = useState(() => new Date(Date.now() - WEEK_MS).toJSON());
  const failed = [...useRuns("failed", since), ...useRuns("partial", since)].sort((a, b) =>
    b.run_id.localeCompare(a.run_id),
  );
  const waiting = [...useRuns("waiting_human"), ...useRuns("confirmation_required")];
  const inbox = useApi("get", "/api/inbox", { params: { query: { limit: LOOKED_AT } } }, LIVE).data?.questions;
  const schedules = useApi("get", "/api/schedules", {}, { ...LIVE, enabled: builds }).data ?? [];
  if (!inbox) return null;
  const others = waiting.filter(({ run_id }) => !inbox.some((question) => question.run_id === run_id));
  const due = [
    ...schedules
      .filter((each) => each.is_on && each.next_times.length)
      .map((each) => ({ to: "/settings/schedules", title: each.workflow, at: each.next_times[0] })),
    ...inbox.flatMap(({ run_id, message, expires_at }) =>
      expires_at ? { to: `/runs/${run_id}`, title: message, at: expires_at } : [],
    ),
  ].sort((a, b) => +dateOf(a.at) - +dateOf(b.at));
  if (![failed, inbox, others, due].some((list) => list.length)) return otherwise;
  return (
    <div className="overview">
      <Column
        title={t("Failed this week", "近七天失败")}
        to={`/runs?status=${failed[0]?.status}`}
        items={failed.map(ofRun)}
      />
      <Column
        title={t("Waiting for you", "等你处理")}
        to="/inbox"
        items={inbox.map((each) => ({
          to: `/runs/${each.run_id}`,
          title: each.message,
          about: `${ago(each.asked_at)} · ${each.workflow}`,
        }))}
      />
      <Column
        title={t("Waiting for others", "等他人处理")}
        to={`/runs?status=${others[0]?.status}`}
        items={others.map(ofRun)}
      />
      <Column
        title={t("Coming up", "即将到期")}
        to={builds ? "/settings/schedules" : "/inbox"}
        items={due.map((each) => ({ ...each, about: when(each.at) }))}
      />
    </div>
  );
}

export default function Home() {
  if (hasRole(useSession(), "builder")) {
    return (
      <>
        <div className="page above-home">
          <Overview builds />
        </div>
        <HomePage />
      </>
    );
  }
  const actions = (
    <>
      <Button to="/workflows">{t("Run a workflow", "运行工作流")}</Button>
      <Button kind="primary" to="/forms">
        {t("Fill in a form", "填写表单")}
      </Button>
    </>
  );
  return (
    <Page title={t("Home", "首页")} actions={actions}>
      <Overview
        builds={false}
        otherwise={<Empty icon={CheckCheck} title={t("Nothing needs you now", "目前没有需要你处理的事")} />}
      />
    </Page>
  );
}
