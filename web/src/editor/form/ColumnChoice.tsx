import { t } from "@/text";
import { Choice, named } from "./Choice";
import { type ControlProps, useSurroundings } from "./context";

/** A column of the table in one of the node's other props. */
export function ColumnChoice({ of, ...props }: ControlProps & { of: string }) {
  const { node, visible, isLoading, tryUpstream } = useSurroundings();
  const columns = visible?.props[of]?.columns;
  if (isLoading) return <div className="ed-loading" />;
  return (
    <>
      <Choice {...props} options={named(columns ?? [])} isOpen />
      {!columns && tryUpstream && Boolean(node.props?.[of]) && (
        <button type="button" className="ed-link" onClick={tryUpstream}>
          {t("Load columns", "读取列名")}
        </button>
      )}
    </>
  );
}
