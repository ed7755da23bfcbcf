import { BaseEdge, type EdgeProps, getSmoothStepPath } from "@xyflow/react";
import { memo } from "react";
import type { Wire } from "./elements";

const LONGEST_LABEL = 24;
const STUB = 20;
const BEND = { borderRadius: 12, offset: 10 };

/** Down from the source, across to its lane, down that, and across to the target. */
export const WireLine = memo(function WireLine({ data, sourceX, sourceY, targetX, targetY }: EdgeProps<Wire>) {
  const goesDown = targetY - sourceY > 2 * STUB;
  const lane = goesDown && data?.lane !== undefined ? sourceX + data.lane : targetX;
  const halfway = { x: lane, y: lane === targetX ? targetY : (sourceY + targetY) / 2 };
  const centerY = goesDown ? sourceY + STUB : undefined;
  const [first, x, y] = getSmoothStepPath({
    sourceX,
    sourceY,
    targetX: halfway.x,
    targetY: halfway.y,
    centerY,
    ...BEND,
  });
  const [second] =
    lane === targetX
      ? [""]
      : getSmoothStepPath({
          sourceX: halfway.x,
          sourceY: halfway.y,
          targetX,
          targetY,
          centerY: targetY - STUB,
          ...BEND,
        });
  const label = data?.label && data.label.slice(0, LONGEST_LABEL) + (data.label.length > LONGEST_LABEL ? "…" : "");
  // Branches share their first stretch, so a label stands where its own begins.
  const standsOnLane = targetY - sourceY > 4 * STUB && Math.abs(lane - sourceX) < 3 * STUB;
  const aside = Math.sign(lane - sourceX) * Math.min(60, Math.abs(lane - sourceX) / 2);
  const place = !goesDown
    ? { x, y }
    : standsOnLane
      ? { x: lane, y: sourceY + 3 * STUB }
      : { x: lane - aside, y: sourceY + STUB };
  return (
    <g className="ed-wire" data-tone={data?.tone}>
      <BaseEdge
        path={first + second}
        label={label}
        labelX={place.x}
        labelY={place.y}
        labelBgPadding={[8, 3]}
        labelBgBorderRadius={9}
      />
      <path className="ed-arrow" d={`M${targetX - 4.5} ${targetY - 7}h9l-4.5 7z`} />
    </g>
  );
});
