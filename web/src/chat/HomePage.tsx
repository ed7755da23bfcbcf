import "./chat.css";
import { MessageCircle } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, must, useAct, useApi } from "@/api/client";
import { Examples } from "@/examples/Examples";
import { ago } from "@/format";
import { FirstStart } from "@/models/FirstStart";
import { t } from "@/text";
import { Button, DeleteButton, Loaded, Section, useTitle } from "@/ui";
import { Composer } from "./Composer";
import { NoModel, useReachesModel } from "./NoModel";
import { STARTERS } from "./starters";
import { about, begin, saying, type Upload, useTakeTurn } from "./turns";

const RECENT = 4;

export default function HomePage() {
  const server = useApi("get", "/api/about");
  useTitle(undefined);
  return (
    <div className="page home">
      <Loaded query={server}>
        {({ has_model }) => (
          <div className="stack home-hero">
            <h1>
              {has_model ? t("What would you like done?", "今天想做点什么？") : t("Welcome to Sayso", "欢迎使用 Sayso")}
            </h1>
            <p className="muted">
              {t(
                "Describe a job in your own words. Nothing is built or sent until you say so.",
                "用你自己的话描述任务。你点头之后，才会搭建或发送。",
              )}
            </p>
            <NewConversation isSetUp={has_model} />
            {!has_model && <FirstStart />}
          </div>
        )}
      </Loaded>
      <Conversations />
      {server.data && <Examples />}
    </div>
  );
}

function NewConversation({ isSetUp }: { isSetUp: boolean }) {
  const [isInHouse, setInHouse] = useState(false);
  const navigate = useNavigate();
  const takeTurn = useTakeTurn();

  const reachesModel = useReachesModel();
  const start = useAct(async ({ text, files }: { text: string; files: Upload[] }) => {
    const { id } = await begin(null, isInHouse);
    takeTurn(saying(id, text, files));
    navigate(`/conversations/${id}`);
  });
  return (
    <>
      {isSetUp && !reachesModel && <NoModel />}
      <Composer
        starters={STARTERS}
        placeholder={t("Say the job, and drop in any files it needs", "说说要做的事，需要的文件可以直接拖进来")}
        isBusy={start.isPending}
        inHouse={{ isOn: isInHouse, set: setInHouse }}
        onSend={(text, files) => start.mutateAsync({ text, files })}
      />
    </>
  );
}

function Conversations() {
  const all = useApi("get", "/api/conversations").data ?? [];
  const [showsAll, setShowsAll] = useState(false);
  if (!all.length) return null;
  const more = all.length > RECENT && !showsAll && (
    <Button small kind="quiet" onClick={() => setShowsAll(true)}>
      {t("Show all", "显示全部")}
    </Button>
  );
  return (
    <Section title={t("Recent conversations", "最近的对话")} actions={more}>
      <ul className="card list conversations">
        {all.slice(0, showsAll ? undefined : RECENT).map(({ id, title, updated_at }) => {
          const name = title || t("New conversation", "新对话");
          return (
            <li key={id} className="spread linked">
              <MessageCircle size={16} className="muted" />
              <Link to={`/conversations/${id}`} className="covering grow clip">
                {name}
              </Link>
              <span className="small muted">{ago(updated_at)}</span>
              <DeleteButton
                name={name}
                consequence={t("Workflows saved from it, and its runs, stay.", "其中已保存的工作流和运行记录会保留。")}
                remove={() => must(api.DELETE("/api/conversations/{id}", about(id)))}
              />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
