import { Database } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "databases",
  label: t("Databases", "数据库"),
  icon: Database,
  order: 63,
  role: "builder",
  load: () => import("./Databases"),
} satisfies SectionEntry;
