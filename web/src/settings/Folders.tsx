import { FolderOpen } from "lucide-react";
import { useApi } from "@/api/client";
import { t } from "@/text";
import { Badge, Card, CopyButton, Empty, Loaded, Section } from "@/ui";

function commandFor(paths: string[], separator: string) {
  const isWindows = separator === ";";
  const listed = [...paths, isWindows ? "D:\\Reports" : "/srv/reports"].join(separator);
  return isWindows ? `$env:SAYSO_FOLDERS='${listed}'; sayso` : `SAYSO_FOLDERS='${listed}' sayso`;
}

export default function Folders() {
  const allowed = useApi("get", "/api/folders");
  return (
    <Section
      title={t("Folders", "文件夹")}
      description={t(
        "Workflows can read and write only these folders, and the files given to a run.",
        "工作流只能读写这些文件夹，以及运行时提供的文件。",
      )}
    >
      <Loaded query={allowed}>
        {({ folders, separator }) => {
          const command = commandFor(
            folders.map(({ path }) => path),
            separator,
          );
          return (
            <>
              {folders.length ? (
                <ul className="card list">
                  {folders.map(({ path, exists }) => (
                    <li key={path} className="spread">
                      <FolderOpen size={16} className="muted" />
                      <span className="grow lines">{path}</span>
                      {!exists && <Badge tone="warn">{t("Not found", "不存在")}</Badge>}
                    </li>
                  ))}
                </ul>
              ) : (
                <Empty
                  icon={FolderOpen}
                  title={t("Workflows have no access to any folder", "尚未向工作流开放任何文件夹")}
                />
              )}
              <Card className="stack tight">
                <h3>{t("To add a folder", "如何添加文件夹")}</h3>
                <p className="muted">
                  {t(
                    "Folders are set when Sayso starts. Stop Sayso and start it with this command, replacing the last path with your folder:",
                    "只有启动 Sayso 的人才能开放文件夹。请先停止 Sayso，把最后一个路径换成你的文件夹，再这样启动：",
                  )}
                </p>
                <div className="spread">
                  <pre className="grow">{command}</pre>
                  <CopyButton text={command} />
                </div>
              </Card>
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
