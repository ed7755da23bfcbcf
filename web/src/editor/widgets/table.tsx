import { indexOf } from "../core/document";
import type { WidgetProps } from "../extensions";
import { AnyValue } from "../form/AnyValue";
import { Choice } from "../form/Choice";
import { useSurroundings } from "../form/context";
import { titleWithId } from "../words";

/** The table of an earlier node, any other placeholder, or rows written out. */
export default function Table(props: WidgetProps) {
  const { visible, catalog, isLoading } = useSurroundings();
  if (isLoading) return <div className="ed-loading" />;
  if (typeof props.value === "object" && props.value !== null) return <AnyValue {...props} />;
  const options = Object.entries(visible?.names ?? {}).flatMap(([id, shape]) => {
    const source = indexOf(props.document).get(id)?.node;
    return source && shape.kind === "table" ? { value: `{{ ${id} }}`, label: titleWithId(source, catalog) } : [];
  });
  return <Choice {...props} options={options.reverse()} isOpen />;
}
