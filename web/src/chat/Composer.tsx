import { ArrowUp, FileText, Paperclip, Square, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { upload, useAct, useApi } from "@/api/client";
import { bytes } from "@/format";
import { t } from "@/text";
import { Button, FilePicker, IconButton, isSendKey, Switch, toast } from "@/ui";
import type { Starter } from "./starters";
import type { Upload } from "./turns";

type ComposerProps = {
  starters?: Starter[];
  placeholder: string;
  isBusy: boolean;
  inHouse: { isOn: boolean; set: (isOn: boolean) => void };
  onStop?: () => void;
  onSend: (text: string, files: Upload[]) => unknown;
};

export const FileChip = ({ name, size, onRemove }: { name: string; size: number; onRemove?: () => void }) => (
  <span className="file-chip small">
    <FileText size={15} />
    <span className="clip">{name}</span>
    <span className="muted">{bytes(size)}</span>
    {onRemove && <IconButton small icon={X} label={t(`Remove ${name}`, `移除 ${name}`)} onClick={onRemove} />}
  </span>
);

/** Files dropped anywhere on the page, since a near miss would make the browser leave for the file. */
function useDroppedFiles(onFiles: (files: File[]) => void) {
  const [isOver, setOver] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => handle(event), listening);
    return () => listening.abort();
  }, []);
  return isOver;
}

export function Composer({ starters, placeholder, isBusy, inHouse, onStop, onSend }: ComposerProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState("");
  const [files, setFiles] = useState<Upload[]>([]);
  const [uploading, setUploading] = useState(0);
  const limit = useApi("get", "/api/about").data?.max_upload_bytes ?? Number.POSITIVE_INFINITY;
  const attach = useAct((file: File) => {
    setUploading((count) => count + 1);
    return upload(file)
      .then((kept) => setFiles((files) => [...files, kept]))
      .finally(() => setUploading((count) => count - 1));
  });
  const take = (chosen: File[]) => {
    for (const file of chosen) {
      if (file.size <= limit) attach.mutate(file);
      else
        toast(
          t(
            `“${file.name}” is larger than the limit of ${bytes(limit)}.`,
            `“${file.name}”超过 ${bytes(limit)} 的上限。`,
          ),
          "bad",
        );
    }
    box.current?.focus();
  };
  const offer = useAct(async ({ request, sample }: Starter) => {
    setText(request);
    if (sample && !files.length && !uploading) take([await sample()]);
  });
  const isOver = useDroppedFiles(take);
  const canSend = !isBusy && !uploading && !offer.isPending && (text.trim() !== "" || files.length > 0);
  const send = async () => {
    if (!canSend) return;
    try {
      await onSend(text.trim(), files);
      setText("");
      setFiles([]);
    } catch {
      // The failure has been shown, and the words stay to be sent again.
    }
  };
  // Also when a starter fills the box.
  useEffect(() => {
    if (text || matchMedia("(pointer: fine)").matches) box.current?.focus();
  }, [text]);
  return (
    <>
      <div className="composer" data-over={isOver}>
        <textarea
          ref={box}
          rows={2}
          aria-label={t("Message", "消息")}
          placeholder={isOver ? t("Drop the files here", "把文件放到这里") : placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onPaste={({ clipboardData }) => clipboardData.types.includes("text/plain") || take([...clipboardData.files])}
          onKeyDown={(event) => {
            if (!isSendKey(event)) return;
            event.preventDefault();
            send();
          }}
        />
        <div className="spread">
          <div className="row grow">
            <FilePicker
              small
              multiple
              kind="quiet"
              icon={Paperclip}
              busy={uploading > 0}
              label={t("Attach files", "添加文件")}
              onFiles={take}
            />
            {files.map((file) => (
              <FileChip key={file.id} {...file} onRemove={() => setFiles(files.filter((other) => other !== file))} />
            ))}
          </div>
          <Switch
            label={t("Keep data in-house", "数据不出内网")}
            checked={inHouse.isOn}
            disabled={isBusy}
            onChange={inHouse.set}
          />
          {isBusy && onStop ? (
            <IconButton kind="primary" icon={Square} label={t("Stop", "停止")} onClick={onStop} />
          ) : (
            <IconButton kind="primary" icon={ArrowUp} label={t("Send", "发送")} disabled={!canSend} onClick={send} />
          )}
        </div>
      </div>
      {starters && (
        <div className="row starters">
          {starters.map((starter) => (
            <Button key={starter.label} small disabled={offer.isPending} onClick={() => offer.mutate(starter)}>
              {starter.label}
            </Button>
          ))}
        </div>
      )}
    </>
  );
}
