import { SlidersHorizontal } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "general",
  label: t("General", "通用"),
  icon: SlidersHorizontal,
  order: 0,
  load: () => import("./General"),
} satisfies SectionEntry;
