import { MenuItem } from "@/ui";
import { workflowPath } from "./paths";
import { TABS } from "./WorkflowTabs";

export const WorkflowLinks = ({ name }: { name: string }) =>
  TABS.map(({ id, label, icon }) => (
    <MenuItem key={id} icon={icon} to={workflowPath(name, id)}>
      {label}
    </MenuItem>
  ));
