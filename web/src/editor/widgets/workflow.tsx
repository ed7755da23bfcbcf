import type { WidgetProps } from "../extensions";
import { ConfiguredName } from "../form/Control";

export default function Workflow(props: WidgetProps) {
  return <ConfiguredName {...props} kind="workflow" />;
}
