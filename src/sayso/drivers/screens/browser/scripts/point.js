// Marks the element that a person means: the one at a point, or with no point the one that has the cursor.
// For a frame, it gives the same point as that frame sees it.
(_, { x, y, toRead }) => {
  window.saysoPicked?.removeAttribute("data-sayso-picked");
  const within = (root) => (x === null ? root.activeElement : root.elementFromPoint(x, y));
  let it = within(document);
  while (it?.shadowRoot && within(it.shadowRoot) && within(it.shadowRoot) !== it) it = within(it.shadowRoot);
  if (!it || it.matches("html, body")) return null;
  const roles = ["button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch"].map((role) => `[role=${role}]`);
  const wanted = toRead === "table" ? "table, [role=table], [role=grid]" : `a, button, label, select, summary, [onclick], [contenteditable], ${roles}`;
  if (toRead !== "text" && !it.matches("input, textarea, select")) it = it.closest(wanted) ?? (toRead ? null : it);
  if (!it) return null;
  if (!toRead && it.control?.checkVisibility() && it.control.offsetWidth > 1) it = it.control;
  window.saysoPicked = it;
  it.setAttribute("data-sayso-picked", "");
  const box = it.getBoundingClientRect();
  const inside = x === null ? { x, y } : { x: x - box.x - it.clientLeft, y: y - box.y - it.clientTop };
  return { inside: it.matches("iframe, frame") ? inside : null };
}
