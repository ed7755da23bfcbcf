import "@/editor/canvas/glyphs.css";
import { Workflow } from "lucide-react";
import type { CSSProperties } from "react";
import { useCatalog } from "@/editor/requests";
import { familyOf } from "@/editor/words";

const PLUMBING = ["start", "logic"];

/** A picture for a workflow: the family of its most telling node. */
export function FamilyMark({ types }: { types: string[] }) {
  const catalog = useCatalog().data;
  const families = types.flatMap((type) => catalog?.get(type)?.family ?? []).filter((name) => !PLUMBING.includes(name));
  const telling = families.findLast((name) => name !== "tables") ?? families[0];
  const { icon: Icon, hue } = telling ? familyOf(telling) : { icon: Workflow, hue: 165 };
  return (
    <span className="ed-tile large" style={{ "--hue": hue } as CSSProperties}>
      <Icon size={18} />
    </span>
  );
}
