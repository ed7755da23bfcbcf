import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { useMemo } from "react";
import { t } from "@/text";
import type { WidgetProps } from "../extensions";
import { CodeEditor } from "../form/CodeEditor";
import { useSurroundings } from "../form/context";

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** SQL, with the node's tables and their known columns to complete and to pick from. */
export default function Sql(props: WidgetProps) {
  const { visible } = useSurroundings();
  const tables = Object.entries(visible?.props.tables?.fields ?? {}).map(([name, shape]): [string, string[]] => [
    name,
    shape.columns ?? [],
  ]);
  const known = JSON.stringify(Object.fromEntries(tables));
  const language = useMemo(() => {
    const schema = JSON.parse(known);
    return sql({ dialect: PostgreSQL, schema, defaultTable: Object.keys(schema)[0], upperCaseKeywords: true });
  }, [known]);
  const extra = tables.map(([name, columns]) => ({
    title: t(`Table ${name}`, `表 ${name}`),
    offers: [...new Set([name, ...columns])].map((each) => ({ label: each, expression: quoted(each), isBare: true })),
  }));
  return <CodeEditor {...props} language={language} extra={extra} />;
}
