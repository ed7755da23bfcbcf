import { FlaskConical, Globe, PackageOpen, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { t } from "@/text";
import { Button, Page, Tabs } from "@/ui";
import "./team.css";

export const TABS = [
  { id: "evaluate", label: t("Evaluate", "评测"), icon: FlaskConical },
  { id: "publish", label: t("Publish", "发布"), icon: Globe },
  { id: "export", label: t("Export", "导出"), icon: PackageOpen },
] as const;

type Tab = (typeof TABS)[number]["id"];

export const addressOf = (name: string, tab?: Tab) => `/workflows/${encodeURIComponent(name)}${tab ? `/${tab}` : ""}`;

/** The workflow that the address names, and the same as a request's parameters. */
export function useWorkflowName() {
  const name = useParams().name ?? "";
  return { name, params: { path: { name } } };
}

export function WorkflowTabs({ tab, children }: { tab: Tab; children: ReactNode }) {
  const { name } = useWorkflowName();
  const navigate = useNavigate();
  return (
    <Page
      title={name}
      actions={
        <Button icon={Workflow} to={addressOf(name)}>
          {t("Open in the editor", "在编辑器中打开")}
        </Button>
      }
    >
      <Tabs tabs={TABS} value={tab} onChange={(chosen) => navigate(addressOf(name, chosen))} />
      {children}
    </Page>
  );
}
