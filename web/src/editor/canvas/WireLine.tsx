import { BaseEdge, type EdgeProps, getSmoothStepPath } from "@xyflow/react";
import { memo } from "react";
import type { Wire } from "./elements";

const LONGEST_LABEL = 24;

export const WireLine = memo(function WireLine({ data, ...ends }: EdgeProps<Wire>) {
  const { sourceX, sourceY, targetX, targetY } = ends;
  // Turning just above the target keeps a long edge clear of the rows between.
  const centerY = targetY - sourceY > 60 ? targetY - 24 : undefined;
  const [path, x, y] = getSmoothStepPath({ sourceX, sourceY, targetX, targetY, centerY, borderRadius: 12, offset: 14 });
  const label = data?.label && data.label.slice(0, LONGEST_LABEL) + (data.label.length > LONGEST_LABEL ? "…" : "");
  const isLong = centerY !== undefined;
  return (
    <g className="ed-wire" data-tone={data?.tone}>
      <BaseEdge
        path={path}
        label={label}
        labelX={isLong ? sourceX : Math.abs(targetX - sourceX) > 200 ? targetX - Math.sign(targetX - sourceX) * 70 : x}
        labelY={isLong ? (sourceY + targetY) / 2 : y}
        labelBgPadding={[8, 3]}
        labelBgBorderRadius={9}
      />
      <path className="ed-arrow" d={`M${targetX - 4.5} ${targetY - 7}h9l-4.5 7z`} />
    </g>
  );
});
