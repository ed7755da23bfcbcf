import { MessageCircle } from "lucide-react";

import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/",
  load: () => import("@/chat/HomePage"),
  nav: { label: t("Home", "首页"), icon: MessageCircle, order: 10 },
  role: "builder",
} satisfies PageEntry;
