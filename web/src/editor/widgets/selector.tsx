import { Crosshair } from "lucide-react";
import { useState } from "react";
import { Picker } from "@/screens/Picker";
import { t } from "@/text";
import { IconButton } from "@/ui";
import type { WidgetProps } from "../extensions";
import { TemplateInput } from "../form/TemplateInput";

const PURPOSES: Record<string, "text" | "table"> = {
  browser_read: "text",
  browser_read_list: "text",
  browser_wait: "text",
  browser_read_table: "table",
};

export default function SelectorWidget(props: WidgetProps) {
  const [isPicking, setPicking] = useState(false);
  const isNextPage = props.schema.title === "Next page";
  return (
    <div className="selector-input">
      <TemplateInput {...props} />
      <IconButton icon={Crosshair} label={t("Pick on the page", "在页面上选取")} onClick={() => setPicking(true)} />
      {isPicking && (
        <Picker
          document={props.document}
          node={props.node}
          purpose={(!isNextPage && PURPOSES[props.node.type]) || "click"}
          onClose={() => setPicking(false)}
          onPick={(selector) => {
            props.onChange(selector);
            setPicking(false);
          }}
        />
      )}
    </div>
  );
}
