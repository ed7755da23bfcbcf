import { useEffect, useState } from "react";
import { api, must, type Schemas, useAct } from "@/api/client";
import { containersOf, type FlowDocument, type FlowNode, indexOf, reach } from "@/editor/core/document";
import { t } from "@/text";
import { Button, Tabs } from "@/ui";
import { LiveBrowser } from "./LiveBrowser";
import { OwnBrowser } from "./OwnBrowser";
import { useOwnBrowser } from "./useLive";

/** The nodes that run before this one, in their order. */
function leadingTo(document: FlowDocument, id: string): FlowNode[] {
  const index = indexOf(document);
  const levels = [...containersOf(document, id), id];
  levels.sort((a, b) => containersOf(document, a).length - containersOf(document, b).length);
  return levels.flatMap((level) => {
    const graph = index.get(level)?.graph ?? document;
    const depth = (node: FlowNode) => reach(graph, node.id, "up").size;
    const above = reach(graph, level, "up");
    return graph.nodes
      .filter((node) => node.id !== level && above.has(node.id) && /^(browser_|input$)/.test(node.type))
      .sort((a, b) => depth(a) - depth(b));
  });
}

const PURPOSES: Record<string, "text" | "table"> = {
  browser_read: "text",
  browser_read_list: "text",
  browser_wait: "text",
  browser_read_table: "table",
};

export const purposeOf = (node: FlowNode, isNextPage: boolean) => (!isNextPage && PURPOSES[node.type]) || "click";

type Props = {
  document: FlowDocument;
  node: FlowNode;
  purpose: Schemas["PickedPoint"]["purpose"];
  onPick: (selector: string) => void;
  onClose: () => void;
};

export function Picker({ document, node, purpose, onPick, onClose }: Props) {
  const browser = useOwnBrowser();
  const [mode, setMode] = useState<"pick" | "use">("pick");
  const [before] = useState(() => leadingTo(document, node.id));
  useEffect(() => {
    if (before.some(({ type }) => type === "browser_open")) browser.open(before);
  }, [before, browser.open]);
  const pick = useAct((point: { x: number; y: number }) =>
    must(
      api.POST("/api/browsers/{id}/pick", { params: { path: { id: browser.id ?? "" } }, body: { ...point, purpose } }),
    ),
  );
  const picked = pick.data?.selector;
  return (
    <OwnBrowser
      title={t("Pick an element", "选取元素")}
      browser={browser}
      onClose={onClose}
      actions={
        <>
          <code className="grow live-picked">{picked}</code>
          <Button kind="primary" disabled={!picked} busy={pick.isPending} onClick={() => picked && onPick(picked)}>
            {t("Use this element", "使用此元素")}
          </Button>
        </>
      }
    >
      {(view) => (
        <>
          <div className="spread">
            <Tabs
              value={mode}
              onChange={setMode}
              tabs={[
                { id: "pick", label: t("Pick", "选取") },
                { id: "use", label: t("Use the page", "操作页面") },
              ]}
            />
            <span className="small muted">
              {mode === "pick"
                ? t("Click the element. The page does not get the click.", "点击要选的元素，页面不会收到这次点击。")
                : t("What you do here really happens.", "这里的操作会真实生效。")}
            </span>
          </div>
          <LiveBrowser view={view} onPick={mode === "pick" ? pick.mutate : undefined} />
        </>
      )}
    </OwnBrowser>
  );
}
