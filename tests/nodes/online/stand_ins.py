"""Each service's sheet over one grid, with the paging, limits and errors that its documentation gives."""

import re
from urllib.parse import unquote

from tests.support.remote import Reply


class Routes(dict):
    """By pattern. Each but a token's own route wants `is_signed`, and is otherwise answered with `refusal`."""

    def __init__(self, is_signed, refusal):
        self.is_signed, self.refusal = is_signed, refusal

    def get(self, path, _):
        route = next((route for pattern, route in self.items() if re.fullmatch(pattern, unquote(path))), Reply({}, 404))
        is_open = re.search("oauth2|auth/v3", path)
        return lambda call: (
            (route(call) if callable(route) else route) if is_open or self.is_signed(call) else self.refusal
        )


def paged(call, rows, parameter, size, most):
    """A page, and the token of the next."""
    assert int(call.query[size][0]) <= most
    start = int(call.query.get(parameter, [0])[0])
    return rows[start : start + 2], str(start + 2) if rows[start + 2 :] else None


def ok(**data):
    return {"code": 0, "data": data}


class Grid(list):
    """`writes` lists the areas that were written."""

    def __init__(self, rows):
        super().__init__(map(list, rows))
        self.writes = []

    @staticmethod
    def corners(address):
        left, top, right, bottom = re.search(r"([A-Z])(\d+):([A-Z])(\d+)", unquote(address)).groups()
        return range(int(top) - 1, int(bottom)), range(ord(left) - 65, ord(right) - 64)

    def read(self, address, most_cells):
        rows, columns = self.corners(address)
        assert len(rows) * len(columns) <= most_cells
        return self[rows.start : rows.stop]

    def write(self, address, values, top=0, left=0):
        rows, columns = self.corners(address)
        assert (len(rows), {len(columns)}) == (len(values), {len(row) for row in values})
        self.writes.append(address)
        for row, cells in zip(rows, values, strict=True):
            self[row - top][columns.start - left : columns.stop - left] = cells
        return {}


def microsoft_sheet(routes, grid):
    """Its table starts at C3."""
    book = "/v1.0/me/drive/root:/a.xlsx:/workbook"

    def typed(call):
        def cell(its):
            assert not str(its).startswith("=")
            return its[1:] if str(its).startswith("'") else int(its) if str(its).isdecimal() else its

        return [[*map(cell, row)] for row in call.json["values"]]

    routes[f"{book}/worksheets"] = {"value": [{"id": "s", "name": "Sheet"}]}
    routes[f"{book}/worksheets/s/tables"] = {"value": [{"id": "t"}]}
    routes[f"{book}/tables/t/headerRowRange"] = {"values": grid[:1]}
    routes[f"{book}/tables/t/dataBodyRange"] = lambda _: {"values": grid[1:], "rowIndex": 3, "columnIndex": 2}
    routes[f"{book}/tables/t/rows"] = lambda call: grid.extend(typed(call)) or Reply({}, 201)
    routes[rf"{book}/worksheets/s/range\(address='.*'\)"] = lambda call: grid.write(call.path, typed(call), 2, 2)
    return "a.xlsx"


def google_sheet(routes, grid):
    def values(call):
        rows = [list(row) for row in (grid[:1] if unquote(call.path).endswith("!1:1") else grid)]
        for row in rows:
            while row and row[-1] in ("", None):
                row.pop()
        return {"values": rows} if rows else {}

    def append(call):
        (request,) = (each["appendCells"] for each in call.json["requests"])
        assert (request["sheetId"], request["fields"]) == (7, "userEnteredValue")
        for row in request["rows"]:
            typed = [cell.get("userEnteredValue", {"stringValue": ""}).popitem() for cell in row["values"]]
            assert all(isinstance(value, str) == (kind == "stringValue") for kind, value in typed)
            grid.append([value for _, value in typed])
        return {}

    def change(call):
        assert call.json["valueInputOption"] == "RAW"
        for each in call.json["data"]:
            assert each["range"].startswith("'Li''s'!")
            grid.write(each["range"], each["values"])
        return {}

    book, sheets = "/v4/spreadsheets/ID-1", [{"title": "A", "sheetId": 0}, {"title": "Li's", "sheetId": 7}]
    routes[book] = {"sheets": [{"properties": each} for each in sheets]}
    routes[f"{book}/values/'Li''s'(!1:1)?"] = values
    routes[f"{book}:batchUpdate"], routes[f"{book}/values:batchUpdate"] = append, change
    return "https://docs.google.com/spreadsheets/d/ID-1/edit#gid=7"


def feishu_sheet(routes, grid):
    def append(call):
        sent = call.json["valueRange"]
        rows, columns = grid.corners(sent["range"])
        if len(rows) > 5000 or len(columns) > 100 or len(rows) < len(sent["values"]):
            return {"code": 90202, "msg": "wrong range"}
        at = next((at for at in range(rows.start, len(grid)) if not grid[at][0]), len(grid))
        grid[at:at] = sent["values"]
        return ok()

    book = "/sheets/v2/spreadsheets/ID"
    routes["/sheets/v3/spreadsheets/ID/sheets/query"] = lambda _: ok(
        sheets=[{"sheet_id": "s", "title": "一月", "grid_properties": {"row_count": len(grid) + 9, "column_count": 20}}]
    )
    routes[f"{book}/values/s!.*"] = lambda call: ok(valueRange={"values": grid.read(call.path, 100_000)})
    routes[f"{book}/values_append"] = append
    routes[f"{book}/values_batch_update"] = lambda call: ok(
        responses=[grid.write(each["range"], each["values"]) for each in call.json["valueRanges"]]
    )
    return "https://a.feishu.cn/sheets/ID"


def feishu_base(routes, grid):
    def search(call):
        records = [
            {"record_id": str(at), "fields": {name: cell for name, cell in zip(grid[0], row, strict=True) if cell}}
            for at, row in enumerate(grid)
        ]
        items, token = paged(call, records[1:], "page_token", "page_size", 500)
        return ok(items=items, has_more=bool(token), page_token=token)

    def write(call):
        if len(call.json["records"]) > 1000:
            return {"code": 1254104, "msg": "RecordAddOnceExceedLimit"}
        for record in call.json["records"]:
            if call.path.endswith("create"):
                grid.append([""] * len(grid[0]))
            for name, cell in record["fields"].items():
                grid[int(record.get("record_id", -1))][grid[0].index(name)] = cell
        return ok()

    tables = "/bitable/v1/apps/APP/tables"
    routes[tables] = ok(items=[{"table_id": id, "name": id} for id in ("first", "tbl2")], has_more=False)
    fields = [{"field_name": name, "type": 2 if name == "amount" else 1} for name in grid[0]]
    routes[f"{tables}/tbl2/fields"] = ok(items=fields, has_more=False)
    routes[f"{tables}/tbl2/records/search"], routes[f"{tables}/tbl2/records/batch_(create|update)"] = search, write
    return "https://a.feishu.cn/base/APP?table=tbl2"


def dingtalk_sheet(routes, grid):
    def typed(call):
        assert all(isinstance(cell, str) for row in call.json["values"] for cell in row)
        return [[int(cell) if cell.isdecimal() else cell for cell in row] for row in call.json["values"]]

    sheets = "/v1.0/doc/workbooks/ID/sheets"
    routes[sheets] = {"value": [{"id": "s", "name": "一月"}]}
    routes[f"{sheets}/s"] = lambda _: {"lastNonEmptyRow": len(grid) - 1, "lastNonEmptyColumn": len(grid[0]) - 1}
    routes[f"{sheets}/s/ranges/.*"] = lambda call: (
        grid.write(call.path, typed(call)) if call.method == "PUT" else {"values": grid.read(call.path, 30_000)}
    )
    routes[f"{sheets}/s/appendRows"] = lambda call: grid.extend(typed(call)) or {}
    return "https://alidocs.dingtalk.com/i/nodes/ID"
