import { Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { api, byName, upload, useAct, useApi } from "@/api/client";
import { type Connection, ConnectionDialog, type ConnectionType } from "@/connections/ConnectionDialog";

import { hasRole, useSession } from "@/shell/session";
import { pick, t } from "@/text";
import { Button, DeleteButton, EditButton, FilePicker, IconButton, Section } from "@/ui";
import { type Tool, ToolList } from "./ToolList";

export function Sources({ tools }: { tools: Tool[] }) {
  const enabled = hasRole(useSession(), "admin");
  const sources = useApi("get", "/api/tool-sources", {}, { enabled }).data ?? [];
  const types = useApi("get", "/api/tool-source-types", {}, { enabled }).data;
  const [editing, setEditing] = useState<{ saved?: Connection }>();
  const [wanted, setWanted] = useState("");
  const refresh = useAct((name: string) => api.POST("/api/tool-sources/{name}/refresh", byName(name)), {
    done: t("Up to date", "已更新"),
  });
  const names = [...new Set([...tools.flatMap(({ source }) => source ?? []), ...sources.map(({ name }) => name)])];
  const toolsOf = (source: string | null) =>
    tools.filter((tool) => tool.source === source && `${tool.name} ${tool.description}`.toLowerCase().includes(wanted));
  const actions = (saved: Connection) => (
    <>
      {(saved.type !== "openapi" || !!saved.settings.document_url) && (
        <IconButton
          small
          icon={RefreshCw}
          label={t(`Refresh ${saved.name}`, `刷新 ${saved.name}`)}
          busy={refresh.isPending && refresh.variables === saved.name}
          onClick={() => refresh.mutate(saved.name)}
        />
      )}
      <EditButton name={saved.name} onClick={() => setEditing({ saved })} />
      <DeleteButton
        kind="tool_source"
        name={saved.name}
        consequence={t(
          "Workflows and agents that use its tools will fail.",
          "用到其中工具的工作流和智能体将无法运行。",
        )}
        remove={() => api.DELETE("/api/tool-sources/{name}", byName(saved.name))}
      />
    </>
  );
  return (
    <>
      <div className="row">
        <div className="grow">
          <input
            type="search"
            aria-label={t("Find a tool", "查找工具")}
            placeholder={t("Find a tool", "查找工具")}
            onChange={({ target }) => setWanted(target.value.trim().toLowerCase())}
          />
        </div>
        {types && (
          <Button kind="primary" icon={Plus} onClick={() => setEditing({})}>
            {t("Add an MCP server or API", "添加 MCP 服务或接口")}
          </Button>
        )}
      </div>
      <Section title={t("Built in", "内置工具")}>
        <ToolList tools={toolsOf(null)} />
      </Section>
      {names.map((name) => {
        const saved = sources.find((source) => source.name === name);
        const label = types?.find(({ type }) => type === saved?.type)?.label;
        return (
          <Section key={name} title={name} description={label && pick(label)} actions={saved && actions(saved)}>
            <ToolList tools={toolsOf(name)} />
          </Section>
        );
      })}
      {editing && types && (
        <SourceDialog types={types} saved={editing.saved} taken={names} onClose={() => setEditing(undefined)} />
      )}
    </>
  );
}

function SourceDialog(props: { types: ConnectionType[]; saved?: Connection; taken: string[]; onClose: () => void }) {
  const [file, setFile] = useState<File>();
  return (
    <ConnectionDialog
      {...props}
      title={t("Add an MCP server or API", "添加 MCP 服务或接口")}
      nameHint={t(
        "Letters and digits, such as erp. It starts its tools' names.",
        "英文字母和数字，例如 erp，会用作工具名的前缀。",
      )}
      save={async (name, body) => {
        const uploaded = file && body.type === "openapi" ? await upload(file) : undefined;
        return api.PUT("/api/tool-sources/{name}", { ...byName(name), body: { ...body, upload: uploaded?.id } });
      }}
      extra={(type) =>
        type === "openapi" && (
          <div className="row">
            <FilePicker
              label={t("Choose an OpenAPI file", "选择 OpenAPI 文件")}
              accept=".json,.yaml,.yml"
              onFiles={([chosen]) => setFile(chosen)}
            />
            <span className="muted clip grow">{file?.name}</span>
          </div>
        )
      }
    />
  );
}
