import { useInfiniteQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, must, type Schemas } from "@/api/client";
import { QuestionCard } from "@/runs/QuestionCard";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Button, Empty, Loaded, Page } from "@/ui";
import { DecideDialog } from "./DecideDialog";

type Question = Schemas["InboxQuestion"];

// One that warns of a repeat has to be read by itself.
const isRoutine = ({ kind, details }: Question) => kind === "approval" && !(details as { repeats?: object }).repeats;

export default function InboxPage() {
  const inbox = useInfiniteQuery({
    queryKey: ["inbox"],
    queryFn: ({ pageParam }) => must(api.GET("/api/inbox", { params: { query: { after: pageParam, limit: 25 } } })),
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.questions),
    refetchInterval: 4000,
  });
  const [ticked, setTicked] = useState<string[]>([]);
  // The list as it was when the button was pressed, since more may arrive meanwhile.
  const [deciding, setDeciding] = useState<{ choice: "approve" | "reject"; questions: Question[] }>();
  const routine = inbox.data?.filter(isRoutine) ?? [];
  const chosen = routine.filter(({ id }) => ticked.includes(id));
  const chooser = ({ id, message }: Question) => (
    <input
      type="checkbox"
      aria-label={t(`Select: ${message}`, `选择：${message}`)}
      checked={ticked.includes(id)}
      onChange={({ target }) => setTicked(target.checked ? [...ticked, id] : ticked.filter((other) => other !== id))}
    />
  );
  const bar = routine.length > 1 && (
    <div className="row inbox-bar">
      <label className="row grow">
        <input
          type="checkbox"
          checked={chosen.length === routine.length}
          onChange={({ target }) => setTicked(target.checked ? routine.map(({ id }) => id) : [])}
        />
        {t("Select all", "全选")}
      </label>
      <Button small disabled={!chosen.length} onClick={() => setDeciding({ choice: "approve", questions: chosen })}>
        {t("Approve selected", "批准所选")}
      </Button>
      <Button small disabled={!chosen.length} onClick={() => setDeciding({ choice: "reject", questions: chosen })}>
        {t("Reject selected", "拒绝所选")}
      </Button>
    </div>
  );
  return (
    <Page
      title={t("Inbox", "待办")}
      description={t("Approvals and questions for you, oldest first.", "所有等你处理的事项，最早的排在最前。")}
    >
      <Loaded query={inbox}>
        {(questions) =>
          questions.length ? (
            <div className="stack inbox">
              {bar}
              {questions.map((question) => (
                <QuestionCard
                  key={question.id}
                  question={question}
                  chooser={bar && isRoutine(question) && chooser(question)}
                >
                  <Link to={`/runs/${question.run_id}`}>{question.workflow}</Link>
                  {question.requester && ` · ${personName(question.requester)}`}
                  {question.in_place_of &&
                    t(
                      ` · You act for ${personName(question.in_place_of)}`,
                      ` · 代 ${personName(question.in_place_of)} 处理`,
                    )}
                </QuestionCard>
              ))}
              {inbox.hasNextPage && (
                <Button busy={inbox.isFetchingNextPage} onClick={() => inbox.fetchNextPage()}>
                  {t("Show more", "显示更多")}
                </Button>
              )}
            </div>
          ) : (
            <Empty icon={CheckCheck} title={t("Nothing is waiting for you", "没有待办事项")}>
              {t(
                "When a run needs your approval, answer or confirmation, it appears here.",
                "当运行需要你审批、回答或确认时，会显示在这里。",
              )}
            </Empty>
          )
        }
      </Loaded>
      {deciding && <DecideDialog {...deciding} onDone={() => setTicked([])} onClose={() => setDeciding(undefined)} />}
    </Page>
  );
}
