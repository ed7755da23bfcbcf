import "./chat.css";
import { MessageCircle } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, must, useAct, useApi } from "@/api/client";
import { Examples } from "@/examples/Examples";
import { ago } from "@/format";
import { slot } from "@/shell/Slot";
import { t } from "@/text";
import { Button, DeleteButton, Loaded, Section, useTitle } from "@/ui";
import { Composer } from "./Composer";
import { NoModel, useReachesModel } from "./NoModel";
import { about, begin, saying, type Upload, useTakeTurn } from "./turns";

const FirstStart = slot(import.meta.glob("../**/*.home.tsx"));

const RECENT = 4;

const STARTERS = [
  [
    t("Sum up a sheet", "汇总表格"),
    t(
      "Add up the amounts in this file by region, and save it as Excel. I need this every week.",
      "把这个文件里的金额按地区汇总，保存为 Excel。我每周都要用。",
    ),
  ],
  [
    t("Analyse a file", "分析文件"),
    t("Analyse this sales file. What stands out?", "分析这份销售数据，有什么值得注意的？"),
  ],
  [
    t("Set up an approval", "搭建审批"),
    t(
      "Make a workflow that takes an amount and asks for approval if it is over 5000.",
      "做一个工作流：输入金额，超过 5000 就需要审批。",
    ),
  ],
];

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
            {has_model ? <NewConversation /> : <FirstStart />}
          </div>
        )}
      </Loaded>
      <Conversations />
      {server.data && <Examples />}
    </div>
  );
}

function NewConversation() {
  const navigate = useNavigate();
  const takeTurn = useTakeTurn();
  const [text, setText] = useState("");
  const reachesModel = useReachesModel();
  const start = useAct(async ({ text, files }: { text: string; files: Upload[] }) => {
    const { id } = await begin();
    takeTurn(saying(id, text, files));
    navigate(`/conversations/${id}`);
  });
  if (!reachesModel) return <NoModel />;
  return (
    <>
      <Composer
        text={text}
        onText={setText}
        placeholder={t("Say the job, and drop in any files it needs", "说说要做的事，需要的文件可以直接拖进来")}
        isBusy={start.isPending}
        onSend={(text, files) => start.mutateAsync({ text, files })}
      />
      <div className="row starters">
        {STARTERS.map(([label, request]) => (
          <Button key={label} small onClick={() => setText(request)}>
            {label}
          </Button>
        ))}
      </div>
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
