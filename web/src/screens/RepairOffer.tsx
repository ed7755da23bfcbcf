import { Crosshair } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, must, type Schemas, useAct, useApi } from "@/api/client";
import { type FlowDocument, indexOf } from "@/editor/core/document";
import { ContinueDialog, type Revision } from "@/runs/ContinueDialog";
import { fileUrl } from "@/runs/RunFiles";
import { editorOf, useRunDocument } from "@/runs/useRun";
import { t } from "@/text";
import { Button, Card, Notice } from "@/ui";
import { Candidates } from "./Candidates";
import { Picker, purposeOf } from "./Picker";

/** What a step that met a changed page could use instead. Nothing changes until a person chooses. */
export function RepairOffer({ result }: { result: Schemas["Result"] }) {
  const params = { path: { run_id: result.run_id } };
  const choices = useApi("get", "/api/runs/{run_id}/repair-choices", { params }, { gcTime: 0 }).data;
  const document = useRunDocument(result) as FlowDocument | undefined;
  if (!choices || !document) return null;
  const key = [result.earlier_versions.length, choices.node, choices.old].join();
  return <Choosing key={key} result={result} choices={choices} document={document} />;
}

type Props = { result: Schemas["Result"]; choices: Schemas["RepairChoices"]; document: FlowDocument };

function Choosing({ result, choices, document }: Props) {
  const { run_id, workflow, version } = result;
  const navigate = useNavigate();
  const [chosen, setChosen] = useState(choices.likeliest);
  const [candidates, setCandidates] = useState(choices.candidates);
  const [isPicking, setPicking] = useState(false);
  const node = indexOf(document).get(choices.node)?.node;
  const repaired = async () => {
    const params = { path: { run_id }, query: { selector: chosen } };
    return (await must(api.GET("/api/runs/{run_id}/repair", { params })))?.document ?? {};
  };
  const [revision, setRevision] = useState<Revision>();
  const repair = useAct(
    async (): Promise<Revision> => {
      const document = await repaired();
      if (!version) return { document };
      const params = { path: { name: workflow }, query: { base: version, note: chosen ?? undefined } };
      await api.PUT("/api/workflows/{name}", { params, body: document });
      return { latest: true };
    },
    { onSuccess: setRevision },
  );
  const edit = useAct(repaired, {
    onSuccess: (repaired) => navigate(editorOf(result, document).to, { state: { document: repaired, base: version } }),
  });
  const take = (selector: string) => {
    if (!candidates.some((each) => each.selector === selector)) {
      setCandidates([...candidates, { selector, name: t("Picked on the page", "在页面上选取的元素"), box: null }]);
    }
    setChosen(selector);
    setPicking(false);
  };
  const dialog = revision && (
    <ContinueDialog result={result} revision={revision} onClose={() => setRevision(undefined)} />
  );
  if (version && repair.isSuccess) {
    return (
      <Notice>
        {t(
          "The repair is saved as a new version. This run has not continued yet.",
          "修复已保存为新版本，这次运行还没有继续。",
        )}
        {dialog}
      </Notice>
    );
  }
  return (
    <Card className="stack">
      <h2>{t("The page has changed", "页面已变化")}</h2>
      <p>
        {t(`“${choices.name}” cannot find `, `“${choices.name}”找不到 `)}
        <code>{choices.old}</code>
        {t(". Choose the element to use instead.", "。请选择改用哪个元素。")}
      </p>
      <Candidates
        picture={choices.picture && fileUrl(run_id, choices.picture)}
        candidates={candidates}
        chosen={chosen}
        onChoose={setChosen}
      />
      <div className="row">
        <Button kind="primary" disabled={!chosen} busy={repair.isPending} onClick={() => repair.mutate()}>
          {version ? t("Save and continue", "保存并继续") : t("Continue with this element", "用此元素继续")}
        </Button>
        <Button icon={Crosshair} onClick={() => setPicking(true)}>
          {t("Pick another on the page", "在页面上另选")}
        </Button>
        <Button disabled={!chosen} busy={edit.isPending} onClick={() => edit.mutate()}>
          {t("Open this change in the editor", "在编辑器中查看此修改")}
        </Button>
      </div>
      {dialog}
      {isPicking && node && (
        <Picker
          document={document}
          node={node}
          purpose={purposeOf(node, choices.prop === "next")}
          onPick={take}
          onClose={() => setPicking(false)}
        />
      )}
    </Card>
  );
}
