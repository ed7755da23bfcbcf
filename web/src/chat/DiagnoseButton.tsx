import { Stethoscope } from "lucide-react";
import { useNavigate } from "react-router";
import { api, useAct } from "@/api/client";
import type { Result } from "@/runs/useRun";
import { t } from "@/text";
import { Button } from "@/ui";
import { about, begin, useTakeTurn } from "./turns";

/** Has the assistant read a failed run and propose a repair, in the conversation given or in a new one. */
export function DiagnoseButton({ result, conversation }: { result: Result; conversation?: string }) {
  const navigate = useNavigate();
  const takeTurn = useTakeTurn();
  const diagnose = useAct(async () => {
    const id = conversation ?? (await begin()).id;
    const body = { run_id: result.run_id };
    takeTurn({ id, call: () => api.POST("/api/conversations/{id}/diagnose", { ...about(id), body }) });
    if (!conversation) navigate(`/conversations/${id}`);
  });
  return (
    <Button icon={Stethoscope} busy={diagnose.isPending} onClick={() => diagnose.mutate()}>
      {t("Find the cause", "查找原因")}
    </Button>
  );
}
