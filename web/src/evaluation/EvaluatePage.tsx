import { FlaskConical, History, Play } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, upload, useAct, useApi } from "@/api/client";
import { fieldsOf } from "@/editor/run/inputs";
import { ago, count } from "@/format";
import { useWorkflowName, WorkflowTabs } from "@/library/WorkflowTabs";
import { personName } from "@/runs/words";
import { t } from "@/text";
import {
  Button,
  Card,
  confirm,
  DeleteButton,
  Empty,
  ErrorNotice,
  Field,
  FilePicker,
  FormDialog,
  Loaded,
  Section,
  textOf,
  toast,
  usesNotice,
} from "@/ui";
import { StartDialog } from "./StartDialog";
import { SCORERS, Standing, titleOf } from "./words";

const DATA_SET = "/api/workflows/{name}/data-sets/{data_set}";

export default function EvaluatePage() {
  const { name, params } = useWorkflowName();
  const dataSets = useApi("get", "/api/workflows/{name}/data-sets", { params });
  const reports =
    useApi(
      "get",
      "/api/workflows/{name}/evaluations",
      { params },
      {
        refetchInterval: ({ state }) => state.data?.some(({ status }) => status === "running") && 1000,
      },
    ).data ?? [];
  const saved = useApi("get", "/api/workflows/{name}", { params }).data;
  const columns = [...(saved ? fieldsOf(saved.document) : []).map((field) => field.name), t("expected", "期望")];
  const [starting, setStarting] = useState<string | null>(null);
  const [isFromRuns, setFromRuns] = useState(false);
  const at = (data_set: string) => ({ path: { name, data_set } });
  const mayTake = async (data_set: string) =>
    !dataSets.data?.some((each) => each.name === data_set) ||
    confirm({
      title: t(`Replace “${data_set}”?`, `替换“${data_set}”？`),
      body: (
        <>
          {await usesNotice("data_set", `${name}/${data_set}`)}
          <p>{t("A data set has this name. Its cases will be lost.", "已有同名的数据集，它的用例将被覆盖。")}</p>
        </>
      ),
      action: t("Replace", "替换"),
      danger: true,
    });
  const add = useAct(
    async (file: File) => {
      const data_set = file.name.replace(/\.[^.]+$/, "");
      if (!(await mayTake(data_set))) return;
      await api.PUT(DATA_SET, { params: at(data_set), body: { upload: (await upload(file)).id } });
      toast(t("The cases are saved", "用例已保存"));
    },
    { quiet: true },
  );
  return (
    <WorkflowTabs tab="evaluate">
      <Section
        title={t("Data sets", "数据集")}
        actions={
          <>
            <Button icon={History} onClick={() => setFromRuns(true)}>
              {t("From past runs", "取自历史运行")}
            </Button>
            <FilePicker
              label={t("Upload a sheet", "上传表格")}
              accept=".xlsx,.xls,.ods,.csv,.tsv"
              busy={add.isPending}
              onFiles={([file]) => file && add.mutate(file)}
            />
          </>
        }
      >
        <ErrorNotice error={add.error} />
        <Loaded query={dataSets}>
          {(found) =>
            found.length === 0 ? (
              <Empty icon={FlaskConical} title={t("Try it on many cases at once", "一次用多个用例检验工作流")}>
                {t(
                  `Upload a sheet with one case a row, and these columns: ${columns.join(", ")}.`,
                  `上传一张表格，每行一个用例，包含以下各列：${columns.join("、")}。`,
                )}
              </Empty>
            ) : (
              <Card className="list">
                {found.map((each) => (
                  <div key={each.name} className="spread">
                    <div className="grow">
                      <strong>{each.name}</strong>
                      <div className="small muted">
                        {t(`Cases: ${count(each.count)}`, `${count(each.count)} 个用例`)} · {ago(each.saved_at)}
                      </div>
                    </div>
                    <DeleteButton
                      kind="data_set"
                      usedAs={`${name}/${each.name}`}
                      name={each.name}
                      consequence={t("Evaluations that used it keep their results.", "已有的评测结果会保留。")}
                      remove={() => api.DELETE(DATA_SET, { params: at(each.name) })}
                    />
                    <Button small kind="primary" icon={Play} onClick={() => setStarting(each.name)}>
                      {t("Evaluate", "评测")}
                    </Button>
                  </div>
                ))}
              </Card>
            )
          }
        </Loaded>
      </Section>
      {reports.length > 0 && (
        <Section title={t("Evaluations", "评测记录")}>
          <Card className="list">
            {reports.map((report) => (
              <div key={report.id} className="spread">
                <div>
                  <Link to={`/evaluations/${report.id}`}>{titleOf(report)}</Link>
                  <div className="small muted">
                    {[
                      ...report.scorers.map(({ kind }) => SCORERS[kind].label),
                      personName(report.started_by),
                      ago(report.started_at),
                    ].join(" · ")}
                  </div>
                </div>
                <Standing report={report} />
              </div>
            ))}
          </Card>
        </Section>
      )}
      {starting && (
        <StartDialog
          dataSet={starting}
          last={reports.find((each) => each.data_set === starting)}
          onClose={() => setStarting(null)}
        />
      )}
      {isFromRuns && (
        <FormDialog
          title={t("From past runs", "取自历史运行")}
          submit={async (fields) =>
            (await mayTake(textOf(fields, "name"))) &&
            api.PUT(DATA_SET, { params: at(textOf(fields, "name")), body: { limit: Number(textOf(fields, "limit")) } })
          }
          onClose={() => setFromRuns(false)}
        >
          <p className="muted">
            {t(
              "Each successful run becomes a case, with its output as what is expected.",
              "每次成功的运行成为一个用例，其输出即为期望结果。",
            )}
          </p>
          <Field label={t("Name", "名称")}>
            <input name="name" required pattern="[^\/]+" defaultValue={t("Past runs", "历史运行")} />
          </Field>
          <Field label={t("How many of the latest", "取最近多少次")}>
            <input name="limit" type="number" min={1} max={10_000} required defaultValue={100} />
          </Field>
        </FormDialog>
      )}
    </WorkflowTabs>
  );
}
