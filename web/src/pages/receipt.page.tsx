import type { PageEntry } from "@/shell/entries";

export default {
  path: "/receipts/:receipt",
  load: () => import("@/forms/ReceiptPage"),
  open: true,
} satisfies PageEntry;
