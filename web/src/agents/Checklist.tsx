import { useState } from "react";
import { t } from "@/text";
import { Badge } from "@/ui";

type Entry = { name: string; description?: string; effect?: string };
type Props = { label: string; entries?: Entry[]; value: string[]; onChange: (names: string[]) => void };

const SEARCH_FROM = 12;

export function Checklist({ label, entries, value, onChange }: Props) {
  const [search, setSearch] = useState("");
  // What is chosen but no longer there stays listed, so that it can be unticked.
  const gone = value.filter((name) => entries?.every((entry) => entry.name !== name));
  const all: Entry[] = [
    ...gone.map((name) => ({ name, description: t("No longer there", "已不存在") })),
    ...(entries ?? []),
  ];
  const shown = all.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <fieldset className="checklist">
      <legend>{label}</legend>
      {all.length >= SEARCH_FROM && (
        <input
          type="search"
          aria-label={t("Search", "搜索")}
          placeholder={t("Search", "搜索")}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <div>
        {entries && !shown.length && <p className="muted">{t("None yet.", "暂无。")}</p>}
        {shown.map(({ name, description, effect }) => (
          <label key={name} title={description}>
            <input
              type="checkbox"
              checked={value.includes(name)}
              onChange={({ target }) =>
                onChange(target.checked ? [...value, name] : value.filter((other) => other !== name))
              }
            />
            <span className="clip grow">
              {name} <span className="small muted">{description}</span>
            </span>
            {effect === "irreversible" && <Badge tone="warn">{t("Irreversible", "不可撤销")}</Badge>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
