import { Sparkles } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useApi } from "@/api/client";
import { begin, saying, useTakeTurn } from "@/chat/turns";
import { t } from "@/text";
import { Field, FormDialog, IconButton, textOf } from "@/ui";
import type { ActionProps } from "../extensions";

export default function AskForChange({ name, document }: ActionProps) {
  const navigate = useNavigate();
  const takeTurn = useTakeTurn();
  const [isOpen, setOpen] = useState(false);
  const hasModel = useApi("get", "/api/about").data?.has_model;
  if (!hasModel || !document.nodes.length) return null;
  const title = t("Ask the assistant for a change", "让助手修改");
  const ask = async (fields: FormData) => {
    const { id } = await begin(name);
    takeTurn(saying(id, textOf(fields, "request"), [], document));
    navigate(`/conversations/${id}`);
  };
  return (
    <>
      <IconButton icon={Sparkles} label={title} onClick={() => setOpen(true)} />
      {isOpen && (
        <FormDialog title={title} action={t("Ask", "发送")} submit={ask} onClose={() => setOpen(false)}>
          <Field
            label={t("What should change?", "需要怎么改？")}
            hint={t(
              "It starts from the canvas as it is now. You see the change before you accept it.",
              "以画布上的当前内容为准。你可以先看差异，再决定是否接受。",
            )}
          >
            <textarea name="request" required rows={3} />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
