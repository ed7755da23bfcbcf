import { MessageCircle } from "lucide-react";

import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/",
  load: () => import("@/home/Home"),
  nav: { label: t("Home", "首页"), icon: MessageCircle, order: 10 },
} satisfies PageEntry;
