import { FolderOpen } from "lucide-react";
import type { SectionEntry } from "@/shell/entries";
import { t } from "@/text";

export default {
  id: "folders",
  label: t("Folders", "文件夹"),
  icon: FolderOpen,
  order: 62,
  role: "builder",
  load: () => import("./Folders"),
} satisfies SectionEntry;
