import { type Schemas, useApi } from "@/api/client";
import { stringifyJson } from "@/api/json";
import { hasEnded } from "@/runs/useRun";
import { RepairOffer } from "./RepairOffer";
import { RunBrowser } from "./RunBrowser";

export function BrowserOfRun({ result }: { result: Schemas["Result"] }) {
  const isUnderWay = !hasEnded(result);
  const path = { run_id: result.run_id };
  const document = useApi("get", "/api/runs/{run_id}/document", { params: { path } }, { enabled: isUnderWay }).data;
  if (isUnderWay) {
    // Spares every other run the polling.
    const mayBrowse = /"(browser_\w+|subflow)"/.test(stringifyJson(document ?? {}));
    return mayBrowse ? <RunBrowser result={result} /> : null;
  }
  const metChange = [...result.errors, ...result.items].some(({ code }) => code === "UI_NOT_READY");
  return metChange ? <RepairOffer result={result} /> : null;
}
