import { History } from "lucide-react";

import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/runs",
  load: () => import("@/runs/HistoryPage"),
  nav: { label: t("Runs", "运行记录"), icon: History, order: 40 },
} satisfies PageEntry;
