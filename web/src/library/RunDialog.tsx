import { useState } from "react";
import type { ApiError } from "@/api/client";
import { InputsForm } from "@/editor/run/InputsForm";
import { type Given, inputOf, withLabels } from "@/editor/run/inputs";
import { t } from "@/text";
import { FormDialog, Switch } from "@/ui";

type RunDialogProps = {
  name: string;
  document: object;
  start: (input: Record<string, unknown>, rehearse: boolean) => Promise<unknown>;
  onClose: () => void;
  /** What the form holds at first. */
  initial?: Given;
};

export function RunDialog({ name, document, start, onClose, initial = {} }: RunDialogProps) {
  const [values, setValues] = useState(initial);
  const [rehearse, setRehearse] = useState(false);
  const submit = () =>
    start(inputOf(document, values), rehearse).catch((error: ApiError) => {
      throw Object.assign(error, { problems: error.problems.map((fault) => withLabels(document, fault)) });
    });
  return (
    <FormDialog
      title={t(`Run “${name}”`, `运行“${name}”`)}
      action={rehearse ? t("Rehearse", "演练") : t("Run", "运行")}
      submit={submit}
      onClose={onClose}
    >
      <InputsForm document={document} values={values} onChange={setValues} />

      <Switch
        label={t("Only rehearse: read, but send and change nothing", "仅演练：只读取，不发送也不修改任何内容")}
        checked={rehearse}
        onChange={setRehearse}
      />
    </FormDialog>
  );
}
