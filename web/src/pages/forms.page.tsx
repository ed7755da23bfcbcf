import { ClipboardPen } from "lucide-react";

import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/forms",
  load: () => import("@/forms/FormsPage"),
  nav: { label: t("Forms", "表单"), icon: ClipboardPen, order: 35 },
} satisfies PageEntry;
