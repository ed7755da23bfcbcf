import { Settings } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: ["/settings", "/settings/:section"],
  load: () => import("@/settings/SettingsPage"),
  nav: { label: t("Settings", "设置"), icon: Settings, order: 1000 },
} satisfies PageEntry;
