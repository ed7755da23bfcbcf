import type { PageEntry } from "@/shell/entries";

export default {
  path: "/workflows/:name/evaluate",
  load: () => import("@/evaluation/EvaluatePage"),
  role: "builder",
} satisfies PageEntry;
