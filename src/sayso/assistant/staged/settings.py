"""Edits that change one setting. The kind of the new value says which settings it could be."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from sayso.assistant import describing, patching
from sayso.assistant.outline import Raw, nodes_of, ref
from sayso.assistant.reading.columns import Column, mark_columns
from sayso.assistant.reading.comparisons import ORDER, SIGNS, operator_of
from sayso.assistant.reading.figures import FUNCTIONS, HIGH, LOW
from sayso.assistant.reading.rankings import DOWN, UP
from sayso.assistant.reading.verbs import SENDS
from sayso.assistant.reading.words import first_of, has, number, rx, with_digits
from sayso.assistant.retrieval import nearest
from sayso.assistant.staged.conditions import member
from sayso.assistant.staged.messages import channel_for
from sayso.assistant.staged.state import Work

_SHOWS_SOME = r"^(?:show|give|keep|list)(?: me)? <SPELT>(?: of them| rows)?$"
_REVERSES = r"\bother way|^(?:reverse|flip) (?:it|that|the (?:sort|order))|反过来|倒过来"
_CHANGES = (
    rf"{_SHOWS_SOME}|{_REVERSES}|"
    r"^(?:name|call|rename) the (?:file|workbook|output)|^save it (?:as|to) <F>$|"
    r"\b(?:instead|rather than|change|switch|replace|should be|make (?:it|that|the)|set|use|raise|lower|increase"
    r"|reduce|i meant)\b|, not\b|改[成为到用]|换[成为]|调[到整]|[,而]不是"
)
_PAIRS = (
    r"(?P<new>.*?)(?:,而?|而)不是(?P<old>.+)",
    r"(?P<new>.*?),? (?:instead of|rather than|not) (?P<old>.+)",
    r"(?:change|switch|replace|raise|lower|increase|reduce|set)\b(?P<old>.*) (?:to|with) (?P<new>.+)",
    r"(?P<old>.*?)(?:改[成为到用]|换[成为]|调整?[到为])(?P<new>.+)",
    r"(?P<old>)(?P<new>.+)",
)
_NUMBER_IN_CODE = re.compile(r"(<=|>=|==|!=|<|>) *(-?\d+(?:\.\d+)?)")

Change = tuple[Raw, Raw]


def fill_gap(work: Work, document: Raw, text: str) -> bool:
    """An answer goes into the first gap that it fits."""
    legend, is_short = work.legend, len(text.split()) <= 3
    urls, paths, quoted = legend.all("U", text), legend.all("F", text), legend.all("Q", text)
    secret = work.named("secret", text)
    filled = False
    for node in nodes_of(document):
        for name, value in node.get("props", {}).items():
            if not (isinstance(value, str) and "gap(" in value):
                continue
            answer = None
            if name == "url":
                answer = urls.pop(0) if urls else None
            elif name == "channel" and not has("<UF>", text):
                answer = channel_for(work, text)
                if "gap(" in answer:
                    answer = (
                        legend.words(text).strip("\"'")
                        if len(text.split()) == 1 and not has("^(?:yes|no|ok)", text)
                        else None
                    )
            elif name in ("folder", "path"):
                answer = paths.pop(0) if paths else None
            elif name == "input_value":
                answer = secret and ref(member("secrets", secret))
            elif name == "selector" and quoted:
                answer = quoted.pop(0)
            elif name in ("column", "label_column") and is_short:
                answer = next(
                    (column.name for column in legend.all("NKD", mark_columns(text, work.sheet, legend))), None
                )
            if answer:
                node["props"][name], filled = answer, True
    reads = [node for node in nodes_of(document) if node["type"] == "excel_read"]
    settled = (
        {"date_order": "mdy"}
        if has(r"month (?:comes |is )?(?:first|before)|月在前", text)
        else {"decimal": ","}
        if has(r"decimal.*comma|comma.*decimal|小数点是逗号", text)
        else {}
    )
    for node in reads if settled else []:
        patching.update(node, settled)
        filled = True
    return filled


async def change_setting(work: Work, document: Raw, text: str) -> bool:
    if not has(_CHANGES, text):
        return False
    text = with_digits(mark_columns(text, work.sheet, work.legend))
    pair = next(filter(None, (rx(pattern).search(text) for pattern in _PAIRS)))
    changed = False
    for find in (_addresses, _paths, _channels, _table_settings, _values, _numbers):
        if options := list(find(work, list(nodes_of(document)), pair["new"], pair["old"])):
            node, props = await _choose(work, options, text)
            _rename_figure(document, node, props)
            patching.update(node, props)
            changed = True
    return changed


async def _choose(work: Work, options: list[Change], text: str) -> Change:
    by_id = {node["id"]: (node, props) for node, props in options}
    if len(by_id) == 1:
        return options[0]
    catalog, said = work.desk.space.catalog, work.legend.words(text)
    about = {id: describing.sentence(catalog, node) for id, (node, _) in by_id.items()}
    if found := nearest(
        said, {id: f"{id} {words} {catalog[by_id[id][0]['type']].keywords}" for id, words in about.items()}, 1
    ):
        return by_id[found[0]]
    listed = "\n".join(f"{id}: {words}" for id, words in about.items())
    return by_id[await work.desk.pick("step", list(by_id), options=listed, words=said)]


def _rename_figure(document: Raw, node: Raw, props: Raw) -> None:
    """A total that becomes an average is named so, here and in the steps that use it."""
    old = node.get("props", {})
    if node["type"] != "table_group" or not {"function", "column"} & props.keys():
        return
    function, column = (old | props).get("function", "sum"), (old | props).get("column")
    was = old.get("name") or old.get("column")
    props["name"] = column if function == "sum" else "count" if function == "count" else f"{function}_{column}"
    for id in patching.downstream(document, node["id"]):
        later = patching.find(document, id)[0].get("props", {})
        for name in {"column", "columns", "value_columns"} & later.keys():
            later[name] = patching.map_text(later[name], lambda text: props["name"] if text == was else text)


def _addresses(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    if not (urls := work.legend.all("U", new)):
        return
    holders = [node for node in nodes if "url" in node.get("props", {})]
    sends = has(SENDS, new + " " + old)
    named = [node for node in holders if node["props"]["url"] in work.legend.all("U", old)]
    alike = [node for node in holders if (node["props"].get("method", "GET") != "GET") == sends]
    yield from ((node, {"url": urls[-1]}) for node in named or alike or holders)


def _paths(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    suffix = first_of({".csv": r"\bcsv\b", ".xlsx": r"\b(?:excel|xlsx)\b"}, new)
    for node in (node for node in nodes if node["type"] in ("excel_write", "report", "chart", "file_write")):
        if paths := work.legend.all("F", new):
            yield node, {"path": paths[-1]}
        elif suffix and node["type"] == "excel_write":
            path = str(node["props"].get("path", "result"))
            yield node, {"path": path.removesuffix(PurePath(path).suffix) + suffix}


def _channels(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    if work.named("channel", new) or has(r"channel|#\w|群", new):
        channel = channel_for(work, new)
        yield from ((node, {"channel": channel}) for node in nodes if node["type"] == "message_send")


def _table_settings(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    columns: list[Column] = work.legend.all("NKD", new)
    if not columns and not work.sheet.is_seen and (word := rx(r"(?:\bby|\bper|按) ?(<Q>|[a-z]\w*)").search(new)):
        columns = [Column(work.legend.words(word[1]).strip("\"'"), "N" if has("sort", new) else "K")]
    has_sort = any(node["type"] == "table_sort" for node in nodes)
    function = first_of(
        FUNCTIONS | ({} if has_sort else {"max": HIGH, "min": LOW}) | {"count": r"\bcount\b|计数|行数"}, new
    )
    for node in nodes:
        props: Raw = {}
        if node["type"] == "table_group" and not has(r"\bsort|排序", new + old):
            props |= {"function": function} if function else {}
            props |= (
                {"by": keys} if (keys := [c.name for c in columns if c.kind != "N"]) and not has("<V>", new) else {}
            )
            if not has("<NUM>", new):
                props |= {"column": numbers[-1]} if (numbers := [c.name for c in columns if c.kind == "N"]) else {}
            props |= {"column": None} if function == "count" else {}
        elif node["type"] == "table_sort":
            orders = {DOWN: True, f"{UP}|{LOW}": False, HIGH: True, _REVERSES: not node["props"].get("descending")}
            props |= next(({"descending": is_down} for cue, is_down in orders.items() if has(cue, new)), {})
            if (
                columns
                and (has(r"\bsort|排序", new + old) or not any(each["type"] == "table_group" for each in nodes))
                and not has(f"<V>|{ORDER}", new)
            ):
                props["column"] = columns[-1].name
        if any(node["props"].get(name) != value for name, value in props.items()):
            yield node, props


def _values(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    legend, was = work.legend, work.legend.words(old).lower()
    named: list[Any] = [value.text for value in legend.all("V", new)] or legend.all("Q", new)
    for node in nodes:
        props = node.get("props", {})
        if node["type"] == "table_filter" and isinstance(props.get("value"), str | list):
            is_named = str(props["value"]).lower() in was
            values = named or (rx(r"(?-i:[A-Z])[\w-]*$").findall(new) if is_named else [])
            if values and (is_named or all(value.column == props.get("column") for value in legend.all("V", new))):
                is_out = props.get("operator") in ("not_equals", "none_of")
                several = {"operator": "none_of" if is_out else "one_of", "value": values}
                single = {"value": values[0]} | (
                    {"operator": "not_equals" if is_out else "equals"} if isinstance(props["value"], list) else {}
                )
                yield node, several if len(values) > 1 else single
        elif (
            node["type"] == "message_send"
            and has(r"\b(?:text|say|message|wording)\b|内容", old + new)
            and legend.all("Q", new)
        ):
            yield node, {"text": work.said(legend.all("Q", new)[-1])}


def _numbers(work: Work, nodes: list[Raw], new: str, old: str) -> Iterator[Change]:
    if not (found := rx("<NUM>").findall(new)):
        return
    value, was, operator = number(found[-1]), [number(each) for each in rx("<NUM>").findall(old)], operator_of(new)
    is_limit = has(rf"\b(?:top|bottom|first)\b|前|{_SHOWS_SOME}", new + old)
    for node in nodes:
        props = node.get("props", {})
        name = {"table_sort": "limit", "table_filter": "value", "wait": "seconds"}.get(node["type"])
        if name == "limit" and is_limit:
            yield node, {name: value}
        elif (
            name
            and not is_limit
            and isinstance(props.get(name), int | float)
            and (not was or props[name] in was or name == "seconds")
        ):
            scale = 60 if has("min|分", new) else 3600 if has("hour|小时", new) else 1
            yield (
                node,
                {name: value * (scale if name == "seconds" else 1)}
                | ({"operator": operator} if operator and name == "value" else {}),
            )
        elif node["type"] == "condition" and not is_limit:
            expression = str(props.get("expression", ""))
            for match in (each for each in _NUMBER_IN_CODE.finditer(expression) if not was or number(each[2]) in was):
                sign = SIGNS[operator] if operator else match[1]
                yield node, {"expression": f"{expression[: match.start()]}{sign} {value}{expression[match.end() :]}"}
