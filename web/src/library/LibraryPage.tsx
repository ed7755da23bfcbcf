import "./library.css";
import { Plus, SearchX, Workflow } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/api/client";
import { Examples } from "@/examples/Examples";
import { ImportButton } from "@/export/ImportButton";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Button, Empty, Loaded, Page } from "@/ui";
import { LibraryRow } from "./LibraryRow";

export default function LibraryPage() {
  const library = useApi("get", "/api/workflows");
  const builds = hasRole(useSession(), "builder");
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = library.data?.filter(({ name, description }) =>
    words.every((word) => `${name} ${description ?? ""}`.toLowerCase().includes(word)),
  );
  const actions = builds && (
    <>
      <ImportButton />
      <Button kind="primary" icon={Plus} to="/new">
        {t("New workflow", "新建工作流")}
      </Button>
    </>
  );
  return (
    <Page
      title={t("Workflows", "工作流")}
      description={t("Jobs that you saved to run again.", "保存下来、可以反复运行的任务。")}
      actions={actions}
    >
      <Loaded query={library}>
        {(all) =>
          all.length ? (
            <div className="stack">
              <input
                type="search"
                className="library-search"
                aria-label={t("Search workflows", "搜索工作流")}
                placeholder={t("Search workflows", "搜索工作流")}
                value={search}
                onChange={(event) => setSearch(event.target.value)}
              />
              {found?.length ? (
                <ul className="card list library">
                  {found.map((entry) => (
                    <LibraryRow key={entry.name} entry={entry} />
                  ))}
                </ul>
              ) : (
                <Empty icon={SearchX} title={t("No workflow matches", "没有匹配的工作流")} />
              )}
            </div>
          ) : (
            <>
              <Empty icon={Workflow} title={t("No workflows yet", "还没有工作流")}>
                {builds &&
                  t(
                    "Describe a job on the home page, draw one yourself, or start from an example.",
                    "可以在首页描述任务、自己动手搭建，或从示例开始。",
                  )}
              </Empty>
              {builds && <Examples />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
