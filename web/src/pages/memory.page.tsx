import { Table2 } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: ["/memory", "/memory/:name"],
  load: () => import("@/memory/MemoryPage"),
  nav: { label: t("Saved data", "数据表"), icon: Table2, order: 52 },
  role: "builder",
} satisfies PageEntry;
