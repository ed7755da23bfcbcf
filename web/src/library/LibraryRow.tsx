import { CalendarClock, Copy, History, Lock, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, must, type Schemas, useAct } from "@/api/client";
import { ago } from "@/format";
import { StatusBadge } from "@/runs/StatusBadge";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Badge, Button, confirm, Field, FormDialog, listOf, Menu, MenuItem } from "@/ui";
import { FamilyMark } from "./FamilyMark";
import { NameDialog } from "./NameDialog";
import { workflowPath } from "./paths";
import { RunDialog } from "./RunDialog";
import { WorkflowLinks } from "./WorkflowLinks";

export function LibraryRow({ entry }: { entry: Schemas["LibraryEntry"] }) {
  const { name, version, last_run } = entry;
  const params = { path: { name } };
  const navigate = useNavigate();
  const builds = hasRole(useSession(), "builder");
  const [naming, setNaming] = useState<"rename" | "duplicate" | null>(null);
  const [isLimiting, setLimiting] = useState(false);
  const toRun = useAct(() => must(api.GET("/api/workflows/{name}", { params })));
  const remove = useAct(() => must(api.DELETE("/api/workflows/{name}", { params })), { done: t("Deleted", "已删除") });
  const askToRemove = async () => {
    const title = t(`Delete “${name}”?`, `删除“${name}”？`);
    const body = t(
      "Its versions and schedule are deleted permanently. Its run history is kept.",
      "它的所有版本和定时任务将被永久删除，运行记录会保留。",
    );
    if (await confirm({ title, body, action: t("Delete", "删除"), danger: true })) remove.mutate();
  };
  const start = async (input: Record<string, unknown>, rehearse: boolean) => {
    // Only a builder may name a version.
    const body = { input, rehearse, version: builds ? toRun.data?.version : undefined, wait: false };
    navigate(`/runs/${(await must(api.POST("/api/workflows/{name}/runs", { params, body }))).run_id}`);
  };
  const runsPath = `/runs?${new URLSearchParams({ workflow: name })}`;
  return (
    <li className="spread linked">
      <FamilyMark types={entry.node_types} />
      <div className="grow">
        <div className="clip">
          <Link to={builds ? workflowPath(name) : runsPath} className="covering">
            {name}
          </Link>{" "}
          {entry.groups.length > 0 && (
            <Badge>
              <Lock size={12} />
              {entry.groups.join(", ")}
            </Badge>
          )}{" "}
          {entry.is_scheduled && (
            <Badge tone="info">
              <CalendarClock size={12} />
              {t("Scheduled", "已定时")}
            </Badge>
          )}
        </div>
        <div className="clip small muted">
          {entry.description ||
            t(`Version ${version}, saved ${ago(entry.saved_at)}`, `第 ${version} 版，保存于${ago(entry.saved_at)}`)}
        </div>
      </div>
      <div className="row small muted library-last">
        {last_run ? ago(last_run.started_at) : t("Never run", "从未运行")}
        {last_run && <StatusBadge status={last_run.status} />}
      </div>
      <Button small icon={Play} busy={toRun.isPending} onClick={() => toRun.mutate()}>
        {t("Run", "运行")}
      </Button>
      {builds && (
        <Menu label={t(`More for ${name}`, `“${name}”的更多操作`)}>
          <MenuItem icon={History} to={runsPath}>
            {t("Runs", "运行记录")}
          </MenuItem>
          <MenuItem icon={Pencil} onClick={() => setNaming("rename")}>
            {t("Rename", "重命名")}
          </MenuItem>
          <MenuItem icon={Copy} onClick={() => setNaming("duplicate")}>
            {t("Duplicate", "创建副本")}
          </MenuItem>
          <MenuItem icon={Lock} onClick={() => setLimiting(true)}>
            {t("Who can see it", "可见范围")}
          </MenuItem>
          <WorkflowLinks name={name} />
          <MenuItem icon={Trash2} kind="danger" onClick={askToRemove}>
            {t("Delete", "删除")}
          </MenuItem>
        </Menu>
      )}
      {naming && (
        <NameDialog
          title={
            naming === "rename"
              ? t("Rename the workflow", "重命名工作流")
              : t("Duplicate the workflow", "创建工作流副本")
          }
          action={naming === "rename" ? t("Rename", "重命名") : t("Duplicate", "创建副本")}
          initial={naming === "rename" ? name : t(`${name} (copy)`, `${name}（副本）`)}
          submit={(name) => must(api.POST(`/api/workflows/{name}/${naming}`, { params, body: { name } }))}
          onClose={() => setNaming(null)}
        />
      )}
      {isLimiting && (
        <FormDialog
          title={t("Who can see it", "可见范围")}
          submit={(fields) =>
            api.PUT("/api/workflows/{name}/groups", { params, body: { groups: listOf(fields, "groups") } })
          }
          onClose={() => setLimiting(false)}
        >
          <Field
            label={t("Only these groups", "仅限这些分组")}
            hint={t(
              "Separated by commas. Empty: everyone. Admins always see it, and approvers see the runs that ask them.",
              "用逗号分隔，留空则不限。管理员始终可见，审批人可以看到请其审批的运行。",
            )}
          >
            <input name="groups" defaultValue={entry.groups.join(", ")} />
          </Field>
        </FormDialog>
      )}
      {toRun.data && <RunDialog name={name} document={toRun.data.document} start={start} onClose={toRun.reset} />}
    </li>
  );
}
