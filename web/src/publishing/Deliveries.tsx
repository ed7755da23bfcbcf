import { Link } from "react-router";
import { api, useAct, useApi } from "@/api/client";
import { ago } from "@/format";
import { useWorkflowName } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Badge, Button } from "@/ui";

const LATEST = 5;
const STATES = {
  delivered: <Badge tone="good">{t("Delivered", "已送达")}</Badge>,
  pending: <Badge tone="warn">{t("Sending", "发送中")}</Badge>,
  failed: <Badge tone="bad">{t("Failed", "已放弃")}</Badge>,
};

/** The latest few callbacks, and any older one that has not arrived. */
export function Deliveries() {
  const { name, params } = useWorkflowName();
  const deliveries = useApi("get", "/api/workflows/{name}/callbacks", { params }, { refetchInterval: 5000 }).data ?? [];
  const again = useAct((delivery_id: string) =>
    api.POST("/api/workflows/{name}/callbacks/{delivery_id}/send", { params: { path: { name, delivery_id } } }),
  );
  return deliveries
    .filter(({ status }, index) => index < LATEST || status !== "delivered")
    .map(({ id, run_id, status, created_at, error }) => (
      <div key={id} className="row">
        {STATES[status]}
        <Link to={`/runs/${run_id}`}>{ago(created_at)}</Link>
        <span className="grow clip small muted" title={error ?? undefined}>
          {error}
        </span>
        <Button small kind="quiet" onClick={() => again.mutate(id)}>
          {t("Send again", "重新发送")}
        </Button>
      </div>
    ));
}
