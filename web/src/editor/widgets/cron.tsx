import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { api, must } from "@/api/client";
import { locale, t } from "@/text";
import { cronOf, INTERVALS, type Rhythm, type Timing, timingOf, USUAL } from "../core/cron";
import type { WidgetProps } from "../extensions";
import { asText, TemplateInput } from "../form/TemplateInput";
import { useSettled } from "../requests";
import { twoDigits, WEEKDAYS } from "../words";

const RHYTHMS: Record<Rhythm | "custom", string> = {
  daily: t("Every day", "每天"),
  weekly: t("Every week", "每周"),
  monthly: t("Every month", "每月"),
  hourly: t("Every hour", "每小时"),
  minutes: t("Every few minutes", "每隔几分钟"),
  custom: t("Cron expression", "Cron 表达式"),
};
const upTo = (count: number) => [...Array(count).keys()];

export default function Cron(props: WidgetProps) {
  const { id, value, onChange } = props;
  const [isCustom, setCustom] = useState(false);
  const timing = isCustom ? null : timingOf(asText(value));
  const rhythm = timing?.rhythm ?? (value || isCustom ? "custom" : "");
  const change = (part: Partial<Timing>) => onChange(cronOf({ ...(timing ?? USUAL), ...part }));
  const select = (label: string, key: keyof Timing, options: [number | string, string][]) => (
    <select
      aria-label={label}
      value={String(timing?.[key])}
      onChange={({ target }) => change({ [key]: options[target.selectedIndex]?.[0] })}
    >
      {options.map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
  return (
    <div className="ed-collection">
      <select
        id={id}
        value={rhythm}
        onChange={({ target }) => {
          setCustom(target.value === "custom");
          if (target.value !== "custom") change({ rhythm: target.value as Rhythm });
        }}
      >
        {!rhythm && <option value="">{t("Not set", "未选择")}</option>}
        {Object.entries(RHYTHMS).map(([name, words]) => (
          <option key={name} value={name}>
            {words}
          </option>
        ))}
      </select>
      {rhythm === "custom" && (
        <TemplateInput
          {...props}
          id={`${id}-text`}
          label={RHYTHMS.custom}
          placeholder="0 9 * * 1-5"
          onChange={(typed) => {
            setCustom(true);
            onChange(typed);
          }}
        />
      )}
      {timing?.rhythm === "weekly" && (
        <div className="ed-weekdays">
          {[1, 2, 3, 4, 5, 6, 0].map((day) => {
            const others = timing.weekdays.filter((other) => other !== day);
            const isOn = timing.weekdays.includes(day);
            return (
              <button
                key={day}
                type="button"
                aria-pressed={isOn}
                onClick={() => change({ weekdays: isOn && others.length ? others : [...others, day] })}
              >
                {WEEKDAYS[day]}
              </button>
            );
          })}
        </div>
      )}
      {timing && (
        <div className="ed-beside">
          {rhythm === "minutes" &&
            select(
              t("Interval", "间隔"),
              "every",
              INTERVALS.map((every) => [every, t(`${every} min`, `${every} 分钟`)]),
            )}
          {rhythm === "monthly" &&
            select(t("Day", "日期"), "day", [
              ...upTo(31).map((day): [string, string] => [`${day + 1}`, t(`Day ${day + 1}`, `${day + 1} 日`)]),
              ["L", t("Last day", "最后一天")],
            ])}
          {rhythm !== "minutes" &&
            rhythm !== "hourly" &&
            select(
              t("Hour", "时"),
              "hour",
              upTo(24).map((hour) => [hour, twoDigits(hour)]),
            )}
          {rhythm !== "minutes" && (
            <>
              {" "}
              :{" "}
              {select(
                t("Minute", "分"),
                "minute",
                upTo(60).map((minute) => [minute, twoDigits(minute)]),
              )}
            </>
          )}
        </div>
      )}
      {Boolean(value) && <NextTimes {...props} />}
    </div>
  );
}

function NextTimes({ node, document }: WidgetProps) {
  const body = { props: useSettled(node.props) ?? {}, timezone: document.timezone as string | undefined };
  const { data } = useQuery({
    queryKey: ["schedule", body],
    retry: false,
    placeholderData: keepPreviousData,
    queryFn: () => must(api.POST("/api/editor/schedule", { body })),
  });
  if (!data) return null;
  // Each time is shown as the clock reads it in the schedule's own zone.
  const format = new Intl.DateTimeFormat(locale, {
    dateStyle: "full",
    timeStyle: "short",
    hourCycle: "h23",
    timeZone: "UTC",
  });
  return (
    <div className="ed-next-times">
      <strong>{data.words}</strong>
      <ol aria-label={t("Next times", "接下来的时间")}>
        {data.next_times.map((time) => (
          <li key={time}>{format.format(new Date(`${time.slice(0, 19)}Z`))}</li>
        ))}
      </ol>
      {data.warning && (
        <p className="ed-fault" data-warning>
          {data.warning}
        </p>
      )}
      <p className="ed-help">
        {t("It runs only after you save it and turn it on. ", "保存并开启后才会自动运行。")}
        <Link to="/settings/schedules">{t("Open the schedules", "前往定时任务")}</Link>
      </p>
    </div>
  );
}
