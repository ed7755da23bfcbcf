import { CircleAlert, Download, History, Network, Play, Redo2, RotateCcw, Rows3, Undo2 } from "lucide-react";
import { useState } from "react";
import { t } from "@/text";
import { Badge, Button, download, IconButton, Menu, MenuItem } from "@/ui";
import { stringifyExact } from "./core/json";
import { VersionsDialog } from "./diff/VersionsDialog";
import { type ActionProps, actions } from "./extensions";
import type { Saving } from "./useSaving";
import type { Work } from "./useWork";

interface Props extends Pick<ActionProps, "selected" | "insert"> {
  work: Work;
  saving: Saving;
  problems: number;
  onProblems: () => void;
  onTidy: () => void;
  onRepeat: () => void;
  onRun: () => void;
}

export function Toolbar({ work, saving, selected, insert, problems, onProblems, onTidy, onRepeat, onRun }: Props) {
  const { document, saved, isChanged } = work;
  const [showsVersions, setShowsVersions] = useState(false);
  const title = saved.name ?? document.name ?? t("New workflow", "新工作流");
  const isSaved = saved.name !== null && !isChanged;

  return (
    <header className="ed-toolbar">
      <div className="ed-title">
        <h1 className="clip" title={title}>
          {title}
        </h1>
        <Badge tone={isSaved ? undefined : "warn"}>
          {isSaved ? t(`Version ${saved.version}`, `第 ${saved.version} 版`) : t("Unsaved", "未保存")}
        </Badge>
        {problems > 0 && (
          <Button small kind="quiet" icon={CircleAlert} className="ed-problem-count" onClick={onProblems}>
            {t(problems === 1 ? "1 problem" : `${problems} problems`, `${problems} 个问题`)}
          </Button>
        )}
      </div>
      <div className="ed-tools">
        <IconButton icon={Undo2} label={t("Undo", "撤销")} disabled={!work.undo} onClick={work.undo} />
        <IconButton icon={Redo2} label={t("Redo", "重做")} disabled={!work.redo} onClick={work.redo} />
        <IconButton
          icon={Network}
          label={t("Auto-arrange", "自动排列")}
          disabled={!document.nodes.length}
          onClick={onTidy}
        />
        <IconButton
          icon={Rows3}
          label={t("Run the selected steps once for each row", "让所选步骤每行执行一次")}
          disabled={!selected.length}
          onClick={onRepeat}
        />
        <IconButton
          icon={History}
          label={t("Versions", "历史版本")}
          disabled={!saved.name}
          onClick={() => setShowsVersions(true)}
        />
        <Menu label={t("More", "更多")}>
          <MenuItem icon={Download} onClick={() => download(`${title}.json`, stringifyExact(document, 2))}>
            {t("Download as JSON", "下载为 JSON")}
          </MenuItem>
          <MenuItem icon={RotateCcw} disabled={!isChanged} onClick={() => work.edit(() => saved.document)}>
            {t("Discard unsaved changes", "放弃未保存的修改")}
          </MenuItem>
        </Menu>
      </div>
      <div className="row">
        {Object.entries(actions).map(([file, Action]) => (
          <Action
            key={file}
            {...{ isSaved, document, selected, insert }}
            name={saved.name}
            version={saved.version || null}
          />
        ))}
        <Button icon={Play} onClick={onRun}>
          {t("Run…", "运行…")}
        </Button>
        <Button kind="primary" busy={saving.isBusy} disabled={!isChanged} onClick={saving.save}>
          {t("Save", "保存")}
        </Button>
      </div>
      {showsVersions && saved.name && (
        <VersionsDialog name={saved.name} work={work} onClose={() => setShowsVersions(false)} />
      )}
    </header>
  );
}
