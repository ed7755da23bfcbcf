const LONGEST_DOUBLE_CLICK_MS = 800;

let actedAt = Number.NEGATIVE_INFINITY;

/** The second half of a double click then presses nothing: not this button, and not one that has taken its place. */
export function spendClick() {
  actedAt = performance.now();
}

globalThis.document?.addEventListener(
  "click",
  (event) => {
    const isRest = event.detail > 1 && performance.now() - actedAt < LONGEST_DOUBLE_CLICK_MS;
    if (!isRest || !(event.target as Element).closest("button, a, label, [type=checkbox]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
