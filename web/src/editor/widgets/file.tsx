import { t } from "@/text";
import type { WidgetProps } from "../extensions";
import { Collection } from "../form/Collection";
import { TemplateInput } from "../form/TemplateInput";

export default function File(props: WidgetProps) {
  if (Array.isArray(props.value)) return <Collection {...props} schema={{ ...props.schema, type: "array" }} />;
  return <TemplateInput {...props} placeholder={t("A file input, or a path", "文件输入或文件路径")} />;
}
