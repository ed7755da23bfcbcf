import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { ApiError, type Schemas, send, useAct, useApi } from "@/api/client";
import { InputsForm } from "@/editor/run/InputsForm";
import { fieldsOf, type Given, inputOf } from "@/editor/run/inputs";
import { bytes } from "@/format";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Button, ErrorNotice, Markdown, Notice, randomId, useTitle } from "@/ui";
import { Sheet } from "./Sheet";

export default function FormPage() {
  const { name = "", token = "" } = useParams();
  const query = useApi("get", "/published/{name}/form/{token}/fields", { params: { path: { name, token } } });
  useTitle(query.data?.title);
  return <Sheet query={query}>{(form) => <Form form={form} />}</Sheet>;
}

/** Under its field, a fault need not name it. */
function unnamed<Fault extends { message: string; prop: string | null }>(fault: Fault): Fault {
  const message = fault.message.replace(t(`Input "${fault.prop}": `, `输入“${fault.prop}”：`), "");
  return { ...fault, message: message[0].toUpperCase() + message.slice(1) };
}

type Draft = { key: string; values: Given };

/** A phone may reload the page while its camera is open. What was typed comes back, with the key that makes it run once. */
function useDraft() {
  const place = `sayso-form ${location.pathname}`;
  const [draft, setDraft] = useState<Draft>(
    () => JSON.parse(sessionStorage.getItem(place) ?? "null") ?? { key: randomId(), values: {} },
  );
  const change = (how: (draft: Draft) => Draft) =>
    setDraft((old) => {
      const changed = how(old);
      const typed = Object.entries(changed.values).filter(([, value]) => !Array.isArray(value));
      sessionStorage.setItem(place, JSON.stringify({ key: changed.key, values: Object.fromEntries(typed) }));
      return changed;
    });
  return { ...draft, change, drop: () => sessionStorage.removeItem(place) };
}

function Form({ form }: { form: Schemas["FormPage"] }) {
  const navigate = useNavigate();
  const draft = useDraft();
  const [files] = useState(() => new Map<string, File>());
  const asking = { nodes: [{ type: "input", props: { fields: form.fields } }] };
  const keep = async (file: File) => {
    const id = randomId();
    files.set(id, file);
    return { id, name: file.name, size: file.size };
  };
  const submit = useAct(
    async (key: string): Promise<Schemas["Submitted"]> => {
      const body = new FormData();
      let size = 0;
      for (const [name, value] of Object.entries(inputOf(asking, draft.values))) {
        for (const file of Array.isArray(value) ? value.map((id) => files.get(id) as File) : []) {
          body.append(name, file);
          size += file.size;
        }
        if (value !== undefined && !Array.isArray(value)) body.set(name, String(value));
      }
      if (size > form.max_bytes) {
        const most = bytes(form.max_bytes);
        throw new ApiError(413, "TOO_LARGE", t(`The files may have ${most} in all.`, `文件合计不能超过 ${most}。`));
      }
      return (
        await send(new Request(location.pathname, { method: "POST", body, headers: { "Idempotency-Key": key } }))
      ).json();
    },
    {
      quiet: true,
      onSuccess: ({ receipt }) => {
        draft.drop();
        navigate(`/receipts/${receipt}`);
      },
    },
  );
  const { error } = submit;
  const names = fieldsOf(asking).map(({ name }) => name);
  const isBesideFields = error?.problems.length && error.problems.every(({ prop }) => names.includes(prop ?? ""));
  const sendAnother = () => {
    const key = randomId();
    draft.change((old) => ({ ...old, key }));
    submit.mutate(key);
  };
  return (
    <>
      <h1>{form.title}</h1>
      {form.introduction && <Markdown text={form.introduction} />}
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit.mutate(draft.key);
        }}
      >
        <InputsForm
          document={asking}
          values={draft.values}
          onChange={(how) => draft.change((old) => ({ ...old, values: how(old.values) }))}
          error={error && { ...error, problems: error.problems.map(unnamed) }}
          keep={keep}
        />
        {error?.code === "KEY_REUSED" ? (
          <Notice tone="warn">
            <p>
              {t(
                "This form did arrive before you changed it. Sending it now makes a second submission.",
                "你修改之前的那份表单已经提交成功。现在发送会多出一份。",
              )}
            </p>
            <Button small onClick={sendAnother}>
              {t("Send a second one", "再提交一份")}
            </Button>
          </Notice>
        ) : isBesideFields ? (
          <Notice tone="bad">{t("Nothing was sent. See the marked fields.", "尚未提交，请检查标出的字段。")}</Notice>
        ) : (
          <ErrorNotice error={error} />
        )}
        <Button type="submit" kind="primary" busy={submit.isPending || submit.isSuccess}>
          {t("Send", "提交")}
        </Button>
        {form.sender && (
          <p className="small muted">
            {t(`You send this as ${personName(form.sender)}.`, `提交人：${personName(form.sender)}`)}
          </p>
        )}
      </form>
    </>
  );
}
