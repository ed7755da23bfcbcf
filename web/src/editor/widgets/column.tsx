import { t } from "@/text";
import type { WidgetProps } from "../extensions";
import { Choice, named } from "../form/Choice";
import { useSurroundings } from "../form/context";

/** A column of the node's `table`. */
export default function Column(props: WidgetProps) {
  const { visible, tryUpstream } = useSurroundings();
  const columns = visible?.props.table?.columns;
  return (
    <>
      <Choice {...props} options={named(columns ?? [])} isOpen />
      {visible && !columns && tryUpstream && Boolean(props.node.props?.table) && (
        <button type="button" className="ed-link" onClick={tryUpstream}>
          {t("Find the columns", "读取列名")}
        </button>
      )}
    </>
  );
}
