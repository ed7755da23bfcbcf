import { FolderOpen, Plus } from "lucide-react";
import { useState } from "react";
import { api, useApi } from "@/api/client";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Badge, Button, DeleteButton, Empty, Field, FormDialog, Loaded, Section, textOf } from "@/ui";

export default function Folders() {
  const allowed = useApi("get", "/api/folders");
  const isAdmin = hasRole(useSession(), "admin");
  const [isAdding, setAdding] = useState(false);
  const adding = t("Add a folder", "添加文件夹");
  return (
    <Section
      title={t("Folders", "文件夹")}
      description={t(
        "Workflows can read and write only these folders, and the files given to a run.",
        "工作流只能读写这些文件夹，以及运行时提供的文件。",
      )}
      actions={
        isAdmin && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            {adding}
          </Button>
        )
      }
    >
      <Loaded query={allowed}>
        {({ folders }) =>
          folders.length ? (
            <ul className="card list">
              {folders.map(({ path, exists, is_fixed }) => (
                <li key={path} className="spread">
                  <FolderOpen size={16} className="muted" />
                  <span className="grow lines">{path}</span>
                  {!exists && <Badge tone="warn">{t("Not found", "不存在")}</Badge>}
                  {is_fixed && <Badge>SAYSO_FOLDERS</Badge>}
                  {isAdmin && !is_fixed && (
                    <DeleteButton
                      name={path}
                      kind="folder"
                      consequence={t(
                        "Workflows can no longer use it. The files stay.",
                        "工作流将不能再使用它，文件不会被删除。",
                      )}
                      remove={() => api.DELETE("/api/folders", { params: { query: { path } } })}
                    />
                  )}
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={FolderOpen} title={t("Workflows have no access to any folder", "尚未向工作流开放任何文件夹")}>
              {!isAdmin && t("An administrator can add one.", "管理员可以添加。")}
            </Empty>
          )
        }
      </Loaded>
      {isAdding && (
        <FormDialog
          title={adding}
          submit={(fields) => api.POST("/api/folders", { body: { path: textOf(fields, "path") } })}
          onClose={() => setAdding(false)}
        >
          <Field
            label={t("Full path", "完整路径")}
            hint={t(
              "On the machine that runs Sayso. Every builder can then read and write it.",
              "运行 Sayso 的机器上的路径。添加后所有搭建者都能读写它。",
            )}
          >
            <input
              name="path"
              required
              placeholder={allowed.data?.separator === ";" ? "D:\\Reports" : "/srv/reports"}
            />
          </Field>
        </FormDialog>
      )}
    </Section>
  );
}
