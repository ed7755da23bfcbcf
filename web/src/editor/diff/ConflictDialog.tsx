import { useState } from "react";
import { personName } from "@/runs/words";
import { t } from "@/text";
import { Button, Dialog, Loaded, Notice, Tabs } from "@/ui";
import { type Saved, useVersion } from "../requests";
import type { Work } from "../useWork";
import { DiffView } from "./DiffView";

interface Props {
  work: Work;
  newer: Saved;
  isBusy: boolean;
  onOverwrite: () => void;
  onOpen: () => void;
  onClose: () => void;
}

/** A save was refused, because someone saved a newer version meanwhile. */
export function ConflictDialog({ work, newer, isBusy, onOverwrite, onOpen, onClose }: Props) {
  const [view, setView] = useState<"theirs" | "mine">("theirs");
  const base = useVersion(newer.name, work.base);
  const [version, author] = [newer.version, personName(newer.author)];
  return (
    <Dialog
      wide
      title={t("Not saved: there is a newer version", "未保存：已有更新的版本")}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>{t("Keep editing", "继续编辑")}</Button>
          <Button onClick={onOpen}>{t(`Open version ${version}`, `改用第 ${version} 版`)}</Button>
          <Button kind="primary" busy={isBusy} onClick={onOverwrite}>
            {t(`Save mine as version ${version + 1}`, `把我的保存为第 ${version + 1} 版`)}
          </Button>
        </>
      }
    >
      <Notice tone="warn">
        {t(
          `While you were editing version ${work.base}, ${author} saved version ${version}. Saving yours leaves out their changes, which stay in the history.`,
          `你在编辑第 ${work.base} 版时，${author} 保存了第 ${version} 版。保存你的内容不会带上对方的修改，对方的版本仍留在历史版本中。`,
        )}
      </Notice>
      <Tabs
        value={view}
        onChange={setView}
        tabs={[
          { id: "theirs", label: t("What they changed", "对方改了什么") },
          { id: "mine", label: t("What saving mine would change", "保存我的会改变什么") },
        ]}
      />
      {view === "mine" ? (
        <DiffView before={newer.document} after={work.document} />
      ) : (
        <Loaded query={base}>{(document) => <DiffView before={document} after={newer.document} />}</Loaded>
      )}
    </Dialog>
  );
}
