import type { PageEntry } from "@/shell/entries";

export default {
  path: "/published/:name/chat/:token",
  load: () => import("@/publishing/VisitorChat"),
  open: true,
} satisfies PageEntry;
