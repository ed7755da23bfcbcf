import { t } from "@/text";
import { Field } from "@/ui";

export const VersionField = ({
  latest,
  value,
  onChange,
}: {
  latest: number;
  value: number;
  onChange: (version: number) => void;
}) => (
  <Field label={t("Version", "版本")}>
    <select value={value} onChange={(event) => onChange(Number(event.target.value))}>
      {Array.from({ length: latest }, (_, index) => latest - index).map((number) => (
        <option key={number} value={number}>
          {number === latest ? t(`${number} (latest)`, `${number}（最新）`) : number}
        </option>
      ))}
    </select>
  </Field>
);
