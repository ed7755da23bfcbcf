import { type ReactNode, useState } from "react";
import { api, must, useAct } from "@/api/client";
import { percent } from "@/evaluation/words";

import { useWorkflowName } from "@/library/WorkflowTabs";
import { t } from "@/text";
import { Badge, Button, Card, Copyable, confirm, Field, FormDialog, listOf, Section, textOf } from "@/ui";
import { Deliveries } from "./Deliveries";
import { FormFields, formOf } from "./FormFields";
import { GateFields } from "./GateFields";
import type { Publication } from "./PublishPage";
import { LimitFields, limitsOf, PageLink, publishedPath, ShownOnce, usePublicUrl } from "./parts";

type Options = Publication["options"];

export function Ways({ publication }: { publication: Publication }) {
  const { form, chat, webhook, callback, gate } = publication.options;
  const base = usePublicUrl() + publishedPath(publication.workflow);
  const inputs = Object.keys(publication.inputs);
  const formLink = `${base}/form/${publication.form_token}`;
  const link = `${base}/chat/${publication.chat_token}`;
  return (
    <Section
      title={t("Access", "接入方式")}
      description={!publication.version && t("These work once a version is published.", "发布一个版本之后才会生效。")}
    >
      <Way
        id="form"
        isOn={Boolean(form)}
        title={t("Form", "表单")}
        about={t(
          "People fill in the workflow’s inputs, also on a phone, and follow the outcome.",
          "把工作流的输入做成表单，手机上也能填写，提交后可查看进展。",
        )}
        read={formOf}
        fields={<FormFields form={form} workflow={publication.workflow} />}
      >
        <PageLink link={formLink} />
        <div className="row">
          <a href={formLink} target="_blank" rel="noreferrer">
            {t("Open the form", "打开表单")}
          </a>
          <span className="muted">
            {form?.needs_sign_in
              ? form.groups?.join(", ") || t("Everyone who can sign in", "所有能登录的人")
              : t("Anyone with the link", "任何持有链接的人")}
          </span>
        </div>
      </Way>
      <Way
        id="chat"
        isOn={Boolean(chat)}
        title={t("Chat page", "对话页")}
        about={t(
          "Anyone with the link can talk to the workflow, without signing in.",
          "任何持有链接的人都可以与此工作流对话，无需登录。",
        )}
        read={(fields) => ({
          title: textOf(fields, "title"),
          greeting: textOf(fields, "greeting"),
          origins: listOf(fields, "origins"),
          ...limitsOf(fields),
        })}
        fields={
          <>
            <Field label={t("Title", "标题")}>
              <input name="title" defaultValue={chat?.title} placeholder={publication.workflow} />
            </Field>
            <Field label={t("Greeting", "欢迎语")}>
              <textarea name="greeting" rows={2} defaultValue={chat?.greeting} />
            </Field>
            <Field label={t("Sites that may embed it", "允许嵌入的网站")} hint={t("One per line.", "每行一个。")}>
              <textarea
                name="origins"
                rows={2}
                placeholder="https://portal.example.com"
                defaultValue={chat?.origins?.join("\n")}
              />
            </Field>
            <LimitFields {...chat} />
          </>
        }
      >
        <PageLink link={link} />
        {Boolean(chat?.origins?.length) && (
          <Copyable text={`<iframe src="${link}" width="400" height="600" style="border:0"></iframe>`} />
        )}
        <div>
          <a href={link} target="_blank" rel="noreferrer">
            {t("Open the page", "打开对话页")}
          </a>
        </div>
      </Way>
      <Way
        id="webhook"
        isOn={Boolean(webhook)}
        title="Webhook"
        about={t("A signed event from another system starts a run.", "其他系统发来带签名的事件时自动运行。")}
        read={(fields) => ({
          scheme: textOf(fields, "scheme") as "sayso" | "github" | "token",
          event_id: textOf(fields, "event_id") || null,
          inputs: Object.fromEntries(
            inputs.map((name) => [name, textOf(fields, `input.${name}`)]).filter(([, path]) => path),
          ),
          ...limitsOf(fields),
        })}
        fields={
          <>
            <Field label={t("Signature", "签名方式")}>
              <select name="scheme" defaultValue={webhook?.scheme}>
                <option value="sayso">Sayso-Timestamp + Sayso-Signature</option>
                <option value="github">X-Hub-Signature-256 (GitHub, Gitea)</option>
                <option value="token">
                  {t("None: the secret as a bearer token, or ?token=", "不签名：密钥作为 Bearer 令牌或 ?token=")}
                </option>
              </select>
            </Field>
            {inputs.map((name) => (
              <Field key={name} label={t(`Input “${name}” comes from`, `输入“${name}”取自`)}>
                <input
                  name={`input.${name}`}
                  className="mono"
                  placeholder={`body.${name}`}
                  defaultValue={webhook?.inputs?.[name]}
                />
              </Field>
            ))}
            <Field
              label={t("Event ID", "事件编号")}
              hint={t(
                "Such as body.id. An event that comes twice then runs once.",
                "例如 body.id。同一事件重复送达时只运行一次。",
              )}
            >
              <input name="event_id" className="mono" defaultValue={webhook?.event_id ?? ""} />
            </Field>
            <LimitFields per_minute={600} at_once={200} {...webhook} />
          </>
        }
      >
        <Copyable text={`${base}/webhook`} />
      </Way>
      <Way
        id="callback"
        isOn={Boolean(callback)}
        title={t("Callback", "回调")}
        about={t(
          "When a published run ends, its result is posted to your system, signed.",
          "外部调用的运行结束后，把带签名的结果推送到你的系统。",
        )}
        read={(fields) => ({ url: textOf(fields, "url") })}
        fields={
          <Field label={t("Address", "网址")}>
            <input name="url" type="url" required defaultValue={callback?.url} />
          </Field>
        }
      >
        <pre>{callback?.url}</pre>
        <Deliveries />
      </Way>
      <Way
        id="gate"
        isOn={Boolean(gate)}
        title={t("Required evaluation", "发布门槛")}
        about={t("Only a version that has passed an evaluation can be published.", "只有通过评测的版本才能发布。")}
        read={(fields) => ({
          data_set: textOf(fields, "data_set"),
          min_pass_rate: Number(textOf(fields, "percent")) / 100,
        })}
        fields={<GateFields gate={gate} />}
      >
        <p>
          {gate?.data_set} ≥ {percent(gate?.min_pass_rate ?? 0)}
        </p>
      </Way>
    </Section>
  );
}

type WayProps<Id extends keyof Options> = {
  id: Id;
  isOn: boolean;
  title: string;
  about: string;
  fields: ReactNode;
  read: (fields: FormData) => Options[Id];
  /** Shown while it is on. */
  children: ReactNode;
};

function Way<Id extends keyof Options>({ id, isOn, title, about, fields, read, children }: WayProps<Id>) {
  const { params } = useWorkflowName();
  const [isEditing, setEditing] = useState(false);
  const [secret, setSecret] = useState<string | undefined>();
  // The server changes only the options that are named, though their type lists them all.
  const change = async (body: Partial<Options>, renew?: "webhook" | "callback" | "chat" | "form") => {
    const changed = await must(
      api.PATCH("/api/workflows/{name}/publication", {
        params: { ...params, query: { renew } },
        body: body as Options,
      }),
    );
    setSecret(changed.new_secrets?.[id]);
  };
  const replacing = id === "chat" || id === "form" ? t("New link", "更换链接") : t("New secret", "更换密钥");
  const retire = useAct(async (renews: boolean) => {
    const action = renews ? replacing : t("Turn off", "关闭");
    const body = t("The current link or secret stops working permanently.", "当前的链接或密钥将永久失效。");
    if (id === "gate" || (await confirm({ title, body, action, danger: true }))) {
      await (renews ? change({}, id as "chat") : change({ [id]: null }));
    }
  });
  return (
    <Card className="stack" role="group" aria-label={title}>
      <div className="row">
        <div className="grow roomy">
          <div className="row">
            <h3>{title}</h3>
            {isOn && <Badge tone="good">{t("On", "已开启")}</Badge>}
          </div>
          <p className="muted">{about}</p>
        </div>
        {isOn && id !== "gate" && (
          <Button small kind="quiet" onClick={() => retire.mutate(true)}>
            {replacing}
          </Button>
        )}
        {isOn && (
          <Button small kind="quiet" onClick={() => retire.mutate(false)}>
            {t("Turn off", "关闭")}
          </Button>
        )}
        <Button small onClick={() => setEditing(true)}>
          {isOn ? t("Settings", "设置") : t("Turn on", "开启")}
        </Button>
      </div>
      {isOn && children}
      {isEditing && (
        <FormDialog title={title} submit={(given) => change({ [id]: read(given) })} onClose={() => setEditing(false)}>
          {fields}
        </FormDialog>
      )}
      {secret && (
        <ShownOnce title={t("Signing secret", "签名密钥")} secret={secret} onClose={() => setSecret(undefined)} />
      )}
    </Card>
  );
}
