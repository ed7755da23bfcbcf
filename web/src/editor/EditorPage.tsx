import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useState } from "react";
import { useLocation, useNavigate, useParams } from "react-router";
import type { ApiError } from "@/api/client";
import { workflowPath } from "@/library/paths";
import { NoSuchWorkflow } from "@/library/WorkflowTabs";
import { Subject } from "@/shell/Missing";
import { Editor } from "./Editor";
import { loadWorkflow, useCatalog } from "./requests";
import type { HandedIn } from "./useWork";

export default function EditorPage() {
  const { name = null } = useParams();
  // A first save gives the page a new address, but it is still the same sitting, with its undo and its run.
  const [christened, setChristened] = useState<string>();
  const [sitting, setSitting] = useState({ name, count: 0 });
  if (sitting.name !== name) {
    setSitting({ name, count: sitting.count + (name === christened ? 0 : 1) });
    setChristened(undefined);
  }
  return <Opened key={sitting.count} name={name} onNamed={setChristened} />;
}

function Opened(props: { name: string | null; onNamed: (name: string) => void }) {
  const [location, navigate] = [useLocation(), useNavigate()];
  const [name] = useState(props.name);
  const [handedIn] = useState<HandedIn | undefined>(location.state?.document && location.state);
  const [opening] = useState(Math.random);
  const catalog = useCatalog();
  const opened = useQuery({
    queryKey: ["opened", name, opening],
    staleTime: "static",
    gcTime: 0,
    structuralSharing: false,
    queryFn: () =>
      name === null
        ? null
        : loadWorkflow(name).catch((error: ApiError) => {
            // Edits to a workflow that has since been deleted open as a new one.
            if (error.status === 404 && handedIn) return null;
            throw error;
          }),
  });
  const isReady = opened.isSuccess && catalog.isSuccess;
  // A document left in the browser's history would come back at every reload, over later edits.
  useEffect(() => {
    if (isReady && location.state) void navigate({ search: location.search }, { replace: true });
  }, [isReady, location, navigate]);

  return (
    <Subject
      query={{ data: isReady ? catalog.data : undefined, error: opened.error ?? catalog.error }}
      missing={<NoSuchWorkflow />}
    >
      {(types) => (
        <ReactFlowProvider>
          <Editor
            catalog={types}
            opened={opened.data ?? null}
            handedIn={handedIn}
            onNamed={(given) => {
              props.onNamed(given);
              void navigate(workflowPath(given) + window.location.search, { replace: true });
            }}
          />
        </ReactFlowProvider>
      )}
    </Subject>
  );
}
