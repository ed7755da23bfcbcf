import type { PageEntry } from "@/shell/entries";

export default {
  path: "/evaluations/:id",
  load: () => import("@/evaluation/ReportPage"),
  role: "builder",
} satisfies PageEntry;
