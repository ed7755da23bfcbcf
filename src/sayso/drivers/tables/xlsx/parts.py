"""Where a workbook keeps its sheets and its number formats."""

from sayso.drivers.office_xml import Package, name_of


def sheet_parts(package: Package) -> dict[str, str]:
    """Each worksheet's name and part, in order."""
    parts = package.related(package.main, "worksheet")
    return {
        sheet.get("name", ""): parts[id]
        for sheet in package.tree(package.main).iterfind("{*}sheets/{*}sheet")
        for key, id in sheet.items()
        if key.endswith("}id") and id in parts
    }


def number_formats(package: Package) -> list[str]:
    """The format of each cell style. Of the built-in ones, only dates, decimals and percentages are told apart."""
    formats = {str(id): "yyyy-mm-dd" for id in (*range(14, 23), *range(27, 37), *range(50, 59))}
    formats |= {"0": "General", "2": "0.00", "4": "#,##0.00", "9": "0%", "10": "0.00%", "49": "@"}
    styles = []
    for part in package.related(package.main, "styles").values():
        for group in package.tree(part):
            if name_of(group) == "numFmts":
                formats |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in group}
            elif name_of(group) == "cellXfs":
                styles = [each.get("numFmtId", "0") for each in group]
    return [formats.get(id, "0") for id in styles]
