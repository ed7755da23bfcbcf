import type { WidgetProps } from "../extensions";
import { ColumnChoice } from "../form/ColumnChoice";

export default function OtherColumn(props: WidgetProps) {
  return <ColumnChoice {...props} of="other" />;
}
