import type { WidgetProps } from "../extensions";
import { Choice, named } from "../form/Choice";

const OWN = Intl.DateTimeFormat().resolvedOptions().timeZone;
const ZONES = named([...new Set([OWN, "Asia/Shanghai", "UTC", ...Intl.supportedValuesOf("timeZone")])]);

export default function TimeZone(props: WidgetProps) {
  return <Choice {...props} options={ZONES} isOpen />;
}
