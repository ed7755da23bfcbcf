import { Pencil, Trash2 } from "lucide-react";
import { useAct } from "@/api/client";
import { t } from "@/text";
import { IconButton } from "./buttons";
import { confirm } from "./Dialog";

export const EditButton = ({ name, onClick }: { name: string; onClick: () => void }) => (
  <IconButton small icon={Pencil} label={t(`Edit ${name}`, `编辑 ${name}`)} onClick={onClick} />
);

type DeleteButtonProps = { name: string; consequence?: string; remove: () => Promise<unknown>; onDeleted?: () => void };

export function DeleteButton({ name, consequence, remove, onDeleted }: DeleteButtonProps) {
  const act = useAct(remove, { done: t("Deleted", "已删除"), onSuccess: onDeleted });
  const ask = async () => {
    const title = t(`Delete “${name}”?`, `删除“${name}”？`);
    if (await confirm({ title, body: consequence, action: t("Delete", "删除"), danger: true })) act.mutate();
  };
  return (
    <IconButton small icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} busy={act.isPending} onClick={ask} />
  );
}
