import { KeyRound } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "secrets",
  label: t("Secrets", "密钥"),
  icon: KeyRound,
  order: 60,
  role: "admin",
  load: () => import("./Secrets"),
} satisfies SectionEntry;
