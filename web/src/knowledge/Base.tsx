import { ArrowLeft, FileText, Pencil } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, queries, type Schemas, upload, useAct } from "@/api/client";

import { ago, bytes, count } from "@/format";
import { t } from "@/text";
import { Badge, Button, Card, confirm, DeleteButton, Empty, FilePicker, IconButton, Notice, Page, Section } from "@/ui";
import { BaseDialog } from "./BaseDialog";
import { Search } from "./Search";

type Props = { base: Schemas["KnowledgeView"] };

export function Base({ base }: Props) {
  const navigate = useNavigate();
  const [isEditing, setIsEditing] = useState(false);
  const { name } = base;
  return (
    <Page
      title={name}
      description={base.description}
      actions={
        <>
          <Button kind="quiet" icon={ArrowLeft} to="/knowledge">
            {t("All knowledge bases", "全部知识库")}
          </Button>
          <IconButton
            small
            icon={Pencil}
            label={t("Edit the description", "编辑说明")}
            onClick={() => setIsEditing(true)}
          />
          <DeleteButton
            kind="knowledge"
            name={name}
            consequence={t(
              "Its documents are deleted too, and workflows that search it will fail.",
              "其中的文档会一并删除，检索它的工作流将会失败。",
            )}
            remove={() => api.DELETE("/api/knowledge/{name}", { params: { path: { name } } })}
            onDeleted={() => navigate("/knowledge")}
          />
        </>
      }
    >
      {base.documents.length > 0 && <Search name={name} />}
      <Documents base={base} />
      {isEditing && <BaseDialog saved={base} onClose={() => setIsEditing(false)} />}
    </Page>
  );
}

function Documents({ base: { name, documents, embedder } }: Props) {
  const params = { path: { name } };
  const [reading, setReading] = useState("");
  const adding = useAct(async (files: File[]) => {
    const taken = files.map((file) => file.name).filter((file) => documents.some((each) => each.name === file));
    const title = t("Replace these documents?", "替换这些文档？");
    if (taken.length && !(await confirm({ title, body: taken.join(t(", ", "、")), action: t("Replace", "替换") })))
      return [];
    const faults: string[] = [];
    for (const [index, file] of files.entries()) {
      setReading(`${file.name} (${index + 1}/${files.length})`);
      try {
        await api.POST("/api/knowledge/{name}/documents", { params, body: { upload: (await upload(file)).id } });
        void queries.invalidateQueries({ queryKey: ["get", "/api/knowledge"] });
      } catch (error) {
        const { message } = error as Error;
        faults.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
      }
    }
    return faults;
  });
  const embedding = useAct(() => api.POST("/api/knowledge/{name}/embed", { params }));
  const lacking = embedder ? documents.filter((document) => document.embedder !== embedder).length : 0;
  return (
    <Section
      title={t("Documents", "文档")}
      description={
        embedder
          ? t(`Searched by keyword, and by meaning with ${embedder}.`, `按关键词检索，并用 ${embedder} 按语义检索。`)
          : t(
              "Searched by keyword. Add an embedding model to search by meaning too.",
              "按关键词检索；设置向量模型后还可以按语义检索。",
            )
      }
      actions={
        <FilePicker
          multiple
          kind="primary"
          label={t("Add documents", "添加文档")}
          accept=".pdf,.docx,.md,.markdown,.txt,.html,.htm,.png,.jpg,.jpeg,.bmp,.webp"
          busy={adding.isPending}
          onFiles={adding.mutate}
        />
      }
    >
      {adding.isPending && <Notice>{t(`Reading ${reading}`, `正在读取 ${reading}`)}</Notice>}
      {adding.data?.map((fault) => (
        <Notice key={fault} tone="bad">
          {fault}
        </Notice>
      ))}
      {lacking > 0 && (
        <Notice tone="warn">
          <div className="spread">
            {t(
              `Documents that cannot be searched by meaning yet: ${lacking}.`,
              `有 ${lacking} 个文档还不能按语义检索。`,
            )}
            <Button small busy={embedding.isPending} onClick={() => embedding.mutate()}>
              {t("Create embeddings", "生成向量")}
            </Button>
          </div>
        </Notice>
      )}
      {documents.length ? (
        <Card className="list">
          {documents.map(({ name: document, size, passages, added_at, unread_pages: { length: unread } }) => (
            <div key={document} className="row">
              <div className="grow">
                <div className="clip">{document}</div>
                <div className="small muted">
                  {t(`${count(passages)} passage${passages === 1 ? "" : "s"}`, `${count(passages)} 个段落`)} ·{" "}
                  {bytes(size)} · {ago(added_at)}
                </div>
              </div>
              {unread > 0 && (
                <Badge tone="warn">{t(`Scanned pages that need OCR: ${unread}`, `${unread} 个扫描页需要 OCR`)}</Badge>
              )}
              <DeleteButton
                name={document}
                consequence={t(
                  "It will no longer be found. Your own file is not touched.",
                  "之后将检索不到它。你的原文件不受影响。",
                )}
                remove={() =>
                  api.DELETE("/api/knowledge/{name}/documents/{document}", { params: { path: { name, document } } })
                }
              />
            </div>
          ))}
        </Card>
      ) : (
        <Empty icon={FileText} title={t("No documents yet", "还没有文档")}>
          {t(
            "PDF, Word, Markdown, text or HTML. A document replaces one of the same name.",
            "支持 PDF、Word、Markdown、文本和 HTML。同名的文档会被替换。",
          )}
        </Empty>
      )}
    </Section>
  );
}
