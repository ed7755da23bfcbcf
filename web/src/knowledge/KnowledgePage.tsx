import { BookOpen, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { useApi } from "@/api/client";
import { count } from "@/format";
import { Missing } from "@/shell/Missing";
import { t } from "@/text";
import { Button, Empty, Loaded, Page } from "@/ui";
import { Base } from "./Base";
import { BaseDialog } from "./BaseDialog";
import "./knowledge.css";

export default function KnowledgePage() {
  const { name } = useParams();
  const bases = useApi("get", "/api/knowledge");
  const [isCreating, setIsCreating] = useState(false);
  const opened = bases.data?.find((base) => base.name === name);
  if (opened) return <Base key={opened.name} base={opened} />;
  // One that was just made is not listed until the list has been fetched again.
  if (name && bases.data && !bases.isFetching) {
    return (
      <Missing
        title={t("There is no such knowledge base", "找不到这个知识库")}
        to="/knowledge"
        label={t("All knowledge bases", "全部知识库")}
      />
    );
  }
  return (
    <Page
      title={t("Knowledge", "知识库")}
      description={t(
        "Documents that workflows and agents can search. Each passage says where it came from.",
        "供工作流和智能体检索的文档，每个段落都会注明出处。",
      )}
      actions={
        <Button kind="primary" icon={Plus} onClick={() => setIsCreating(true)}>
          {t("New knowledge base", "新建知识库")}
        </Button>
      }
    >
      <Loaded query={bases}>
        {(all) =>
          all.length ? (
            <div className="grid">
              {all.map(({ name, description, documents: { length } }) => (
                <Link
                  key={name}
                  to={`/knowledge/${encodeURIComponent(name)}`}
                  className="card stack tight knowledge-card"
                >
                  <h2>{name}</h2>
                  <p className="muted grow">{description}</p>
                  <span className="small muted">
                    {t(`${count(length)} document${length === 1 ? "" : "s"}`, `${count(length)} 个文档`)}
                  </span>
                </Link>
              ))}
            </div>
          ) : (
            <Empty icon={BookOpen} title={t("No knowledge bases yet", "还没有知识库")}>
              {t(
                "Make one for your manuals, policies or answers to common questions. Searching needs no model.",
                "可以放入手册、制度或常见问题解答。检索不需要模型。",
              )}
            </Empty>
          )
        }
      </Loaded>
      {isCreating && (
        <BaseDialog taken={bases.data?.map((base) => base.name) ?? []} onClose={() => setIsCreating(false)} />
      )}
    </Page>
  );
}
