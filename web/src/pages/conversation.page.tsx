import type { PageEntry } from "@/shell/entries";

export default {
  path: "/conversations/:id",
  load: () => import("@/chat/ConversationPage"),
  role: "builder",
  wide: true,
} satisfies PageEntry;
