import type { WidgetProps } from "../extensions";
import { ColumnChoice } from "../form/ColumnChoice";

export default function Column(props: WidgetProps) {
  return <ColumnChoice {...props} of="table" />;
}
