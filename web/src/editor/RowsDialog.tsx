import { useState } from "react";
import { api, must, type Schemas, upload, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice, Field, FilePicker, Notice } from "@/ui";
import type { Catalog } from "./core/catalog";
import type { FlowDocument, FlowNode } from "./core/document";
import { forEachRow, repeatable, standTogether, type Typed, typedIn } from "./core/rows";
import { titleOf } from "./words";

interface Props {
  document: FlowDocument;
  catalog: Catalog;
  selected: string[];
  onDone: (made: ReturnType<typeof forEachRow<FlowDocument>>, sheet: Schemas["Upload"]) => void;
  onClose: () => void;
}

const WORDS = { input: t("Sheet", "表格"), read: t("Read the sheet", "读取表格"), each: t("For each row", "逐行处理") };

/** Signing in is done once: the repeat begins after the step that sends the last password. */
function firstAfterSignIn(nodes: FlowNode[]) {
  const password = nodes.findLastIndex(({ props }) => String(props?.input_value).includes("secrets."));
  return password < 0 ? 0 : Math.min(password + 2, nodes.length - 1);
}

const squeezed = (words: string) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export function RowsDialog({ document, catalog, selected, onDone, onClose }: Props) {
  const all = repeatable(document, selected, catalog);
  const [first, setFirst] = useState(() => firstAfterSignIn(all));
  const [chosen, setChosen] = useState<Record<string, string>>({});
  const sheet = useAct(
    async (file: File) => {
      const kept = await upload(file);
      return {
        kept,
        columns: await must(api.GET("/api/editor/columns/{upload}", { params: { path: { upload: kept.id } } })),
      };
    },
    { quiet: true, onSuccess: () => setChosen({}) },
  );
  const columns = sheet.data?.columns ?? [];
  const nodes = all.slice(first);
  const ids = nodes.map(({ id }) => id);
  const labelOf = ({ node, key }: Typed) => key ?? titleOf(node, catalog);
  const placeOf = ({ node, prop, key }: Typed) => JSON.stringify([node.id, prop, key]);
  const columnOf = (typed: Typed) =>
    chosen[placeOf(typed)] ?? columns.find((column) => squeezed(column) === squeezed(labelOf(typed))) ?? "";
  const typed = typedIn(nodes);
  const isPossible = ids.length > 0 && standTogether(document, ids);
  const finish = () => {
    const matches = typed.filter(columnOf).map((each): [Typed, string] => [each, columnOf(each)]);
    if (sheet.data) onDone(forEachRow(document, ids, matches, WORDS, catalog), sheet.data.kept);
  };
  return (
    <Dialog
      title={t("Once for each row", "每行执行一次")}
      onClose={onClose}
      onSubmit={finish}
      actions={
        <>
          <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
          <Button type="submit" kind="primary" disabled={!sheet.data || !isPossible}>
            {t("Repeat for each row", "逐行执行")}
          </Button>
        </>
      }
    >
      {!isPossible && (
        <Notice tone="bad">
          {t(
            "Select steps that follow one another, with each of their branches.",
            "请选择前后相连的步骤，并包含它们的所有分支。",
          )}
        </Notice>
      )}
      {all.length > 1 && (
        <Field
          label={t("Repeat from", "从哪一步开始重复")}
          hint={t("The steps before it are done once.", "之前的步骤只执行一次。")}
        >
          <select value={first} onChange={({ target }) => setFirst(Number(target.value))}>
            {all.map((node, at) => (
              <option key={node.id} value={at}>
                {at + 1}. {titleOf(node, catalog)}
              </option>
            ))}
          </select>
        </Field>
      )}
      <FilePicker
        label={sheet.data?.kept.name ?? t("Choose a sheet", "选择表格")}
        accept=".xlsx,.xls,.ods,.csv,.tsv"
        busy={sheet.isPending}
        onFiles={([file]) => sheet.mutate(file)}
      />
      <ErrorNotice error={sheet.error} />
      {sheet.data &&
        typed.map((each) => (
          <Field key={placeOf(each)} label={labelOf(each)}>
            <select
              value={columnOf(each)}
              onChange={({ target }) => setChosen({ ...chosen, [placeOf(each)]: target.value })}
            >
              <option value="">{t(`Always “${each.value}”`, `始终为“${each.value}”`)}</option>
              {columns.map((column) => (
                <option key={column} value={column}>
                  {t(`Column: ${column}`, `列：${column}`)}
                </option>
              ))}
            </select>
          </Field>
        ))}
    </Dialog>
  );
}
