import { Trash2 } from "lucide-react";
import { useAct } from "@/api/client";
import { t } from "@/text";
import { confirm, IconButton } from "@/ui";

type Props = { name: string; consequence: string; remove: () => Promise<unknown>; onRemoved?: () => void };

export function RemoveButton({ name, consequence, remove, onRemoved }: Props) {
  const removing = useAct(remove, { done: t("Removed", "已移除"), onSuccess: onRemoved });
  const ask = async () => {
    const title = t(`Remove "${name}"?`, `移除“${name}”？`);
    if (await confirm({ title, body: consequence, action: t("Remove", "移除"), danger: true })) removing.mutate();
  };
  return (
    <IconButton icon={Trash2} label={t(`Remove ${name}`, `移除 ${name}`)} busy={removing.isPending} onClick={ask} />
  );
}
