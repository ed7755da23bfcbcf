import type { PageEntry } from "@/shell/entries";

export default {
  path: "/examples/:id",
  load: () => import("@/examples/ExamplePage"),
  role: "builder",
} satisfies PageEntry;
