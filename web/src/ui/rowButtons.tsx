import { Pencil, Trash2 } from "lucide-react";
import { api, must, useAct } from "@/api/client";
import type { paths } from "@/api/schema";
import { t } from "@/text";
import { IconButton } from "./buttons";
import { confirm } from "./Dialog";
import { Notice } from "./states";

export const EditButton = ({ name, onClick }: { name: string; onClick: () => void }) => (
  <IconButton small icon={Pencil} label={t(`Edit ${name}`, `编辑 ${name}`)} onClick={onClick} />
);

export type UsedKind = paths["/api/uses/{kind}"]["get"]["parameters"]["path"]["kind"];

/** Nothing, if nothing depends on it. */
export async function usesNotice(kind: UsedKind, name: string) {
  const uses = await must(api.GET("/api/uses/{kind}", { params: { path: { kind }, query: { name } } }));
  if (!uses.length) return null;
  return (
    <Notice tone="warn" title={t("It is in use by", "以下内容正在使用它")}>
      <ul>
        {uses.map((use) => (
          <li key={use}>{use}</li>
        ))}
      </ul>
    </Notice>
  );
}

type DeleteButtonProps = {
  name: string;
  /** What depends on it is then listed. `usedAs` is its full name, if that is another. */
  kind?: UsedKind;
  usedAs?: string;
  consequence?: string;
  remove: () => Promise<unknown>;
  onDeleted?: () => void;
};

export function DeleteButton({ name, kind, usedAs = name, consequence, remove, onDeleted }: DeleteButtonProps) {
  const act = useAct(remove, { done: t("Deleted", "已删除"), onSuccess: onDeleted });
  const ask = useAct(async () => {
    const uses = kind && (await usesNotice(kind, usedAs));
    const body = (
      <>
        {uses}
        {consequence && <p>{consequence}</p>}
      </>
    );
    const action = uses ? t("Delete anyway", "仍要删除") : t("Delete", "删除");
    if (await confirm({ title: t(`Delete “${name}”?`, `删除“${name}”？`), body, action, danger: true })) act.mutate();
  });
  return (
    <IconButton
      small
      icon={Trash2}
      label={t(`Delete ${name}`, `删除 ${name}`)}
      busy={act.isPending}
      onClick={() => ask.mutate()}
    />
  );
}
