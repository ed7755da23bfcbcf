import { BookA, Plus } from "lucide-react";
import { useState } from "react";
import { api, must, type Schemas, useApi } from "@/api/client";
import { t } from "@/text";
import {
  Button,
  DeleteButton,
  EditButton,
  Empty,
  Field,
  FormDialog,
  Loaded,
  NewNameField,
  Section,
  textOf,
} from "@/ui";

type Term = Schemas["Term"];

const ADD = t("Add a term", "添加术语");

export default function Glossary() {
  const terms = useApi("get", "/api/glossary");
  const [editing, setEditing] = useState<Term | null>(null);
  const save = (fields: FormData) => {
    const params = { path: { term: editing?.term || textOf(fields, "name").trim() } };
    return must(api.PUT("/api/glossary/{term}", { params, body: { meaning: textOf(fields, "meaning") } }));
  };
  return (
    <Section
      title={t("Glossary", "术语表")}
      description={t(
        "What your team means by its own words, such as “active customer”. The assistant uses these meanings and says so.",
        "团队自己的说法是什么意思，例如“活跃客户”。助手会按这里的含义理解，并注明出处。",
      )}
      actions={
        <Button icon={Plus} onClick={() => setEditing({ term: "", meaning: "" })}>
          {ADD}
        </Button>
      }
    >
      <Loaded query={terms}>
        {(all) =>
          all.length ? (
            <ul className="card list">
              {all.map(({ term, meaning }) => (
                <li key={term} className="spread">
                  <div className="grow">
                    <strong>{term}</strong>
                    <div className="small muted lines">{meaning}</div>
                  </div>
                  <EditButton name={term} onClick={() => setEditing({ term, meaning })} />
                  <DeleteButton
                    name={term}
                    consequence={t("Workflows that were built with it do not change.", "已搭建的工作流不受影响。")}
                    remove={() => must(api.DELETE("/api/glossary/{term}", { params: { path: { term } } }))}
                  />
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={BookA} title={t("No terms yet", "还没有术语")} />
          )
        }
      </Loaded>
      {editing && (
        <FormDialog title={editing.term || ADD} submit={save} onClose={() => setEditing(null)}>
          {!editing.term && <NewNameField taken={terms.data?.map(({ term }) => term) ?? []} />}
          <Field
            label={t("Meaning", "含义")}
            hint={t("Name the columns and values: “Status is open”.", "请写明列和取值，例如“状态为在职”。")}
          >
            <textarea name="meaning" required rows={3} maxLength={1000} defaultValue={editing.meaning} />
          </Field>
        </FormDialog>
      )}
    </Section>
  );
}
