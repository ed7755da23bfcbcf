import {
  Check,
  CheckCheck,
  CircleDashed,
  EyeOff,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  Minus,
  Undo2,
  X,
} from "lucide-react";
import type { CSSProperties } from "react";
import { familyOf, STEP_STATES } from "../words";
import "./glyphs.css";

const STATE_ICONS: Record<string, LucideIcon> = {
  running: LoaderCircle,
  done: Check,
  already_done: CheckCheck,
  undone: Undo2,
  error: X,
  waiting: Hourglass,
  skipped: Minus,
  withheld: EyeOff,
};

export function FamilyTile({ family }: { family?: string }) {
  const { icon: Icon, hue } = familyOf(family);
  return (
    <span className="ed-tile" style={{ "--hue": hue } as CSSProperties}>
      <Icon size={16} aria-hidden />
    </span>
  );
}

export function StateMark({ state }: { state: string }) {
  const Icon = STATE_ICONS[state] ?? CircleDashed;
  return (
    <span className="ed-state" data-state={state} role="img" aria-label={STEP_STATES[state]} title={STEP_STATES[state]}>
      <Icon size={12} aria-hidden />
    </span>
  );
}
