import { useApi } from "@/api/client";
import { useWorkflowName } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Field, Loaded } from "@/ui";
import type { Publication } from "./PublishPage";

export function GateFields({ gate }: { gate: Publication["options"]["gate"] }) {
  const { params } = useWorkflowName();
  const query = useApi("get", "/api/workflows/{name}/data-sets", { params });
  return (
    <Loaded query={query}>
      {(dataSets) => (
        <>
          <Field
            label={t("Data set", "数据集")}
            hint={dataSets.length === 0 && t("Make one under Evaluate first.", "请先在“评测”中创建数据集。")}
          >
            <select name="data_set" required defaultValue={gate?.data_set}>
              {dataSets.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label={t("Lowest pass rate (%)", "最低通过率（%）")}>
            <input
              name="percent"
              type="number"
              min={0}
              max={100}
              step="any"
              required
              defaultValue={Math.round((gate?.min_pass_rate ?? 1) * 1e4) / 100}
            />
          </Field>
        </>
      )}
    </Loaded>
  );
}
