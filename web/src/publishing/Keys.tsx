import { Plus } from "lucide-react";
import { useState } from "react";
import { api, must, useAct, useApi } from "@/api/client";
import { when } from "@/format";

import { useWorkflowName } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Badge, Button, Card, Copyable, confirm, Field, FormDialog, Section, Tabs, textOf } from "@/ui";
import type { Publication } from "./PublishPage";
import { LimitFields, limitsOf, publishedPath, ShownOnce, usePublicUrl } from "./parts";

const SAMPLES: Record<string, unknown> = {
  number: 1,
  boolean: true,
  date: "2026-03-01",
  file: { name: "orders.xlsx", base64: "…" },
};
const USES = (["HTTP", "MCP", "A2A", "Python"] as const).map((id) => ({ id, label: id }));

function examples({ workflow, inputs }: Publication, origin: string) {
  const base = origin + publishedPath(workflow);
  const input = Object.fromEntries(Object.entries(inputs).map(([name, type]) => [name, SAMPLES[type] ?? "…"]));
  const inPython = Object.entries(inputs).map(([name, type]) => `"${name}": ${type === "number" ? 1 : '"…"'}`);
  const server = { url: `${origin}/mcp`, headers: { Authorization: "Bearer KEY" } };
  return {
    HTTP: `curl "${base}/runs" \\\n  -H "Authorization: Bearer $KEY" \\\n  -d '${JSON.stringify({ input })}'`,
    MCP: JSON.stringify({ mcpServers: { sayso: server } }, null, 2),
    A2A: `${base}/.well-known/agent-card.json`,
    Python: `import sayso\n\nresult = sayso.run(${JSON.stringify(workflow)}, {${inPython.join(", ")}}, published=True)`,
  };
}

export function Keys({ publication }: { publication: Publication }) {
  const { name, params } = useWorkflowName();
  const keys = useApi("get", "/api/workflows/{name}/keys", { params }).data ?? [];
  const origin = usePublicUrl();
  const [isAdding, setAdding] = useState(false);
  const [made, setMade] = useState<string | null>(null);
  const [use, setUse] = useState<(typeof USES)[number]["id"]>("HTTP");
  const revoke = useAct(async (key_id: string) => {
    const body = t("Whatever uses it stops working at once.", "使用此密钥的程序将立即无法调用。");
    if (
      await confirm({ title: t("Revoke this key?", "吊销此密钥？"), body, action: t("Revoke", "吊销"), danger: true })
    ) {
      await api.DELETE("/api/workflows/{name}/keys/{key_id}", { params: { path: { name, key_id } } });
    }
  });
  const create = (fields: FormData) => {
    const body = {
      label: textOf(fields, "label"),
      expires_in_days: Number(textOf(fields, "days")) || null,
      ...limitsOf(fields),
    };
    return must(api.POST("/api/workflows/{name}/keys", { params, body }));
  };
  return (
    <Section
      title={t("API keys", "API 密钥")}
      description={t(
        "For programs and agents. A key opens this workflow and nothing else.",
        "供程序和智能体使用，每个密钥只能调用此工作流。",
      )}
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("New key", "新建密钥")}
        </Button>
      }
    >
      {keys.length > 0 && (
        <Card className="list">
          {keys.map((key) => (
            <div key={key.id} className="spread">
              <div>
                <strong>{key.label}</strong> <code>{key.hint}</code>
                <div className="small muted">
                  {t(
                    `${key.per_minute} a minute, ${key.at_once} at once`,
                    `每分钟 ${key.per_minute} 次，同时 ${key.at_once} 个`,
                  )}
                  {key.expires_at && t(` · until ${when(key.expires_at)}`, ` · 有效期至 ${when(key.expires_at)}`)}
                </div>
              </div>
              {key.status === "active" ? (
                <Button small onClick={() => revoke.mutate(key.id)}>
                  {t("Revoke", "吊销")}
                </Button>
              ) : (
                <Badge>{key.status === "expired" ? t("Expired", "已过期") : t("Revoked", "已吊销")}</Badge>
              )}
            </div>
          ))}
        </Card>
      )}
      <Card className="stack">
        <Tabs tabs={USES} value={use} onChange={setUse} />
        <Copyable text={examples(publication, origin)[use]} />
      </Card>
      {isAdding && (
        <FormDialog
          title={t("New key", "新建密钥")}
          action={t("Create", "创建")}
          submit={create}
          onDone={({ key }) => setMade(key)}
          onClose={() => setAdding(false)}
        >
          <Field label={t("Who will use it", "用途")}>
            <input name="label" required maxLength={120} />
          </Field>
          <Field
            label={t("Expires after (days)", "有效天数")}
            hint={t("Leave it empty for no expiry.", "留空则永不过期。")}
          >
            <input name="days" type="number" min={1} defaultValue={90} />
          </Field>
          <LimitFields />
        </FormDialog>
      )}
      {made && <ShownOnce title={t("Your new key", "新的 API 密钥")} secret={made} onClose={() => setMade(null)} />}
    </Section>
  );
}
