import { Bot } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/agents",
  load: () => import("@/agents/AgentsPage"),
  nav: { label: t("Agents", "智能体"), icon: Bot, order: 45 },
  role: "builder",
} satisfies PageEntry;
