import { Globe } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { ago } from "@/format";
import { workflowPath } from "@/library/paths";
import { VersionField } from "@/library/VersionField";
import { useWorkflowName, WorkflowTabs } from "@/library/WorkflowTabs";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Badge, Button, Card, confirm, FormDialog, Loaded, Notice, Switch } from "@/ui";
import { Keys } from "./Keys";
import { Ways } from "./Ways";

export type Publication = Schemas["PublicationView"];

export default function PublishPage() {
  const { params } = useWorkflowName();
  const query = useApi("get", "/api/workflows/{name}/publication", { params });
  return (
    <WorkflowTabs tab="publish">
      <Loaded query={query}>
        {(publication) => (
          <>
            <Release publication={publication} />
            <Ways publication={publication} />
            <Keys publication={publication} />
          </>
        )}
      </Loaded>
    </WorkflowTabs>
  );
}

function Release({ publication }: { publication: Publication }) {
  const { version, latest_version: latest, published_by: by, published_at: at } = publication;
  const { params } = useWorkflowName();
  const [isPublishing, setPublishing] = useState(false);
  const unpublish = useAct(async () => {
    const body = t(
      "It can no longer be called from outside. Keys and settings are kept.",
      "所有接入方式将立即关闭，API 密钥和设置会保留。",
    );
    if (
      await confirm({ title: t("Unpublish?", "取消发布？"), body, action: t("Unpublish", "取消发布"), danger: true })
    ) {
      await api.DELETE("/api/workflows/{name}/publication", { params });
    }
  });
  return (
    <Card className="row">
      <div className="stack tight grow roomy">
        <div className="row">
          <h2>
            {version ? t(`Version ${version} is published`, `已发布第 ${version} 版`) : t("Not published", "未发布")}
          </h2>
          {publication.consent && <Badge tone="warn">{t("Confirmed in advance", "已预先授权")}</Badge>}
          {version && !publication.is_current && <Badge tone="info">{t("Changed since", "之后有改动")}</Badge>}
        </div>
        <p className="muted">
          {at
            ? `${personName(by ?? "")} · ${ago(at)}`
            : t(
                "Others call the version that you publish. Later edits do not affect it.",
                "发布会固定一个版本供外部调用，之后的修改不会影响它。",
              )}
        </p>
      </div>
      {version && <Button onClick={() => unpublish.mutate()}>{t("Unpublish", "取消发布")}</Button>}
      <Button kind={publication.is_current ? "plain" : "primary"} icon={Globe} onClick={() => setPublishing(true)}>
        {publication.is_current
          ? t("Publish again", "重新发布")
          : t(`Publish version ${latest}`, `发布第 ${latest} 版`)}
      </Button>
      {isPublishing && <PublishDialog latest={latest} onClose={() => setPublishing(false)} />}
    </Card>
  );
}

function PublishDialog({ latest, onClose }: { latest: number; onClose: () => void }) {
  const { name, params } = useWorkflowName();
  const [version, setVersion] = useState(latest);
  const query = useApi("get", "/api/workflows/{name}/publication/proposal", {
    params: { ...params, query: { version } },
  });
  // Consent is to the steps that were on screen, so it lapses if they change.
  const [consented, setConsented] = useState<string | null>(null);
  const fingerprint = query.data?.fingerprint;
  const consent = consented === fingerprint;
  return (
    <FormDialog
      title={t("Publish", "发布")}
      action={t("Publish", "发布")}
      disabled={!query.data || Boolean(query.data.held_back)}
      submit={() =>
        must(api.PUT("/api/workflows/{name}/publication", { params, body: { version, consent, fingerprint } }))
      }
      onClose={onClose}
    >
      <VersionField latest={latest} value={version} onChange={setVersion} />
      <Loaded query={query}>
        {({ irreversible, held_back }) => (
          <>
            {held_back && (
              <Notice tone="bad">
                {held_back} <Link to={workflowPath(name, "evaluate")}>{t("Evaluate", "去评测")}</Link>
              </Notice>
            )}
            {irreversible.length === 0 ? (
              <p className="muted">{t("It has no step that cannot be undone.", "此版本没有不可撤销的步骤。")}</p>
            ) : (
              <>
                <Notice tone="warn" title={t("These steps cannot be undone", "以下步骤无法撤销")}>
                  {irreversible.map((step, index) => (
                    <div key={index}>
                      {step.name} · {step.type}
                      {step.target && <div className="mono lines">{step.target}</div>}
                    </div>
                  ))}
                </Notice>
                <Switch
                  label={t("Run them without asking for confirmation", "允许调用方无需确认即可执行")}
                  checked={consent}
                  onChange={(on) => setConsented(on ? (fingerprint ?? null) : null)}
                />
                <p className="small muted">
                  {t(
                    "Otherwise each waits in your inbox. Approvals are always asked.",
                    "否则每一步都会在你的待办中等待确认。审批节点始终需要审批。",
                  )}
                </p>
              </>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
