import { Handle, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import { Plus, Zap } from "lucide-react";
import { createContext, memo, use } from "react";
import { t } from "@/text";
import { CHANGES, EFFECTS } from "../words";
import type { Card, CardData } from "./elements";
import { FamilyTile, StateMark } from "./Glyphs";

/** Makes a container the place where the palette adds. Absent on a canvas that is only looked at. */
export const AddInside = createContext<((container: string) => void) | null>(null);

const Face = memo(function Face({ id, data }: { id: string; data: CardData }) {
  const addInside = use(AddInside);
  return (
    <div
      className={clsx("ed-card", data.isContainer && "ed-container")}
      data-state={data.state}
      data-change={data.change}
      data-severity={data.severity}
    >
      <Handle type="target" position={Position.Top} isConnectable={Boolean(addInside)} />
      <div className="ed-card-head" title={data.fault ?? data.gist}>
        <FamilyTile family={data.family} />
        <span className="ed-card-words">
          <strong>{data.title}</strong>
          <small>{data.fault ?? data.gist}</small>
        </span>
        {data.isIrreversible && <Zap size={14} className="ed-irreversible" aria-label={EFFECTS.irreversible} />}
        {data.state && data.state !== "idle" && <StateMark state={data.state} />}
      </div>
      {data.faults > 0 && <span className="ed-card-flag">{data.faults}</span>}
      {data.change && <span className="ed-card-flag">{CHANGES[data.change]}</span>}
      {data.isContainer && addInside && (
        <button
          type="button"
          className="ed-add-inside nodrag"
          onClick={(event) => {
            event.stopPropagation();
            addInside(id);
          }}
        >
          <Plus size={14} aria-hidden />
          {t("Add a node inside", "在里面添加节点")}
        </button>
      )}
      <Handle type="source" position={Position.Bottom} isConnectable={Boolean(addInside)} />
    </div>
  );
});

// React Flow passes the position too, which changes on every frame of a drag.
export const NodeCard = ({ id, data }: NodeProps<Card>) => <Face id={id} data={data} />;
