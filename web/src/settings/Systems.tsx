import { BookUser, Plus } from "lucide-react";
import { useState } from "react";
import { api, must, useApi } from "@/api/client";
import { t } from "@/text";
import {
  Badge,
  Button,
  DeleteButton,
  EditButton,
  Empty,
  Field,
  FormDialog,
  Loaded,
  listOf,
  NewNameField,
  Section,
  textOf,
} from "@/ui";

type System = { name: string; url: string; aliases: string[]; description: string };

const BLANK: System = { name: "", url: "", aliases: [], description: "" };

export default function Systems() {
  const systems = useApi("get", "/api/systems");
  const [editing, setEditing] = useState<System | null>(null);
  return (
    <Section
      title={t("Address book", "系统地址簿")}
      description={t(
        "Name your systems, so that “open the sales system” gets the right address.",
        "登记常用系统后，说“打开销售系统”就能找到对应的地址。",
      )}
      actions={
        <Button icon={Plus} onClick={() => setEditing(BLANK)}>
          {t("Add a system", "添加系统")}
        </Button>
      }
    >
      <Loaded query={systems}>
        {(all) =>
          all.length ? (
            <ul className="card list">
              {all.map((system) => (
                <li key={system.name} className="spread">
                  <div className="grow">
                    <div className="row">
                      <strong>{system.name}</strong>
                      {system.aliases.map((alias) => (
                        <Badge key={alias}>{alias}</Badge>
                      ))}
                    </div>
                    <div className="clip small muted">
                      {[system.url, system.description].filter(Boolean).join(" · ")}
                    </div>
                  </div>
                  <EditButton name={system.name} onClick={() => setEditing(system)} />
                  <DeleteButton
                    name={system.name}
                    consequence={t(
                      "Workflows that already have its address keep working.",
                      "已使用该地址的工作流不受影响。",
                    )}
                    remove={() => must(api.DELETE("/api/systems/{name}", { params: { path: { name: system.name } } }))}
                  />
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={BookUser} title={t("No systems yet", "还没有登记系统")} />
          )
        }
      </Loaded>
      {editing && (
        <SystemDialog
          known={editing}
          taken={systems.data?.map(({ name }) => name) ?? []}
          onClose={() => setEditing(null)}
        />
      )}
    </Section>
  );
}

function SystemDialog({ known, taken, onClose }: { known: System; taken: string[]; onClose: () => void }) {
  const save = (fields: FormData) => {
    const params = { path: { name: known.name || textOf(fields, "name").trim() } };
    const body = {
      url: textOf(fields, "url"),
      aliases: listOf(fields, "aliases"),
      description: textOf(fields, "description"),
    };
    return must(api.PUT("/api/systems/{name}", { params, body }));
  };
  return (
    <FormDialog title={known.name || t("Add a system", "添加系统")} submit={save} onClose={onClose}>
      {!known.name && <NewNameField taken={taken} />}
      <Field label={t("Address", "地址")}>
        <input name="url" required type="url" placeholder="https://" defaultValue={known.url} />
      </Field>
      <Field
        label={t("Other names", "别名")}
        hint={t("Other names for it, separated by commas.", "大家对它的其他叫法，用逗号分隔。")}
      >
        <input name="aliases" defaultValue={known.aliases.join(", ")} />
      </Field>
      <Field label={t("Description", "用途")}>
        <input name="description" defaultValue={known.description} />
      </Field>
    </FormDialog>
  );
}
