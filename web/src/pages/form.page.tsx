import type { PageEntry } from "@/shell/entries";

export default {
  path: "/published/:name/form/:token",
  load: () => import("@/forms/FormPage"),
  open: true,
} satisfies PageEntry;
