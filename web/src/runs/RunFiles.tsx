import "./runs.css";
import { Download } from "lucide-react";
import { t } from "@/text";
import type { Result } from "./useRun";

export const fileUrl = (runId: string, path: string) => `/api/runs/${runId}/file?${new URLSearchParams({ path })}`;

/** The files that a run wrote, as downloads. */
export function RunFiles({ result: { run_id, artifacts } }: { result: Result }) {
  const paths = [...artifacts.files, ...(artifacts.video_path ? [artifacts.video_path] : [])];
  if (!paths.length) return null;
  return (
    <ul className="row run-files" aria-label={t("Files", "文件")}>
      {paths.map((path) => (
        <li key={path}>
          <a className="button" href={fileUrl(run_id, path)} download>
            <Download size={16} />
            <span className="clip">{path.split(/[\\/]/).at(-1)}</span>
          </a>
        </li>
      ))}
    </ul>
  );
}
