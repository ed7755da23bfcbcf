import { Users } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "people",
  label: t("People", "成员"),
  icon: Users,
  order: 80,
  role: "admin",
  load: () => import("@/team/People"),
} satisfies SectionEntry;
