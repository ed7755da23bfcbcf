import { Share2 } from "lucide-react";
import type { ActionProps } from "@/editor/extensions";
import { WorkflowLinks } from "@/library/WorkflowLinks";
import { t } from "@/text";
import { Menu } from "@/ui";

export default function Share({ name }: ActionProps) {
  if (name === null) return null;
  return (
    <Menu label={t("Evaluate, publish or export", "评测、发布或导出")} icon={Share2}>
      <WorkflowLinks name={name} />
    </Menu>
  );
}
