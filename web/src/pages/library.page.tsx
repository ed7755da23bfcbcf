import { Workflow } from "lucide-react";

import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/workflows",
  load: () => import("@/library/LibraryPage"),
  nav: { label: t("Workflows", "工作流"), icon: Workflow, order: 20 },
} satisfies PageEntry;
