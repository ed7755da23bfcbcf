import type { Role } from "@/shell/session";
import { t } from "@/text";

export const ROLES: Record<Role, { label: string; may: string }> = {
  runner: {
    label: t("Runner", "使用者"),
    may: t("Runs workflows, and answers what is asked of them.", "运行工作流，处理交给自己的审批和问题。"),
  },
  builder: {
    label: t("Builder", "搭建者"),
    may: t("Also builds, evaluates and publishes, and sees every run.", "还可以搭建、评测和发布，并查看所有运行记录。"),
  },
  admin: {
    label: t("Admin", "管理员"),
    may: t("Also manages people, secrets and settings.", "还可以管理成员、密钥和设置。"),
  },
};
