import { Plug } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "connections",
  label: t("Connections", "连接"),
  icon: Plug,
  order: 62,
  role: "builder",
  load: () => import("@/connections/Connections"),
} satisfies SectionEntry;
