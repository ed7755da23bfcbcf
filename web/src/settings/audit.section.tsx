import { ScrollText } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "audit",
  label: t("Audit log", "审计日志"),
  icon: ScrollText,
  order: 85,
  role: "admin",
  load: () => import("@/team/AuditLog"),
} satisfies SectionEntry;
