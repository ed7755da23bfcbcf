import { CircleDot } from "lucide-react";
import { useState } from "react";
import { Recorder } from "@/screens/Recorder";
import { t } from "@/text";
import { IconButton } from "@/ui";
import type { ActionProps } from "../extensions";

export default function RecordAction({ insert }: ActionProps) {
  const [isRecording, setRecording] = useState(false);
  return (
    <>
      <IconButton
        icon={CircleDot}
        label={t("Record browser steps", "录制浏览器操作")}
        onClick={() => setRecording(true)}
      />
      {isRecording && (
        <Recorder
          onClose={() => setRecording(false)}
          onDone={(graph, forEachRow) => {
            insert(graph, forEachRow);
            setRecording(false);
          }}
        />
      )}
    </>
  );
}
