import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import type { WidgetProps } from "../extensions";
import { CodeEditor } from "../form/CodeEditor";

const [PYTHON, JAVASCRIPT] = [python(), javascript()];

export default function Code(props: WidgetProps) {
  return <CodeEditor {...props} language={props.node.props?.language === "python" ? PYTHON : JAVASCRIPT} />;
}
