"""A run's result in business words. Every figure is read from the run."""

import contextlib
import re
import textwrap
from pathlib import PurePath
from typing import Any

from sayso.assistant.conversation.state import Finding
from sayso.assistant.conversation.turn import Turn
from sayso.assistant.readback.sentences import sentence
from sayso.flow.editing import Json, find
from sayso.flow.numbers import is_figure, shown
from sayso.flow.values import File
from sayso.service.runs import traces
from sayso.service.runs.results import Result
from sayso.text import Text

_ROWS_KEPT = 20
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


def explain(turn: Turn, document: Json, result: Result, given: Json, *notes: Text | str, **cards: Any) -> None:
    findings = _findings(document, result)
    lines: list[Text | str] = [
        result.message,
        *(_headline(each, len(findings) > 1) for each in findings),
        *(each.message for each in result.warnings),
    ]
    if inputs := ", ".join(_input(name, value) for name, value in given.items() if value not in (None, [])):
        lines.append(Text(f"Input: {inputs}", f"输入：{inputs}"))
    if result.summary.total:
        done, total = result.summary.success_count, result.summary.total
        lines.append(Text(f"{done} of {total} items went through.", f"共 {total} 项，成功 {done} 项。"))
    if names := ", ".join(PurePath(path).name for path in result.artifacts.files):
        lines.append(Text(f"Written: {names}", f"已生成：{names}"))
    for step in result.withheld[:5]:
        with contextlib.suppress(KeyError):
            words = sentence(turn.space.catalog, find(document, step.node)[0])
            lines.append(Text(f"A real run would also do this: {words}", f"正式运行还会执行：{words}"))
    lines += [_unsupported(turn, result), *notes]
    turn.say(*dict.fromkeys(lines), run_id=result.run_id, findings=findings, **cards)


def _input(name: str, value: Any) -> str:
    files = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, File)]
    return ", ".join(each.name for each in files) or f"{name} = {textwrap.shorten(str(value), 60, placeholder='…')}"


def _findings(document: Json, result: Result) -> list[Finding]:
    value = next((node["props"].get("value") for node in document["nodes"] if node["type"] == "output"), None)
    pairs = (
        [(value[key], result.output.get(key)) for key in value]
        if isinstance(value, dict) and isinstance(result.output, dict)
        else [(value, result.output)]
    )
    titles, findings = {node["id"]: node.get("name") for node in document["nodes"]}, []
    for template, table in pairs:
        named = re.fullmatch(r"\{\{ *(\w+) *\}\}", str(template))
        if named and isinstance(table, dict) and {"rows", "columns", "count"} <= table.keys():
            title = titles.get(named[1]) or str(Text("Result", "结果"))
            about = {"title": title, "run_id": result.run_id, "path": named[1], "rows": table["rows"][:_ROWS_KEPT]}
            findings.append(Finding.model_validate(table | about))
    return findings


def _figure(value: Any) -> str:
    return shown(value) if is_figure(value) else str(value)


def _headline(finding: Finding, is_one_of_several: bool) -> Text:
    title, rows, count = finding.title, finding.rows, finding.count
    lead = f"{title}: " * is_one_of_several
    if all(cell is None for row in rows for cell in row.values()):
        return Text(f"{lead}The result is empty: no row met the conditions.", f"{lead}结果为空：没有符合条件的行。")
    if count == 1 and len(finding.columns) <= 5:
        return Text.plain(lead + ", ".join(f"{name} {_figure(value)}" for name, value in rows[0].items()))
    words = Text(f"{lead}{count:,} {'row' if count == 1 else 'rows'}.", f"{lead}共 {count:,} 行。")
    if count == len(rows) > 1 and len(finding.columns) == 2:
        label, figure = finding.columns
        figures = [row[figure] for row in rows]
        # Of several that share the first place, none is named.
        if all(isinstance(each, int | float) for each in figures) and figures.count(max(figures)) == 1:
            top = max(rows, key=lambda row: row[figure])
            top = top | {label: Text("(empty)", "（空白）")} if top[label] is None else top
            words += Text(
                f"The highest is {top[label]}, with {_figure(top[figure])}.",
                f"最高的是 {top[label]}，为 {_figure(top[figure])}。",
            )
    return words


def _unsupported(turn: Turn, result: Result) -> Text | str:
    """Figures in a model's text that were not in what it was given."""
    doubts: list[str] = []
    for step in traces.trace(turn.space, result.run_id, limit=200):
        if step.type == "agent" and isinstance(step.output, str):
            given = {figure.replace(",", "") for figure in _FIGURE.findall(str(step.inputs))}
            written = _FIGURE.findall(step.output)
            doubts += [figure for figure in written if len(figure) > 1 and figure.replace(",", "") not in given]
    listed = ", ".join(list(dict.fromkeys(doubts))[:10])
    return listed and Text(
        f"The AI wrote figures that are not in its material, so do not rely on them: {listed}",
        f"AI 写出的这些数字不在材料中，请勿采信：{listed}",
    )
