import { BookA } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "glossary",
  label: t("Glossary", "术语表"),
  icon: BookA,
  order: 65,
  role: "builder",
  load: () => import("./Glossary"),
} satisfies SectionEntry;
