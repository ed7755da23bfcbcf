import { BookUser } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "systems",
  label: t("Address book", "系统地址簿"),
  icon: BookUser,
  order: 64,
  role: "builder",
  load: () => import("./Systems"),
} satisfies SectionEntry;
