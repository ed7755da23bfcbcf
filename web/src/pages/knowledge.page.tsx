import { BookOpen } from "lucide-react";
import type { PageEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  path: ["/knowledge", "/knowledge/:name"],
  load: () => import("@/knowledge/KnowledgePage"),
  nav: { label: t("Knowledge", "知识库"), icon: BookOpen, order: 50 },
  role: "builder",
} satisfies PageEntry;
