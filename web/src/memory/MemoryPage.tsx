import { Table2, Upload } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { api, byName, type Schemas, useApi } from "@/api/client";
import { count } from "@/format";
import { t } from "@/text";
import { Button, DeleteButton, EditButton, Empty, Field, FormDialog, Loaded, Page, Section, textOf } from "@/ui";
import { asCell } from "./cells";
import { ImportDialog } from "./ImportDialog";
import { SavedTable } from "./SavedTable";

const rowsInWords = (rows: number) => t(rows === 1 ? "1 row" : `${count(rows)} rows`, `${count(rows)} 行`);

function Forget({ kind, name, then }: { kind: "table" | "cursor" | "seen"; name: string; then: string }) {
  const remove = () => api.DELETE("/api/memory/{kind}/{name}", { params: { path: { kind, name } } });
  return <DeleteButton name={name} consequence={then} remove={remove} />;
}

function Cursors({ cursors }: Pick<Schemas["Memory"], "cursors">) {
  const [editing, setEditing] = useState<string>();
  const save = (name: string, typed: string) =>
    api.PUT("/api/memory/cursor/{name}", { ...byName(name), body: { value: asCell(typed, cursors[name]) as string } });
  return (
    <Section title={t("Cursors", "游标")} description={t("Where the next run begins.", "下一次运行从哪里开始。")}>
      <ul className="card list">
        {Object.entries(cursors).map(([name, value]) => (
          <li key={name} className="spread">
            <strong className="grow">{name}</strong>
            <span className="muted clip">{String(value)}</span>
            <EditButton name={name} onClick={() => setEditing(name)} />
            <Forget kind="cursor" name={name} then={t("The next run fetches everything.", "下一次运行会从头获取。")} />
          </li>
        ))}
      </ul>
      {editing && (
        <FormDialog
          title={editing}
          submit={(fields) => save(editing, textOf(fields, "value"))}
          onClose={() => setEditing(undefined)}
        >
          <Field label={t("Value", "取值")}>
            <input name="value" required defaultValue={String(cursors[editing])} />
          </Field>
        </FormDialog>
      )}
    </Section>
  );
}

function Overview({ tables, cursors, seen }: Schemas["Memory"]) {
  return (
    <>
      {tables.length ? (
        <ul className="card list">
          {tables.map(({ name, count }) => (
            <li key={name} className="spread">
              <Link className="grow" to={`/memory/${encodeURIComponent(name)}`}>
                <strong>{name}</strong>
              </Link>
              <span className="muted">{rowsInWords(count)}</span>
              <Forget kind="table" name={name} then={t("Its rows are deleted for good.", "其中的行将被永久删除。")} />
            </li>
          ))}
        </ul>
      ) : (
        <Empty icon={Table2} title={t("No saved tables yet", "还没有数据表")}>
          {t("Import a sheet, or use a “Save rows for later” step.", "可以导入表格，或使用“存入数据表”步骤。")}
        </Empty>
      )}
      {Object.keys(cursors).length > 0 && <Cursors cursors={cursors} />}
      {Object.keys(seen).length > 0 && (
        <Section title={t("Rows seen before", "已处理名单")}>
          <ul className="card list">
            {Object.entries(seen).map(([name, rows]) => (
              <li key={name} className="spread">
                <strong className="grow">{name}</strong>
                <span className="muted">{rowsInWords(rows)}</span>
                <Forget
                  kind="seen"
                  name={name}
                  then={t(
                    "These rows count as new again, and may be sent again.",
                    "这些行会重新算作新的，可能再次发送。",
                  )}
                />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export default function MemoryPage() {
  const { name } = useParams();
  const memory = useApi("get", "/api/memory");
  const [imports, setImports] = useState(false);
  const actions = (
    <Button icon={Upload} onClick={() => setImports(true)}>
      {t("Import a sheet", "导入表格")}
    </Button>
  );
  return (
    <Page
      title={name ?? t("Saved data", "数据表")}
      description={!name && t("What workflows remember between runs.", "工作流在多次运行之间记住的数据。")}
      actions={actions}
    >
      {name ? <SavedTable key={name} name={name} /> : <Loaded query={memory}>{(all) => <Overview {...all} />}</Loaded>}
      {imports && (
        <ImportDialog
          into={name}
          taken={memory.data?.tables.map((each) => each.name) ?? []}
          onClose={() => setImports(false)}
        />
      )}
    </Page>
  );
}
