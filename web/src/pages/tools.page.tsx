import { Wrench } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/tools",
  load: () => import("@/tools/ToolsPage"),
  nav: { label: t("Tools", "工具"), icon: Wrench, order: 55 },
  role: "builder",
} satisfies PageEntry;
