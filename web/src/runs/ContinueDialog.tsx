import "./runs.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { type ApiError, api, byName, must, type Schemas, useApi } from "@/api/client";
import { stringifyExact } from "@/editor/core/json";
import { exactly, useSettled } from "@/editor/requests";
import { InputsForm } from "@/editor/run/InputsForm";
import { fieldsOf, type Given, inputOf } from "@/editor/run/inputs";
import { count } from "@/format";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { ErrorNotice, FormDialog, Notice, Spinner, Switch } from "@/ui";
import { editorOf, type Result, useRunDocument } from "./useRun";

type Plan = Schemas["Continuation"];

/** What a run goes on with: the newest saved version, or a document that is not saved. */
export type Revision = { latest: true } | { document: object };

interface Props {
  result: Result;
  /** Unless given, the newest saved version, if the run has one. */
  revision?: Revision;
  onClose: () => void;
  onDone?: () => void;
}

/** Shows what continuing a run would keep, redo and send, and then continues it. */
export function ContinueDialog({ result, revision: offered, onClose, onDone }: Props) {
  const params = { path: { run_id: result.run_id } };
  const builds = hasRole(useSession(), "builder");
  const [keepsVersion, setKeepsVersion] = useState(false);
  const revision = keepsVersion ? undefined : (offered ?? (result.version ? { latest: true } : undefined));
  const isLatest = Boolean(revision && "latest" in revision);
  const ran = useRunDocument(result);
  const saved = useApi("get", "/api/workflows/{name}", byName(result.workflow), { enabled: isLatest }).data?.document;
  const document = revision && "document" in revision ? revision.document : isLatest ? saved : ran;

  const [replaced, setReplaced] = useState<string[]>([]);
  const [given, setGiven] = useState<Given>({});
  const fields = fieldsOf(document ?? { nodes: [] });
  const chosen = fields.filter(({ name }) => replaced.includes(name)).map(({ default: _usual, ...field }) => field);
  const form = { nodes: [{ id: "", type: "input", props: { fields: chosen } }] };
  const input = Object.fromEntries(Object.entries(inputOf(form, given)).filter(([, value]) => value !== undefined));
  const body = { ...revision, input };
  const asked = stringifyExact(body);
  const isTyping = useSettled(asked) !== asked;

  const preview = useQuery<Plan, ApiError>({
    queryKey: ["continuation", result.run_id, asked],
    enabled: !isTyping,
    gcTime: 0,
    refetchOnWindowFocus: false,
    placeholderData: keepPreviousData,
    queryFn: () => must(api.POST("/api/runs/{run_id}/resume/preview", { params, body, ...exactly })),
  });
  const { error } = preview;
  const plan = error ? undefined : preview.data;
  // The new version may have inputs that the run was never given.
  const wanted = fields.map(({ name }) => name).filter((name) => error?.problems.some(({ prop }) => prop === name));
  if (wanted.some((name) => !replaced.includes(name))) setReplaced([...new Set([...replaced, ...wanted])]);

  const isRetry = plan && !plan.is_changed && result.status !== "stopped";
  const submit = () =>
    must(
      api.POST("/api/runs/{run_id}/resume", {
        params,
        body: isRetry ? {} : { ...body, version: plan?.version },
        ...exactly,
      }),
    );
  const others = fields.filter(({ name }) => !replaced.includes(name));
  const editor = editorOf(result, ran);
  return (
    <FormDialog
      title={t("Fix and continue", "修改后继续")}
      action={isRetry ? t("Retry", "重试") : t("Continue", "继续")}
      disabled={!plan || preview.isPlaceholderData || chosen.some(({ name }) => !(name in input))}
      {...{ submit, onClose, onDone }}
    >
      {plan?.is_changed && <p>{whatItUses(plan, revision)}</p>}
      {plan && !plan.is_changed && (
        <Notice>
          {t("Nothing has changed, so the run tries again as it was.", "没有任何修改，将按原来的内容重试。")}{" "}
          {builds && !offered && (
            <Link to={editor.to} state={editor.state}>
              {t("Edit the workflow first", "先修改工作流")}
            </Link>
          )}
        </Notice>
      )}
      {plan?.warning && <Notice tone="warn">{plan.warning}</Notice>}
      {plan ? <Parts plan={plan} /> : error ? !wanted.length && <ErrorNotice error={error} /> : <Spinner />}
      <InputsForm document={form} values={given} onChange={setGiven} error={error} />
      {others.length > 0 && (
        <select
          aria-label={t("Replace an input", "替换输入")}
          value=""
          onChange={({ target }) => setReplaced([...replaced, target.value])}
        >
          <option value="">{t("Replace an input…", "替换输入…")}</option>
          {others.map(({ name, label }) => (
            <option key={name} value={name}>
              {label || name}
            </option>
          ))}
        </select>
      )}
      {!offered &&
        result.version &&
        result.status !== "stopped" &&
        (keepsVersion || plan?.version !== result.version) &&
        (plan || error) && (
          <Switch
            label={t(`Stay on version ${result.version}`, `仍使用第 ${result.version} 版`)}
            checked={keepsVersion}
            onChange={setKeepsVersion}
          />
        )}
    </FormDialog>
  );
}

function whatItUses({ version, from_version }: Plan, revision: Revision | undefined) {
  if (revision && "document" in revision) {
    return t("The run continues with your unsaved changes.", "将按你尚未保存的修改继续运行。");
  }
  return version && version !== from_version
    ? t(`The run continues with version ${version}.`, `将用第 ${version} 版继续运行。`)
    : t("The run continues with the changed inputs or sub-flows.", "将按修改后的输入或子流程继续运行。");
}

function Parts({ plan }: { plan: Plan }) {
  const parts = [
    [t("Kept, and not sent again", "保留，不会再次发送"), plan.kept],
    [t("Done again", "重新执行"), plan.redone],
    [t("Still to send", "尚待发送"), plan.sent],
  ] as const;
  return parts.map(([title, steps]) => (
    <section key={title} className="stack tight" aria-label={title}>
      <h3>{title}</h3>
      {steps.length ? (
        <ul className="planned-steps">
          {steps.map((step, number) => (
            <li key={number}>
              {step.name}
              {step.count !== null && ` × ${count(step.count)}`}
              {step.note && <p className="small muted">{step.note}</p>}
            </li>
          ))}
        </ul>
      ) : (
        <p className="muted">{t("Nothing", "无")}</p>
      )}
    </section>
  ));
}
