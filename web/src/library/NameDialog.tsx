import { t } from "@/text";
import { Field, FormDialog, textOf } from "@/ui";

type NameDialogProps = {
  title: string;
  action: string;
  initial: string;
  submit: (name: string) => Promise<unknown>;
  onClose: () => void;
};

export function NameDialog({ initial, submit, ...dialog }: NameDialogProps) {
  return (
    <FormDialog {...dialog} submit={(fields) => submit(textOf(fields, "name").trim())}>
      <Field label={t("Name", "名称")}>
        <input required maxLength={120} name="name" defaultValue={initial} onFocus={(event) => event.target.select()} />
      </Field>
    </FormDialog>
  );
}
