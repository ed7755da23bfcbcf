// The names of each control that can be clicked now. Markup that says "next", or a following page number, counts as one.
(controls) => {
  const OFF = ":disabled, .disabled, .is-disabled, [class*=-disabled], [aria-disabled=true]";
  const CURRENT = "[aria-current]:not([aria-current=false]), .active, .is-active, .current, [class*=-active]";
  const PAGER = "[class*=pagina i], [class*=pager i], [aria-label*=pagina i], [id*=pagina i], [id*=pager i]";
  const names = (control) => {
    const text = (control.innerText || control.value || "").trim();
    const current = control.closest(PAGER)?.parentElement.querySelector(`:is(${PAGER}) :is(${CURRENT})`);
    const follows = /^\d+$/.test(text) && Number(text) === Number(current?.innerText || NaN) + 1;
    const isMarked = control.matches("[rel~=next]") || (!text && /(^|[\s_-])next($|[\s_-])/i.test(control.className));
    return [text.slice(0, 40), control.ariaLabel ?? "", control.title, follows || isMarked ? "next" : ""];
  };
  // An arrow in one of the rows opens that row.
  const isInRow = (control) => control.closest("td")?.closest("tr").cells.length > 1;
  return controls.filter((control) => control.checkVisibility() && !control.closest(OFF) && !isInRow(control)).map(names);
}
