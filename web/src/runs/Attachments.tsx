import { Download, Paperclip } from "lucide-react";
import { useState } from "react";
import { type Schemas, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, Loaded } from "@/ui";

type Attached = { question: Schemas["OpenQuestion"]; index: number };

const PAGES_AT_ONCE = 10;

/** A question's file, shown on the page if it can be, and always there to download. */
export function Attachment({ question, index }: Attached) {
  const { run_id, id, attachments } = question;
  const url = `/api/runs/${run_id}/questions/${id}/files/${index}`;
  const [shown, setShown] = useState(PAGES_AT_ONCE);
  const preview = useApi(
    "get",
    "/api/runs/{run_id}/questions/{question}/files/{index}/preview",
    { params: { path: { run_id, question: id, index } } },
    { staleTime: "static" },
  );
  return (
    <section className="stack tight attachment" aria-label={attachments[index]}>
      <a className="row" href={url} download>
        <Download size={15} />
        <span className="clip grow">{attachments[index]}</span>
      </a>
      <Loaded query={preview}>
        {({ pages, text }) => (
          <div className="stack tight attachment-pages">
            {text && <pre>{text}</pre>}
            {!text && !pages && <p className="muted">{t("Download it to read it.", "请下载后查看。")}</p>}
            {Array.from({ length: Math.min(pages, shown) }, (_, at) => (
              <a key={at} href={`${url}/pages/${at + 1}`} target="_blank" rel="noreferrer">
                <img loading="lazy" src={`${url}/pages/${at + 1}`} alt={t(`Page ${at + 1}`, `第 ${at + 1} 页`)} />
              </a>
            ))}
            {pages > shown && (
              <Button onClick={() => setShown(shown + PAGES_AT_ONCE)}>{t("More pages", "显示更多页")}</Button>
            )}
          </div>
        )}
      </Loaded>
    </section>
  );
}

export function Attachments({ question, from = 0 }: { question: Schemas["OpenQuestion"]; from?: number }) {
  const [open, setOpen] = useState<number | null>(null);
  if (question.attachments.length <= from) return null;
  return (
    <div className="row attachments">
      {question.attachments.slice(from).map((name, at) => (
        <Button key={at} small icon={Paperclip} onClick={() => setOpen(from + at)}>
          <span className="clip">{name}</span>
        </Button>
      ))}
      {open !== null && (
        <Dialog wide title={t("Attachment", "附件")} onClose={() => setOpen(null)}>
          <Attachment question={question} index={open} />
        </Dialog>
      )}
    </div>
  );
}
