import { CalendarClock } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "schedules",
  label: t("Schedules", "定时任务"),
  icon: CalendarClock,
  order: 15,
  role: "builder",
  load: () => import("./Schedules"),
} satisfies SectionEntry;
