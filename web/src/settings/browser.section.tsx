import { Globe } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "browser",
  label: t("Browser logins", "浏览器登录"),
  icon: Globe,
  order: 66,
  role: "builder",
  load: () => import("@/screens/Profiles"),
} satisfies SectionEntry;
