import { useNavigate } from "react-router";
import { api, byName, type Schemas } from "@/api/client";
import { t } from "@/text";
import { Field, FormDialog, NewNameField, textOf } from "@/ui";

type Props = { saved?: Schemas["KnowledgeView"]; taken?: string[]; onClose: () => void };

export function BaseDialog({ saved, taken = [], onClose }: Props) {
  const navigate = useNavigate();
  const save = async (fields: FormData) => {
    const name = saved?.name ?? textOf(fields, "name").trim();
    await api.PUT("/api/knowledge/{name}", { ...byName(name), body: { description: textOf(fields, "description") } });
    return name;
  };
  return (
    <FormDialog
      title={saved?.name ?? t("New knowledge base", "新建知识库")}
      submit={save}
      onDone={(name) => saved || navigate(`/knowledge/${encodeURIComponent(name)}`)}
      onClose={onClose}
    >
      {!saved && <NewNameField taken={taken} />}
      <Field label={t("Description", "内容说明")}>
        <textarea name="description" rows={2} maxLength={1000} defaultValue={saved?.description} />
      </Field>
    </FormDialog>
  );
}
