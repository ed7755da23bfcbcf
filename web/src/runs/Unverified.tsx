import { api, must, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Notice } from "@/ui";
import { hasEnded, type Result } from "./useRun";

/** The way to send a step again that its verification did not find. */
export function Unverified({ result }: { result: Result }) {
  const params = { path: { run_id: result.run_id } };
  const ask = useAct(() => must(api.POST("/api/runs/{run_id}/ask", { params })));
  const isUnverified = [...result.errors, ...result.items].some(({ code }) => code === "VERIFY_FAILED");
  if (!isUnverified || !hasEnded(result) || result.undo) return null;
  return (
    <Notice tone="warn" title={t("Did it go through?", "是否已提交成功？")}>
      <div className="stack">
        <p>
          {t(
            "Look in the other system. If the entry is missing, Sayso can enter it again. It checks once more and asks you first.",
            "请到对方系统中查看。如果确实没有这条记录，可以让 Sayso 重新录入。它会先再核实一次，并请你确认。",
          )}
        </p>
        <div>
          <Button small busy={ask.isPending} onClick={() => ask.mutate()}>
            {t("It did not go through…", "没有提交成功…")}
          </Button>
        </div>
      </div>
    </Notice>
  );
}
