import { api, byName, must, upload } from "@/api/client";
import { t } from "@/text";
import { Field, FormDialog, listOf, NewNameField, textOf, toast } from "@/ui";

export function ImportDialog({ into, taken, onClose }: { into?: string; taken: string[]; onClose: () => void }) {
  async function submit(fields: FormData) {
    const body = { upload: (await upload(fields.get("file") as File)).id, key: listOf(fields, "key") };
    return must(
      api.POST("/api/memory/table/{name}/import", { ...byName(into ?? textOf(fields, "name").trim()), body }),
    );
  }
  return (
    <FormDialog
      title={t("Import a sheet", "导入表格")}
      action={t("Import", "导入")}
      submit={submit}
      onDone={({ added, changed }) =>
        toast(t(`Added: ${added}. Changed: ${changed}.`, `新增 ${added} 行，更新 ${changed} 行。`))
      }
      onClose={onClose}
    >
      {!into && <NewNameField taken={taken} />}
      <Field label={t("File", "文件")} hint={t("Rows that are there already are updated.", "已有的行会被更新。")}>
        <input type="file" name="file" required />
      </Field>
      {!into && (
        <Field
          label={t("Key columns", "关键列")}
          hint={t("What tells rows apart. The first column unless given.", "用来区分各行，默认为第一列。")}
        >
          <input name="key" />
        </Field>
      )}
    </FormDialog>
  );
}
