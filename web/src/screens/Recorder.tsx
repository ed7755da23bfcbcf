import { useState } from "react";
import { api, must, type Schemas, useAct } from "@/api/client";
import type { Graph } from "@/editor/core/document";
import { t } from "@/text";
import { Badge, Button, confirm, Tabs, toast } from "@/ui";
import { LiveBrowser } from "./LiveBrowser";
import { OwnBrowser } from "./OwnBrowser";
import { useOwnBrowser } from "./useLive";

type Tool = NonNullable<Schemas["PickedPoint"]["purpose"]>;

const TOOLS: { id: Tool; label: string; hint: string }[] = [
  {
    id: "click",
    label: t("Use the page", "操作页面"),
    hint: t("What you do here really happens.", "这里的操作会真实生效。"),
  },
  { id: "text", label: t("Read text", "读取文字"), hint: t("Click the text to read.", "点击要读取的文字。") },
  { id: "table", label: t("Read a table", "读取表格"), hint: t("Click inside the table.", "点击表格内任意位置。") },
  {
    id: "success",
    label: t("Sign of success", "成功标志"),
    hint: t("Click what shows that the last action went through.", "点击能说明上一步已成功的内容。"),
  },
];

const VERBS: Record<string, string> = {
  browser_open: t("Open", "打开"),
  browser_goto: t("Go to a page", "跳转网页"),
  browser_input: t("Type into", "填写"),
  browser_click: t("Click", "点击"),
  browser_select: t("Choose", "选择"),
  browser_check: t("Tick", "勾选"),
  browser_press: t("Press a key in", "按键："),
  browser_download: t("Download", "下载"),
  browser_dialog: t("Answer the pop-up", "处理弹窗"),
  browser_tab: t("Switch tab", "切换标签页"),
  browser_read: t("Read", "读取"),
  browser_read_table: t("Read a table", "读取表格"),
};

export function Recorder({
  onDone,
  onClose,
}: {
  onDone: (graph: Graph, forEachRow: boolean) => void;
  onClose: () => void;
}) {
  const browser = useOwnBrowser({ record: true });
  const [tool, setTool] = useState<Tool>("click");
  const params = { path: { id: browser.id ?? "" } };
  const pick = useAct(
    (point: { x: number; y: number }) =>
      must(api.POST("/api/browsers/{id}/pick", { params, body: { ...point, purpose: tool } })),
    { onSuccess: () => setTool("click") },
  );
  const finish = useAct((_forEachRow: boolean) => must(api.POST("/api/browsers/{id}/recording", { params })), {
    onSuccess: ({ nodes, edges, secrets }, forEachRow) => {
      const names = secrets.join(", ");
      if (names) toast(t(`The password is kept as the secret ${names}.`, `密码已保存为密钥 ${names}。`));
      onDone({ nodes, edges } as unknown as Graph, forEachRow);
    },
  });
  const discard = async () => {
    const title = t("Discard this recording?", "放弃这次录制？");
    if (!browser.id || (await confirm({ title, action: t("Discard", "放弃"), danger: true }))) onClose();
  };
  return (
    <OwnBrowser
      title={t("Record browser steps", "录制浏览器操作")}
      browser={browser}
      onClose={discard}
      actions={
        <>
          <Button onClick={discard}>{t("Discard", "放弃")}</Button>
          <Button disabled={finish.isPending} onClick={() => finish.mutate(true)}>
            {t("Once for each row…", "每行执行一次…")}
          </Button>
          <Button kind="primary" busy={finish.isPending} onClick={() => finish.mutate(false)}>
            {t("Add these steps", "添加这些步骤")}
          </Button>
        </>
      }
    >
      {(view) => (
        <div className="recorder">
          <div className="stack">
            <div className="spread">
              <Tabs tabs={TOOLS} value={tool} onChange={setTool} />
              <span className="small muted">{TOOLS.find(({ id }) => id === tool)?.hint}</span>
            </div>
            <LiveBrowser view={view} onPick={tool === "click" ? undefined : pick.mutate} />
          </div>
          <div className="stack tight">
            <h3 id="recorded-steps">{t("Recorded steps", "已录制的步骤")}</h3>
            <ol aria-labelledby="recorded-steps">
              {view.steps.map((step, index) => (
                <li key={index}>
                  <span className="muted">{VERBS[step.type]}</span> {step.name}
                  {step.value && <div className="small mono">{step.value}</div>}
                  {step.has_pager !== null && (
                    <div className="small muted">
                      {step.has_pager
                        ? t("Found a “next” button: every page is read.", "已找到“下一页”，会读取所有页。")
                        : t("No “next” button found: only this page is read.", "没有找到“下一页”，只读取本页。")}
                    </div>
                  )}
                  {step.is_irreversible && (
                    <div className="row">
                      <Badge tone="warn">{t("Cannot be undone", "不可撤销")}</Badge>
                      <Badge tone={step.is_verified ? "good" : undefined}>
                        {step.is_verified ? t("Verified", "会核对结果") : t("No sign of success", "缺少成功标志")}
                      </Badge>
                    </div>
                  )}
                </li>
              ))}
            </ol>
          </div>
        </div>
      )}
    </OwnBrowser>
  );
}
