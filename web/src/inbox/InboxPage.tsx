import { useInfiniteQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { Link } from "react-router";
import { api, must } from "@/api/client";
import { QuestionCard } from "@/runs/QuestionCard";
import { t } from "@/text";
import { Button, Empty, Loaded, Page } from "@/ui";

export default function InboxPage() {
  const inbox = useInfiniteQuery({
    queryKey: ["inbox"],
    queryFn: ({ pageParam }) => must(api.GET("/api/inbox", { params: { query: { after: pageParam, limit: 25 } } })),
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.questions),
    refetchInterval: 4000,
  });
  return (
    <Page
      title={t("Inbox", "待办")}
      description={t("Approvals and questions for you, oldest first.", "所有等你处理的事项，最早的排在最前。")}
    >
      <Loaded query={inbox}>
        {(questions) =>
          questions.length ? (
            <div className="stack inbox">
              {questions.map((question) => (
                <QuestionCard key={question.id} question={question}>
                  <Link to={`/runs/${question.run_id}`}>{question.workflow}</Link>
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
    </Page>
  );
}
