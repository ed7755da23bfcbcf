import "./chat.css";
import { SquarePen } from "lucide-react";
import { useEffect, useRef } from "react";
import { useParams } from "react-router";
import { type ApiError, api, must, useAct } from "@/api/client";

import { Missing } from "@/shell/Missing";
import { t } from "@/text";
import { Button, ErrorNotice, IconButton, Loaded, Spinner, useTitle } from "@/ui";
import { Composer } from "./Composer";
import { DraftPane } from "./DraftPane";
import { Message } from "./Message";
import { NoModel, useReachesModel } from "./NoModel";
import { type Acting, about, saying, useConversation, useTakeTurn } from "./turns";

const NEAR_THE_END_PX = 80;

/** Keeps the end of the thread in view as it grows, unless the person has scrolled up to read. */
function useFollowingScroll(messages: number) {
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild || !messages) return;
    let height = 0;
    const watcher = new ResizeObserver(() => {
      if (height - box.scrollTop - box.clientHeight < NEAR_THE_END_PX) box.scrollTop = box.scrollHeight;
      height = box.scrollHeight;
    });
    watcher.observe(box.firstElementChild);
    return () => watcher.disconnect();
  }, [messages]);
  return scroller;
}

export default function ConversationPage() {
  const { id = "" } = useParams();
  const { query, isBusy, failed } = useConversation(id);
  const hasModel = useReachesModel();
  const takeTurn = useTakeTurn();

  const conversation = query.data;
  const scroller = useFollowingScroll(conversation?.messages.length ?? 0);
  const acting: Acting = { id, isBusy, act: (call) => takeTurn({ id, call }) };
  const stop = useAct(() => must(api.POST("/api/conversations/{id}/stop", about(id))));
  const keepInHouse = (local_only: boolean) =>
    acting.act(() => api.PUT("/api/conversations/{id}/in-house", { ...about(id), body: { local_only } }));
  const last = conversation?.messages.at(-1);
  // A card has buttons of its own for the same replies.
  const hasButtons = last && (last.plan || last.patch || last.shows_offer);
  const remember = conversation?.new_term ? [t("Remember it", "记住它")] : [];
  const suggestions = !last || isBusy ? [] : hasButtons ? remember : last.suggestions;
  useTitle(conversation?.title);
  if ((query.error as ApiError | null)?.status === 404)
    return <Missing title={t("There is no such conversation", "找不到这段对话")} />;
  return (
    <div className="conversation">
      <section className="chat" aria-label={t("Conversation", "对话")}>
        <header className="spread">
          <h1 className="clip">
            {conversation?.messages.find(({ role }) => role === "person")?.text ??
              (conversation?.title || conversation?.draft?.workflow)}
          </h1>
          <IconButton icon={SquarePen} label={t("New conversation", "新对话")} to="/" />
        </header>
        <div className="thread" ref={scroller}>
          <div className="stack" role="log">
            <Loaded query={query}>
              {(conversation) =>
                conversation.messages.map((_, index) => (
                  <Message key={index} conversation={conversation} index={index} acting={acting} />
                ))
              }
            </Loaded>
            {isBusy && (
              <p className="row muted" role="status">
                <Spinner size={16} />
                {conversation?.activity ?? t("Working on it…", "正在处理…")}
              </p>
            )}
            {failed && (
              <div className="stack tight">
                {failed.turn.said && <p className="lines muted">{failed.turn.said}</p>}
                <ErrorNotice error={failed.error} />
                {failed.turn.said && (
                  <div className="row">
                    <Button small onClick={() => takeTurn(failed.turn)}>
                      {t("Send it again", "重新发送")}
                    </Button>
                  </div>
                )}
              </div>
            )}
            {suggestions.length > 0 && (
              <div className="row starters">
                {suggestions.map((words) => (
                  <Button key={words} small onClick={() => takeTurn(saying(id, words))}>
                    {words}
                  </Button>
                ))}
              </div>
            )}
          </div>
        </div>
        <footer className="stack tight">
          {!hasModel && <NoModel />}
          <Composer
            placeholder={t("Answer, ask for a change, or give a new job", "回答问题、提出修改，或交代新的任务")}
            isBusy={isBusy}
            inHouse={{ isOn: conversation?.local_only ?? false, set: keepInHouse }}
            onStop={() => stop.mutate()}
            onSend={(text, files) => takeTurn(saying(id, text, files))}
          />
        </footer>
      </section>
      {conversation && <DraftPane conversation={conversation} acting={acting} />}
    </div>
  );
}
