import { Send } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: "/channels",
  load: () => import("@/channels/ChannelsPage"),
  nav: { label: t("Channels", "渠道"), icon: Send, order: 60 },
  role: "builder",
} satisfies PageEntry;
