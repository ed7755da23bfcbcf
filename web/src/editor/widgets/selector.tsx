import { Crosshair } from "lucide-react";
import { useState } from "react";
import { Picker, purposeOf } from "@/screens/Picker";
import { t } from "@/text";
import { IconButton } from "@/ui";
import type { WidgetProps } from "../extensions";
import { TemplateInput } from "../form/TemplateInput";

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
          purpose={purposeOf(props.node, isNextPage)}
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
