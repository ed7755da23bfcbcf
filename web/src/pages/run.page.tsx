import type { PageEntry } from "@/shell/entries";

export default {
  path: "/runs/:id",
  load: () => import("@/runs/RunPage"),
} satisfies PageEntry;
