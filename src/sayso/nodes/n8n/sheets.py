"""Google Sheets."""

from dataclasses import dataclass
from typing import Any

from sayso.flow.values import digest
from sayso.nodes.n8n.operation import App, Call, Item, Json, part, picked, refusal, under, written

SHEETS = App("googleSheets", {"sheet": "read"}, "google client_id=ID client_secret=-", versions=(4, 4.9))
WATCH = App("googleSheetsTrigger", {"": "poll"}, SHEETS.setup)
_WHERE = "documentId sheetName"
_WRITING = f"{_WHERE} columns" + under("options", "cellFormat handlingExtraData useAppend locationDefine")
_ROW = "row_number"
Grid = list[list[Any]]


@dataclass
class _Sheet:
    call: Call
    book: str
    id: int
    title: str

    def address(self, area: str = "") -> str:
        from sayso.drivers.services.google import quoted

        return quoted(self.title) + (area and f"!{area}")

    def url(self, area: str = "") -> str:
        return f"{self.book}/values/{part(self.address(area))}"

    async def values(self, area: str = "", shown: str = "UNFORMATTED_VALUE", dates: str = "FORMATTED_STRING") -> Grid:
        how = {"valueRenderOption": shown, "dateTimeRenderOption": dates}
        return list((await self.call.ask("GET", self.url(area), params=how)).get("values", []))


async def _sheet(call: Call, p: Json) -> _Sheet:
    site = (await call.access()).site
    book = f"{getattr(site, 'sheets_url', site.url).rstrip('/')}/v4/spreadsheets/{part(p['documentId'])}"
    wanted, is_named = picked(p["sheetName"], r"gid=(\d+)"), p["sheetName"].get("mode") == "name"
    for each in (await call.ask("GET", book, params={"fields": "sheets.properties"}))["sheets"]:
        its = each["properties"]
        if its["title"] == wanted if is_named else str(its["sheetId"]) == wanted.removeprefix("gid="):
            return _Sheet(call, book, its["sheetId"], its["title"])
    raise refusal(f'There is no sheet "{wanted}".', f"没有“{wanted}”这个工作表。")


def _filled(row: list[Any], width: int) -> list[Any]:
    return [*row, *[""] * (width - len(row))]


def _table(grid: Grid, place: Json) -> tuple[list[Any], Grid]:
    """The header and the rows, each with its number first."""
    rows, way = [[number, *row] for number, row in enumerate(grid, 1)], place.get("rangeDefinition")
    if way == "specifyRange":
        return rows[int(place.get("headerRow", 1)) - 1], rows[int(place.get("firstDataRow", 2)) - 1 :]
    if way != "specifyRangeA1":
        width = max(map(len, rows))
        used = [at for at in range(width) if at >= len(rows[0]) or any(at < len(row) and row[at] != "" for row in rows)]
        rows = [[_filled(row, width)[at] for at in used] for row in rows]
        rows = [row for row in rows if any(cell != "" for cell in row[1:])] or [[1]]
        if place.get("readRowsUntil") == "firstEmptyRow":
            rows = [row for at, row in enumerate(rows) if row[0] == rows[0][0] + at]
    return rows[0], rows[1:]


@SHEETS.reads(
    "sheet.read",
    f"{_WHERE} filtersUI combineFilters"
    + under("options", "dataLocationOnSheet outputFormatting returnAllMatches returnFirstMatch"),
    each_from=4.2,
)
async def read(call: Call, p: Json) -> list[Json]:
    options = p.get("options", {})
    place, shown = (options.get(name, {}).get("values", {}) for name in ("dataLocationOnSheet", "outputFormatting"))
    grid = await (await _sheet(call, p)).values(
        place.get("range", ""), shown.get("general", "UNFORMATTED_VALUE"), shown.get("date", "FORMATTED_STRING")
    )
    if not grid:
        return []
    header, rows = _table(grid, place)
    header = _filled([_ROW, *header[1:]], max(map(len, [header, *rows])))
    names = [written(name) if name else f"col_{at}" for at, name in enumerate(header)]
    if not (filters := p.get("filtersUI", {}).get("values")):
        return [dict(zip(names, row, strict=False)) for row in rows]
    if absent := next((each["lookupColumn"] for each in filters if each["lookupColumn"] not in names), None):
        raise refusal(f'The sheet has no column "{absent}".', f"工作表中没有“{absent}”这一列。")
    records = [dict(zip(names, _filled(row, len(names)), strict=True)) for row in rows]

    def fitting(tests: list[Json]) -> list[Json]:
        wanted = [(each["lookupColumn"], written(each.get("lookupValue", ""))) for each in tests]
        found = [it for it in records if all(written(it[name]) == value for name, value in wanted)]
        return found if wants_all else found[:1]

    is_older = call.version < 4.5
    wants_all = (
        options.get("returnAllMatches") == "returnAllMatches" if is_older else not options.get("returnFirstMatch")
    )
    if p.get("combineFilters", "OR" if call.version < 4.3 else "AND") == "AND":
        return fitting(filters)
    found = list({it[_ROW]: it for each in filters for it in fitting([each])}.values())
    return found if wants_all or call.version < 4.6 else found[:1]


def _cell(value: Any) -> Any:
    return written(value) if isinstance(value, dict | list) else value


def _check_schema(call: Call, columns: Json, header: list[Any]) -> None:
    known = [each["id"] for each in columns.get("schema", ()) if each["id"] != _ROW or _ROW in header]
    for was, now in zip(known, filter(None, header), strict=False):
        if call.version >= 4.4 and was != now:
            raise refusal(
                f'The column "{was}" is now "{now}". Mend "schema".', f"“{was}”列已变为“{now}”，请修改“schema”。"
            )


@SHEETS.writes("sheet.append sheet.update sheet.appendOrUpdate", _WRITING, together=True)
async def write(call: Call, p: Json) -> list[Item]:
    from sayso.drivers.services.service import column_letters

    options, columns, operation = p.get("options", {}), p.get("columns", {}), p["operation"]
    place = options.get("locationDefine", {}).get("values", {})
    top, first = int(place.get("headerRow", 1)), int(place.get("firstDataRow", 2))
    sheet = await _sheet(call, p)
    grid = await sheet.values(shown="FORMATTED_VALUE")
    header = grid[top - 1] if len(grid) >= top else []
    if not header and (grid or operation == "update"):
        raise refusal(f"Row {top} of the sheet has no headings.", f"工作表的第 {top} 行没有表头。")
    is_mapped = columns.get("mappingMode", "defineBelow") == "defineBelow" and bool(grid)
    rows: list[Json] = [each["parameters"]["columns"]["value"] if is_mapped else each["json"] for each in call.items]
    if operation == "appendOrUpdate" or (operation == "append" and is_mapped):
        _check_schema(call, columns, header)
    extra = [] if is_mapped else [*dict.fromkeys(name for row in rows for name in row if name not in [*header, _ROW])]
    if extra and options.get("handlingExtraData") == "error":
        raise refusal(f'The sheet has no column "{extra[0]}".', f"工作表中没有“{extra[0]}”这一列。")
    extra = [] if options.get("handlingExtraData") == "ignoreIt" else extra
    header = [*header, *extra]
    new, changes = rows, []
    if operation != "append":
        key = columns["matchingColumns"][0]
        if (key not in [*header, _ROW] and operation == "update") or (
            is_mapped and any(r.get(key, "") == "" for r in rows)
        ):
            raise refusal(f'There is no "{key}" to match rows by.', f"没有可用来匹配的“{key}”。")
        numbered = [*enumerate(grid, 1)][first - 1 :] if key in header else []
        at_key = header.index(key) if key in header else 0
        places = {row[at_key]: number for number, row in reversed(numbered) if at_key < len(row)}
        is_by_number = key == _ROW and operation == "update"
        numbers = [int(row[key]) if is_by_number else places.get(written(row.get(key))) for row in rows]
        new = [row for row, number in zip(rows, numbers, strict=True) if not number and operation != "update"]
        changes = [
            {
                "range": sheet.address(f"{column_letters(header.index(name) + 1)}{number}"),
                "values": [[_cell(row[name])]],
            }
            for row, number in zip(rows, numbers, strict=True)
            for name in header
            if number and name != key and row.get(name) is not None
        ]
    typed = {"valueInputOption": options.get("cellFormat") or ("RAW" if call.version < 4.1 else "USER_ENTERED")}
    if extra:
        how = {"valueInputOption": options.get("cellFormat", "RAW")} if operation == "append" else typed
        await call.ask("PUT", sheet.url(f"{top}:{top}"), params=how, json={"values": [header]})
    if changes:
        await call.ask("POST", f"{sheet.book}/values:batchUpdate", json=typed | {"data": changes})
    if new:
        values = [["" if row.get(name) is None else _cell(row[name]) for name in header] for row in new]
        under_last = max(len(grid), top) + 1
        url = sheet.url(f"{under_last}:{under_last + len(new) - 1}")
        if options.get("useAppend"):
            await call.ask("POST", f"{url}:append", params=typed, json={"values": values})
        else:
            room = {"appendDimension": {"sheetId": sheet.id, "dimension": "ROWS", "length": len(new)}}
            await call.ask("POST", f"{sheet.book}:batchUpdate", json={"requests": [room]})
            await call.ask("PUT", url, params=typed, json={"values": values})
    if is_mapped and operation == "update" and not changes:
        return []
    return [Item(row, None if is_mapped else call.items[at].get("binary"), at) for at, row in enumerate(rows)]


@SHEETS.writes("sheet.clear", f"{_WHERE} clear=wholeSheet|specificRange range keepFirstRow")
async def clear(call: Call, p: Json) -> Item:
    area = p.get("range", "A:F") if p.get("clear") == "specificRange" else "A2:ZZZ" if p.get("keepFirstRow") else ""
    await call.ask("POST", f"{(await _sheet(call, p)).url(area.rpartition('!')[2])}:clear", json={})
    return Item(call.json, call.binary or None)


@WATCH.reads(
    ".poll",
    f"{_WHERE} pollTimes event includeInOutput=new options.columnsToWatch options.valueRender "
    "options.dateTimeRenderOption options.dataLocationOnSheet.values.rangeDefinition=specifyRange",
)
async def poll(call: Call, p: Json) -> Json:
    """The item's `since` is a short digest of each row as it was, or null the first time."""
    options, event, before = p.get("options", {}), p.get("event", "anyUpdate"), call.json["since"]
    sheet = await _sheet(call, p)
    dates = options.get("dateTimeRenderOption", "FORMATTED_STRING") if event == "rowAdded" else "SERIAL_NUMBER"
    shown = options.get("valueRender") if event == "rowAdded" else None
    header, *rows = await sheet.values("", shown or "UNFORMATTED_VALUE", dates) or [[]]
    records = [dict(zip(map(written, header), _filled(row, len(header)), strict=False)) for row in rows]
    watched = [
        {name: it[name] for name in options.get("columnsToWatch") or it if it.get(name, "") != ""} for it in records
    ]
    marks = [digest(its)[:12] if row else "-" for its, row in zip(watched, rows, strict=True)]
    old, found = str(before).split()[1:], []
    for at, record in enumerate(records if before else ()):
        is_new = at >= len(old)
        if event == "rowAdded":
            found += [record] * is_new
        elif (is_new or old[at] != marks[at]) and (event == "anyUpdate" or not (is_new or old[at] == "-")):
            kind = {"change_type": "added" if is_new else "updated"} if event == "anyUpdate" else {}
            found.append({_ROW: at + 2} | kind | record)
    return {"found": [{"json": each} for each in found], "since": " ".join(["rows", *marks])}
