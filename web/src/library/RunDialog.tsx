import { type ReactNode, useState } from "react";
import { InputsForm } from "@/editor/run/InputsForm";
import { type Given, inputOf } from "@/editor/run/inputs";
import { t } from "@/text";
import { FormDialog, Switch } from "@/ui";

type RunDialogProps = {
  name: string;
  document: object;
  start: (input: Record<string, unknown>, rehearse: boolean) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
};

export function RunDialog({ name, document, start, onClose, children }: RunDialogProps) {
  const [values, setValues] = useState<Given>({});
  const [rehearse, setRehearse] = useState(false);
  return (
    <FormDialog
      title={t(`Run “${name}”`, `运行“${name}”`)}
      action={rehearse ? t("Rehearse", "演练") : t("Run", "运行")}
      submit={() => start(inputOf(document, values), rehearse)}
      onClose={onClose}
    >
      <InputsForm document={document} values={values} onChange={setValues} />
      {children}
      <Switch
        label={t("Only rehearse: read, but send and change nothing", "仅演练：只读取，不发送也不修改任何内容")}
        checked={rehearse}
        onChange={setRehearse}
      />
    </FormDialog>
  );
}
