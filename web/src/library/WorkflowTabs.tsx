import { FlaskConical, Globe, PackageOpen, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { useApi } from "@/api/client";
import { Missing, Subject } from "@/shell/Missing";
import { t } from "@/text";
import { Button, Page, Tabs } from "@/ui";
import { workflowPath } from "./paths";

export const TABS = [
  { id: "evaluate", label: t("Evaluate", "评测"), icon: FlaskConical },
  { id: "publish", label: t("Publish", "发布"), icon: Globe },
  { id: "export", label: t("Export", "导出"), icon: PackageOpen },
] as const;

type Tab = (typeof TABS)[number]["id"];

/** The workflow that the address names, and the same as a request's parameters. */
export function useWorkflowName() {
  const name = useParams().name ?? "";
  return { name, params: { path: { name } } };
}

export const NoSuchWorkflow = () => (
  <Missing
    title={t("There is no such workflow", "找不到这个工作流")}
    to="/workflows"
    label={t("All workflows", "全部工作流")}
  />
);

export function WorkflowTabs({ tab, children }: { tab: Tab; children: ReactNode }) {
  const { name, params } = useWorkflowName();
  const saved = useApi("get", "/api/workflows/{name}", { params });
  const navigate = useNavigate();
  return (
    <Subject query={saved} missing={<NoSuchWorkflow />}>
      {() => (
        <Page
          title={name}
          actions={
            <Button icon={Workflow} to={workflowPath(name)}>
              {t("Open in the editor", "在编辑器中打开")}
            </Button>
          }
        >
          <Tabs tabs={TABS} value={tab} onChange={(chosen) => navigate(workflowPath(name, chosen))} />
          {children}
        </Page>
      )}
    </Subject>
  );
}
