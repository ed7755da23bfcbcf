import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { asText } from "@/editor/form/TemplateInput";
import { cellText } from "@/editor/run/cells";
import { InputsForm } from "@/editor/run/InputsForm";
import { type Given, inputOf } from "@/editor/run/inputs";
import { when } from "@/format";
import { workflowPath } from "@/library/paths";
import { t } from "@/text";
import { Badge, Button, Empty, FormDialog, Loaded, Notice, Section, Switch } from "@/ui";

type Schedule = Schemas["ScheduleView"];

export default function Schedules() {
  const schedules = useApi("get", "/api/schedules");
  return (
    <Section
      title={t("Schedules", "定时任务")}
      description={t(
        "Workflows that start by themselves, at a time or when a file arrives, while Sayso is running.",
        "Sayso 运行期间，到点或有新文件时自动启动的工作流。",
      )}
    >
      <Loaded query={schedules}>
        {(all) =>
          all.length ? (
            <ul className="card list">
              {all.map((schedule) => (
                <ScheduleRow key={schedule.workflow} schedule={schedule} />
              ))}
            </ul>
          ) : (
            <Empty icon={CalendarClock} title={t("No workflow has a schedule", "还没有定时工作流")}>
              {t(
                "Add a schedule or a watched folder to a workflow and save it. Then turn it on here.",
                "给工作流添加定时或文件夹监听节点并保存，然后在这里开启。",
              )}
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const { workflow: name, is_on, version, latest_version, next_times, timezone } = schedule;
  const [isAsking, setAsking] = useState(false);
  const turnOff = useAct(() => must(api.DELETE("/api/schedules/{name}", { params: { path: { name } } })));
  const given = Object.entries(schedule.inputs).filter(([, value]) => value !== null);
  const next = is_on && next_times.length > 0 && when(next_times[0], timezone);
  return (
    <li className="stack tight">
      <div className="spread">
        <div className="grow">
          <div className="row">
            <Link to={workflowPath(name)}>
              <strong>{name}</strong>
            </Link>
            {is_on && <Badge>{t(`Version ${version}`, `第 ${version} 版`)}</Badge>}
            {version === latest_version && !schedule.is_current && (
              <Badge tone="info">{t("An agent or sub-flow was edited", "智能体或子流程已修改")}</Badge>
            )}
            {schedule.consent && <Badge tone="warn">{t("Runs without confirmation", "无需确认即执行")}</Badge>}
          </div>
          <div className="small muted">
            {schedule.words}
            {next && t(` · Next: ${next}`, ` · 下次：${next}`)}
          </div>
          {given.length > 0 && (
            <div className="small muted lines">
              {given.map(([key, value]) => `${key}${t(": ", "：")}${cellText(value)}`).join(" · ")}
            </div>
          )}
        </div>
        {is_on && (
          <Button small onClick={() => setAsking(true)}>
            {version < latest_version
              ? t(`Switch to version ${latest_version}`, `改用第 ${latest_version} 版`)
              : schedule.is_current
                ? t("Change", "修改")
                : t("Use the changes", "采用这些修改")}
          </Button>
        )}
        <Switch
          label={<span className="unseen">{name}</span>}
          checked={is_on}
          onChange={(on) => (on ? setAsking(true) : turnOff.mutate())}
        />
      </div>
      {schedule.warning && <Notice tone="warn">{schedule.warning}</Notice>}
      {isAsking && <TurnOnDialog schedule={schedule} onClose={() => setAsking(false)} />}
    </li>
  );
}

function TurnOnDialog({ schedule, onClose }: { schedule: Schedule; onClose: () => void }) {
  const name = schedule.workflow;
  const params = { path: { name } };
  const terms = useApi("get", "/api/schedules/{name}/proposal", { params }, { gcTime: 0 });
  const asking = { nodes: [{ type: "input", props: { fields: terms.data?.fields } }] };
  const [inputs, setInputs] = useState<Given>(() =>
    Object.fromEntries(
      Object.entries(schedule.inputs).flatMap(([key, value]) =>
        value === null ? [] : [[key, typeof value === "boolean" ? value : asText(value)]],
      ),
    ),
  );
  const [consent, setConsent] = useState(schedule.consent);
  return (
    <FormDialog
      title={schedule.is_on ? name : t(`Turn on “${name}”`, `开启“${name}”`)}
      action={schedule.is_on ? t("Save", "保存") : t("Turn on", "开启")}
      disabled={!terms.data}
      submit={() =>
        must(
          api.PUT("/api/schedules/{name}", {
            params,
            body: { inputs: inputOf(asking, inputs), consent, version: terms.data?.version },
          }),
        )
      }
      onClose={onClose}
    >
      <Loaded query={terms}>
        {({ version, irreversible }) => (
          <>
            <p className="muted">
              {t(
                `Version ${version} will run. After later changes, switch the schedule to the new version here.`,
                `将运行第 ${version} 版。之后的修改需要在这里切换版本才会生效。`,
              )}
            </p>
            <InputsForm document={asking} values={inputs} onChange={setInputs} />
            {irreversible.length > 0 && (
              <>
                <Notice tone="warn" title={t("These steps cannot be undone", "这些步骤不可撤销")}>
                  {irreversible.join(t(", ", "、"))}
                </Notice>
                <Switch
                  label={t("Run them without asking for confirmation", "允许直接执行，不再每次询问")}
                  checked={consent}
                  onChange={setConsent}
                />
              </>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
