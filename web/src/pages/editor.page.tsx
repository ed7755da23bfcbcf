import type { PageEntry } from "@/shell/entries";

export default {
  path: ["/new", "/workflows/:name"],
  load: () => import("@/editor/EditorPage"),
  role: "builder",
  wide: true,
} satisfies PageEntry;
