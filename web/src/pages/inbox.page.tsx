import { Inbox } from "lucide-react";
import { WaitingCount } from "@/inbox/WaitingCount";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/inbox",
  load: () => import("@/inbox/InboxPage"),
  nav: { label: t("Inbox", "待办"), icon: Inbox, order: 30, badge: WaitingCount },
} satisfies PageEntry;
