import { Cpu } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "models",
  label: t("Models", "模型"),
  icon: Cpu,
  order: 10,
  role: "admin",
  load: () => import("@/models/ModelSettings"),
} satisfies SectionEntry;
