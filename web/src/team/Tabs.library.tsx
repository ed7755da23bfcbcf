import { hasRole, useSession } from "@/shell/session";
import { MenuItem } from "@/ui";
import { addressOf, TABS } from "./WorkflowTabs";

export default function WorkflowLinks({ name }: { name: string }) {
  if (!hasRole(useSession(), "builder")) return null;
  return TABS.map(({ id, label, icon }) => (
    <MenuItem key={id} icon={icon} to={addressOf(name, id)}>
      {label}
    </MenuItem>
  ));
}
