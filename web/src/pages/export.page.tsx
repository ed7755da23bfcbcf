import type { PageEntry } from "@/shell/entries";

export default {
  path: "/workflows/:name/export",
  load: () => import("@/export/ExportPage"),
  role: "builder",
} satisfies PageEntry;
