import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, must, useApi } from "@/api/client";
import { VersionField } from "@/library/VersionField";
import { useWorkflowName } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Button, FormDialog, IconButton, Notice, Switch } from "@/ui";
import { type Report, SCORERS, type Scorer } from "./words";
import "./evaluation.css";

export function StartDialog({ dataSet, last, onClose }: { dataSet: string; last?: Report; onClose: () => void }) {
  const { params } = useWorkflowName();
  const navigate = useNavigate();
  const latest = useApi("get", "/api/workflows/{name}", { params }).data?.version ?? 1;
  const [version, setVersion] = useState<number | null>(null);
  const [scorers, setScorers] = useState<Scorer[]>(last?.scorers ?? [{ kind: "exact", value: null }]);
  const [isLive, setLive] = useState(false);
  const set = (index: number, scorer: Scorer) => setScorers(scorers.map((each, at) => (at === index ? scorer : each)));
  return (
    <FormDialog
      title={t(`Evaluate on “${dataSet}”`, `用“${dataSet}”评测`)}
      action={t("Start", "开始")}
      submit={() =>
        must(
          api.POST("/api/workflows/{name}/evaluations", {
            params,
            body: { data_set: dataSet, version, scorers, rehearse: !isLive },
          }),
        )
      }
      onDone={({ id }) => navigate(`/evaluations/${id}`)}
      onClose={onClose}
    >
      <VersionField latest={latest} value={version ?? latest} onChange={setVersion} />
      <div className="stack tight">
        <strong>{t("A case passes if its output meets all of these", "输出满足以下全部条件才算通过")}</strong>
        {scorers.map(({ kind, value }, index) => (
          <div key={index} className="scorer">
            <select
              aria-label={t("Scorer", "评分方式")}
              value={kind}
              onChange={(event) => set(index, { kind: event.target.value as Scorer["kind"], value: null })}
            >
              {Object.entries(SCORERS).map(([id, { label }]) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
            <input
              aria-label={t("Value", "取值")}
              disabled={!SCORERS[kind].placeholder}
              placeholder={SCORERS[kind].placeholder}
              value={value ?? ""}
              onChange={(event) => set(index, { kind, value: event.target.value || null })}
            />
            <IconButton
              icon={X}
              label={t("Remove", "移除")}
              disabled={scorers.length === 1}
              onClick={() => setScorers(scorers.filter((_, at) => at !== index))}
            />
          </div>
        ))}
        <div>
          <Button
            small
            kind="quiet"
            icon={Plus}
            onClick={() => setScorers([...scorers, { kind: "contains", value: null }])}
          >
            {t("Add a scorer", "添加评分方式")}
          </Button>
        </div>
      </div>
      <Switch label={t("Perform every step for real", "实际执行所有步骤")} checked={isLive} onChange={setLive} />
      {isLive ? (
        <Notice tone="warn">
          {t(
            "Irreversible steps are sent for every case, with no confirmation. Approvals are still rejected.",
            "每个用例都会执行不可撤销的步骤，且不再确认。审批仍按拒绝处理。",
          )}
        </Notice>
      ) : (
        <p className="small muted">
          {t(
            "It runs as a rehearsal: nothing is sent, and approvals are rejected.",
            "默认以演练方式运行：不会对外发送任何内容，审批按拒绝处理。",
          )}
        </p>
      )}
    </FormDialog>
  );
}
