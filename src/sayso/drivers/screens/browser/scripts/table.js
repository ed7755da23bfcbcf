// A table's header and rows as text, with spanning cells repeated. The element may also be a grid, or a
// wrapper around a header table and a body table.
(root) => {
  const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
  const ROW = "tr, [role=row]";
  const isNested = (row) => {
    const outer = row.parentElement.closest(CELL);
    return outer && outer !== root && root.contains(outer);
  };
  const lines = [...root.querySelectorAll(ROW)].filter((row) => row.checkVisibility() && !isNested(row) && !row.closest("tfoot"));
  const grid = lines.map(() => []);
  const head = [];
  const rows = [];
  lines.forEach((line, y) => {
    const cells = [...line.querySelectorAll(CELL)].filter((cell) => cell.parentElement.closest(ROW) === line && cell.checkVisibility());
    let x = 0;
    for (const cell of cells) {
      while (grid[y][x] !== undefined) x++;
      const text = cell.innerText.trim() || (cell.querySelector("input[type=text], input:not([type])")?.value ?? "");
      for (let across = 0; across < (cell.colSpan ?? 1); across++, x++)
        for (let down = 0; down < (cell.rowSpan || 1) && grid[y + down]; down++) grid[y + down][x] = text;
    }
    const isHeader = line.closest("thead") || cells.every((cell) => cell.matches("th, [role=columnheader]"));
    const isBanner = cells.length === 1 && cells[0].colSpan > 1;
    if (isBanner || !grid[y].some(Boolean)) return;
    (isHeader && !rows.length ? head : rows).push(Array.from(grid[y], (text) => text ?? ""));
  });
  const header = (head.at(-1) ?? []).map((_, x) => [...new Set(head.map((line) => line[x]))].join(" ").trim());
  return { header, rows };
}
