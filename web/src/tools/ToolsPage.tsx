import { useSearchParams } from "react-router";
import { useApi } from "@/api/client";
import { t } from "@/text";
import { Loaded, Page, Tabs } from "@/ui";
import { Skills } from "./Skills";
import { Sources } from "./Sources";

const TABS = [
  { id: "tools", label: t("Tools", "工具") },
  { id: "skills", label: t("Skills", "技能") },
] as const;

export default function ToolsPage() {
  const [search, setSearch] = useSearchParams();
  const tab = search.get("tab") === "skills" ? "skills" : "tools";
  const tools = useApi("get", "/api/tools");
  return (
    <Page
      title={t("Tools", "工具")}
      description={t(
        "For agents and the tool node. A tool needs confirmation unless it is read-only.",
        "供智能体和“调用工具”节点使用。未声明为只读的工具，须经确认才会执行。",
      )}
    >
      <Tabs tabs={TABS} value={tab} onChange={(id) => setSearch({ tab: id }, { replace: true })} />
      <Loaded query={tools}>{(all) => (tab === "tools" ? <Sources tools={all} /> : <Skills tools={all} />)}</Loaded>
    </Page>
  );
}
