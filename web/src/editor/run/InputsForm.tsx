import { FileText, X } from "lucide-react";
import { type ApiError, type Schemas, upload, useAct } from "@/api/client";
import { bytes } from "@/format";
import { t } from "@/text";
import { FilePicker, IconButton, Switch } from "@/ui";
import { Labelled } from "../form/Fields";
import { asText } from "../form/TemplateInput";
import { fieldsOf, type Given, type InputField, withLabels } from "./inputs";
import "./results.css";

interface Props {
  document: object;
  /** `inputOf` turns these into a run's `input`. */
  values: Given;
  onChange: (change: (values: Given) => Given) => void;
  /** A refused start. What it says of an input is shown beside that input. */
  error?: ApiError | null;
  /** What becomes of a file that is chosen. */
  keep?: Keep;
}

/** A workflow's inputs, each with the control that its type calls for. */
export function InputsForm({ document, values, onChange, error, keep = upload }: Props) {
  const faults = (name: string) =>
    (error?.problems ?? [])
      .filter(({ code, prop }) => code === "BAD_INPUT" && prop === name)
      .map((fault) => withLabels(document, fault));
  return fieldsOf(document).map((field) => {
    const { name, type = "text" } = field;
    const [label, usual, value] = [
      field.label || (name === "file" ? t("File", "文件") : name),
      asText(field.default),
      values[name],
    ];
    const set = (changed: Given[string]) => onChange((all) => ({ ...all, [name]: changed }));
    if (type === "boolean") {
      const checked = typeof value === "boolean" ? value : /^(true|yes|y|1|是)$/i.test(usual);
      return <Switch key={name} label={label} checked={checked} onChange={set} />;
    }
    const typed = {
      value: typeof value === "string" ? value : usual,
      onChange: (event: { target: { value: string } }) => set(event.target.value),
    };
    return (
      <Labelled key={name} label={label} isRequired={field.required !== false && !usual} notes={faults(name)}>
        {(id) =>
          type === "file" ? (
            <Files id={id} field={field} files={Array.isArray(value) ? value : []} keep={keep} onChange={set} />
          ) : type === "select" ? (
            <select id={id} {...typed}>
              {!usual && <option value="">{t("Choose…", "请选择…")}</option>}
              {(Array.isArray(field.options) ? field.options : []).map(asText).map((option, number) => (
                <option key={number} value={option}>
                  {option}
                </option>
              ))}
            </select>
          ) : type === "textarea" ? (
            <textarea id={id} rows={4} {...typed} />
          ) : (
            <input
              id={id}
              type={type === "date" ? "date" : "text"}
              inputMode={type === "number" ? "decimal" : undefined}
              {...typed}
            />
          )
        }
      </Labelled>
    );
  });
}

type Uploads = Schemas["Upload"][];
type Keep = (file: File) => Promise<Schemas["Upload"]>;

function Files(props: {
  id: string;
  field: InputField;
  files: Uploads;
  keep: Keep;
  onChange: (files: Uploads) => void;
}) {
  const { id, field, files, keep, onChange } = props;
  const sending = useAct((chosen: File[]) => Promise.all(chosen.map(keep)), {
    onSuccess: (sent) => onChange(field.multiple ? [...files, ...sent] : sent),
  });
  return (
    <>
      {files.map((file) => (
        <div key={file.id} className="ed-upload">
          <FileText size={15} aria-hidden />
          <span className="grow clip">{file.name}</span>
          <small className="muted">{bytes(file.size)}</small>
          <IconButton
            small
            icon={X}
            label={t(`Remove ${file.name}`, `移除 ${file.name}`)}
            onClick={() => onChange(files.filter((other) => other !== file))}
          />
        </div>
      ))}
      <FilePicker
        id={id}
        label={
          field.multiple
            ? t("Add files", "添加文件")
            : files.length
              ? t("Choose another file", "换一个文件")
              : t("Choose a file", "选择文件")
        }
        multiple={field.multiple}
        busy={sending.isPending}
        onFiles={sending.mutate}
      />
    </>
  );
}
