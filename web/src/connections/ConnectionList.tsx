import { type LucideIcon, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAct } from "@/api/client";
import { hasRole, useSession } from "@/shell/session";
import { pick, t } from "@/text";
import { Button, Card, DeleteButton, EditButton, Empty, ErrorNotice, Notice, Section, type UsedKind } from "@/ui";
import { type Connection, ConnectionDialog, type ConnectionType, type Save } from "./ConnectionDialog";

type Kind = {
  icon: LucideIcon;
  usedAs: UsedKind;
  words: { title: string; description: string; add: string; none: string; nameHint: string; test: string };
  types: ConnectionType[];
  save: Save;
  remove: (name: string) => Promise<unknown>;
  /** Gives what to say when it worked. */
  test: (name: string) => Promise<string>;
  /** The line under a name, where its type and host would not tell enough. */
  describe?: (saved: Connection) => string;
  /** More to show in its row. */
  beside?: (name: string, mayChange: boolean) => ReactNode;
};

export function ConnectionList({ connections, ...kind }: Kind & { connections: Connection[] }) {
  const isAdmin = hasRole(useSession(), "admin");
  const [editing, setEditing] = useState<{ saved?: Connection }>();
  const { words } = kind;
  const add = isAdmin && (
    <Button icon={Plus} onClick={() => setEditing({})}>
      {words.add}
    </Button>
  );
  return (
    <Section title={words.title} description={words.description} actions={add}>
      {connections.length ? (
        <Card className="list">
          {connections.map((saved) => (
            <Row
              key={saved.name}
              kind={kind}
              saved={saved}
              onEdit={isAdmin ? () => setEditing({ saved }) : undefined}
            />
          ))}
        </Card>
      ) : (
        <Empty icon={kind.icon} title={words.none}>
          {!isAdmin && t("An administrator can add one.", "管理员可以添加。")}
        </Empty>
      )}
      {editing && (
        <ConnectionDialog
          title={words.add}
          nameHint={words.nameHint}
          types={kind.types}
          saved={editing.saved}
          taken={connections.map(({ name }) => name)}
          save={kind.save}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

function Row({ kind, saved, onEdit }: { kind: Kind; saved: Connection; onEdit?: () => void }) {
  const { name, settings } = saved;
  const testing = useAct(() => kind.test(name), { quiet: true });
  const label = kind.types.find(({ type }) => type === saved.type)?.label;
  const facts = [label && pick(label), settings.host, settings.user, (settings.to as string[])?.join(", ")];
  return (
    <div className="stack tight">
      <div className="row">
        <div className="grow">
          <strong>{name}</strong>
          <div className="small muted clip">{kind.describe?.(saved) ?? facts.filter(Boolean).join(" · ")}</div>
        </div>
        {kind.beside?.(name, Boolean(onEdit))}
        {onEdit && (
          <>
            <Button small busy={testing.isPending} onClick={() => testing.mutate()}>
              {kind.words.test}
            </Button>
            <EditButton
              name={name}
              onClick={() => {
                testing.reset();
                onEdit();
              }}
            />
            <DeleteButton
              kind={kind.usedAs}
              name={name}
              consequence={t("Workflows that use it will fail at that step.", "用到它的工作流会在那一步失败。")}
              remove={() => kind.remove(name)}
            />
          </>
        )}
      </div>
      {testing.data && <Notice tone="good">{testing.data}</Notice>}
      <ErrorNotice error={testing.error} />
    </div>
  );
}
