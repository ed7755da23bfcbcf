import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { t } from "@/text";
import { Badge, Button, Card } from "@/ui";
import "./tools.css";

export type Tool = Schemas["ToolView"];
type Parameters = { properties?: Record<string, { type?: unknown; description?: string }>; required?: string[] };

const SHOWN_AT_FIRST = 8;

export function ToolList({ tools }: { tools: Tool[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? tools : tools.slice(0, SHOWN_AT_FIRST);
  if (!tools.length) return <p className="muted">{t("No tools to show.", "没有可显示的工具。")}</p>;
  return (
    <Card className="list">
      {shown.map((tool) => (
        <ToolRow key={tool.name} tool={tool} />
      ))}
      {shown.length < tools.length && (
        <div>
          <Button small kind="quiet" onClick={() => setShowsAll(true)}>
            {t(`Show all ${tools.length}`, `显示全部 ${tools.length} 个`)}
          </Button>
        </div>
      )}
    </Card>
  );
}

function ToolRow({ tool }: { tool: Tool }) {
  const navigate = useNavigate();
  const { properties = {}, required = [] } = tool.parameters as Parameters;
  const document = { nodes: [{ id: "call", type: "tool", props: { tool: tool.name } }], edges: [] };
  return (
    <details className="tool-row">
      <summary className="row">
        <ChevronRight size={16} />
        <span className="grow">
          <strong className="mono">{tool.name}</strong>
          <span className="tool-purpose muted">{tool.description}</span>
        </span>
        {tool.effect === "read" ? (
          <Badge>{t("Read-only", "只读")}</Badge>
        ) : (
          <Badge tone="warn">{t("Needs confirmation", "需要确认")}</Badge>
        )}
      </summary>
      <dl>
        {Object.entries(properties).map(([name, { type, description }]) => (
          <div key={name}>
            <dt>
              <code>{name}</code>
            </dt>
            <dd className="muted">
              {[required.includes(name) && t("Required", "必填"), type && String(type), description]
                .filter(Boolean)
                .join(" · ")}
            </dd>
          </div>
        ))}
      </dl>
      <Button small onClick={() => navigate("/new", { state: { document } })}>
        {t("Try it in a new workflow", "在新工作流中试用")}
      </Button>
    </details>
  );
}
