import type { PageEntry } from "@/shell/entries";

export default {
  path: "/workflows/:name/publish",
  load: () => import("@/publishing/PublishPage"),
  role: "builder",
} satisfies PageEntry;
