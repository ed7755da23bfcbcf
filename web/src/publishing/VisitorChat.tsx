import { ArrowUp, Download, Paperclip, SquarePen, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useParams } from "react-router";
import { type ApiError, api, must, queries, type Schemas, useAct, useApi } from "@/api/client";
import { follow } from "@/api/events";
import { t } from "@/text";
import { Button, ErrorNotice, FilePicker, IconButton, isSendKey, Loaded, Markdown, randomId, Spinner } from "@/ui";
import { DeadLink, publishedPath } from "./parts";
import "./visitor.css";

type Turn = Schemas["VisitorTurn"];

const CHAT = "/published/{name}/chat/{token}/{visitor}";
const LOOK_FOR_STAFF_EVERY_MS = 4000;

function visitorId() {
  try {
    localStorage.sayso_visitor ??= randomId();
    return localStorage.sayso_visitor as string;
  } catch {
    // A browser may deny storage to an embedded page. The history then lasts as long as the page.
    return randomId();
  }
}

const encoded = (file: File) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).replace(/^.*,/, "") });
    reader.readAsDataURL(file);
  });

export default function VisitorChat() {
  const { name = "", token = "" } = useParams();
  const [visitor] = useState(visitorId);
  const params = { path: { name, token, visitor } };
  const query = useApi(
    "get",
    CHAT,
    { params },
    {
      refetchInterval: ({ state }) =>
        state.data?.turns.some(({ status }) => status === "waiting") && LOOK_FOR_STAFF_EVERY_MS,
    },
  );
  const [draft, setDraft] = useState({ text: "", id: randomId(), file: undefined as File | undefined });
  const send = useAct(
    async (text: string) => {
      await must(
        api.POST(CHAT, { params, body: { text, id: draft.id, file: draft.file && (await encoded(draft.file)) } }),
      );
      await query.refetch();
    },
    { quiet: true, onSuccess: () => setDraft({ text: "", id: randomId(), file: undefined }) },
  );
  const clear = useAct(() => api.DELETE(CHAT, { params }));
  const isBusy = send.isPending || query.data?.turns.at(-1)?.status === "running";
  const submit = (text: string) => text.trim() && !isBusy && send.mutate(text);
  useEffect(() => {
    if (query.data) document.title = query.data.title;
  }, [query.data]);
  if ((query.error as ApiError | null)?.status === 404) return <DeadLink />;
  return (
    <main className="visitor-chat">
      <Loaded query={query}>
        {({ title, greeting, takes_file, turns }) => (
          <>
            <header className="spread">
              <h1 className="clip">{title}</h1>
              <IconButton
                icon={SquarePen}
                label={t("New chat", "新对话")}
                disabled={turns.length === 0}
                onClick={() => clear.mutate()}
              />
            </header>
            <div className="visitor-scroll">
              <div className="stack" role="log">
                {greeting && (
                  <div className="visitor-line">
                    <Markdown text={greeting} />
                  </div>
                )}
                {turns.map((turn) => (
                  <TurnView
                    key={turn.id}
                    turn={turn}
                    url={`${publishedPath(name)}/chat/${token}/${visitor}/${turn.id}`}
                    onChoose={submit}
                  />
                ))}
              </div>
            </div>
            <form
              className="stack tight"
              onSubmit={(event) => {
                event.preventDefault();
                submit(draft.text);
              }}
            >
              <ErrorNotice error={send.error} />
              {draft.file && (
                <div className="row">
                  <Button
                    small
                    icon={X}
                    title={t("Remove", "移除")}
                    onClick={() => setDraft({ ...draft, file: undefined })}
                  >
                    {draft.file.name}
                  </Button>
                </div>
              )}
              <div className="visitor-box">
                {takes_file && (
                  <FilePicker
                    kind="quiet"
                    className="square"
                    icon={Paperclip}
                    label=""
                    aria-label={t("Attach a file", "添加文件")}
                    onFiles={([file]) => setDraft({ ...draft, file, id: randomId() })}
                  />
                )}
                <textarea
                  rows={1}
                  aria-label={t("Message", "消息")}
                  placeholder={t("Write a message", "输入消息")}
                  readOnly={send.isPending}
                  value={draft.text}
                  onChange={(event) => setDraft({ ...draft, text: event.target.value, id: randomId() })}
                  onKeyDown={(event) => {
                    if (!isSendKey(event)) return;
                    event.preventDefault();
                    submit(draft.text);
                  }}
                />
                <IconButton
                  type="submit"
                  kind="primary"
                  icon={ArrowUp}
                  label={t("Send", "发送")}
                  disabled={isBusy || !draft.text.trim()}
                />
              </div>
            </form>
          </>
        )}
      </Loaded>
    </main>
  );
}

function TurnView({ turn: fetched, url, onChoose }: { turn: Turn; url: string; onChoose: (choice: string) => void }) {
  const [streamed, setStreamed] = useState<Turn | null>(null);
  const isRunning = fetched.status === "running";
  useEffect(() => {
    if (!isRunning) return setStreamed(null);
    return follow(`${url}/events`, { turn: setStreamed, end: () => queries.invalidateQueries() });
  }, [isRunning, url]);
  const { lines, status, choices = [], files = [] } = (isRunning && streamed) || fetched;
  return (
    <>
      {lines.map(({ by, text }, index) => (
        <div
          key={index}
          className="visitor-line"
          data-by={by}
          data-status={index === lines.length - 1 ? status : undefined}
        >
          {by === "visitor" ? <p className="lines">{text}</p> : <Markdown text={text} />}
        </div>
      ))}
      {status === "running" && <Spinner />}
      {choices.length + files.length > 0 && (
        <div className="row">
          {choices.map((choice) => (
            <Button key={choice} small onClick={() => onChoose(choice)}>
              {choice}
            </Button>
          ))}
          {files.map((file, index) => (
            <a key={index} className="button plain compact" href={`${url}/files/${index}`} download>
              <Download size={15} />
              {file}
            </a>
          ))}
        </div>
      )}
    </>
  );
}
