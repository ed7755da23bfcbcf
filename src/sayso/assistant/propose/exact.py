"""A small grammar for plain requests. It needs no model, and accepts a request only if it reads every word."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sayso.assistant.inspect import cues
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.request import Span, blanked
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.outline import Proposal, Step
from sayso.assistant.propose.composing import compose
from sayso.assistant.propose.moves import Move
from sayso.assistant.words import pattern
from sayso.drivers.tables.session import literal, quoted

# In a rule, C is a column, V a cell, U an address and F a file's name. Each is marked in the request as <C0> and so on.
_MARKS = {"C": r"<c(\d+)>", "V": r"<v(\d+)>", "U": r"<u(\d+)>", "F": r"<f\d+>", "N": r"(-?\d+(?:\.\d+)?)"}
_THE_FILE = (
    r"\b(?:in|of|from) (?:this|the)(?: attached)? (?:file|table|sheet|spreadsheet)\b"
    r"|[把将]?这[个份张](?:文件|表格?)[里中]的?"
)
_BETWEEN_CLAUSES = r"[,;:!，。；：！]|\.(?!\d)|\b(?:and|then)\b|然后|并|再"
_SIGNS = {
    "above": ">", "over": ">", "more than": ">", "below": "<", "under": "<", "less than": "<", "at least": ">=",
    "at most": "<=", "大于": ">", "超过": ">", "小于": "<", "低于": "<",
}  # fmt: skip
_FUNCTIONS = {
    "add up": "sum",
    "total": "sum",
    "sum": "sum",
    "average": "avg",
    "汇总": "sum",
    "求和": "sum",
    "合计": "sum",
}
_SIGN, _FUNCTION = f"({'|'.join(_SIGNS)})", f"({'|'.join(_FUNCTIONS)})"
_ROWS = "(?: (?:rows|lines)| ?的?(?:记录|行))?"


class _UnreadError(Exception):
    pass


@dataclass
class Reading:
    """What the grammar made of a request. As a reader, it gives these answers and asks no model."""

    job: Job
    moves: list[Move] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    shown: str = "*"
    grouping: str = ""
    order: str = ""
    condition: str = ""
    inputs: list[str] = field(default_factory=list)

    async def query(self, samples: Sequence[Sample], words: str, *, is_needed: bool) -> str | None:
        where = f" WHERE {' AND '.join(self.tests)}" * bool(self.tests)
        is_shaped = where or self.order or self.shown != "*"
        return (
            f"SELECT {self.shown} FROM {quoted(samples[0].name)}{where}{self.grouping}{self.order}"
            if is_shaped
            else None
        )

    async def test(self, fields: Sequence[str], words: str) -> str:
        return self.condition

    async def names(self, of: str, words: str) -> list[str]:
        return self.inputs

    async def settings(self, step: Step, earlier: list[Step], words: str) -> None:
        """The grammar has no move that needs any."""

    def column(self, number: str) -> str:
        if self.moves:
            raise _UnreadError
        return quoted(self.job.mentions.columns[int(number)].column)

    def keep(self, number: str, sign: str) -> None:
        match = self.job.mentions.cells[int(number)]
        if self.moves or sum(each.span == match.span for each in self.job.mentions.cells) > 1:
            raise _UnreadError
        self.tests.append(f"{quoted(match.column)} {sign} {literal(match.cells[0])}")

    def compare(self, column: str, sign: str, number: str) -> None:
        # After a total, it is not certain whether rows or totals are meant.
        if self.shown != "*":
            raise _UnreadError
        self.tests.append(f"{self.column(column)} {_SIGNS[sign]} {number}")

    def measure(self, function: str, column: str | None, by: str | None) -> None:
        if self.shown != "*":
            raise _UnreadError
        figure = f"{_FUNCTIONS[function]}({self.column(column)}) AS {self.column(column)}" if column else "count(*)"
        self.shown = f"{self.column(by)}, {figure}" if by else figure
        self.grouping = f" GROUP BY {self.column(by)}" if by else ""

    def sort(self, column: str, is_descending: bool) -> None:
        if self.order:
            raise _UnreadError
        self.order = f" ORDER BY {self.column(column)}{' DESC' * is_descending}"

    def go(self, kind: str, number: str) -> None:
        if kind == "get" and self.job.context.samples:
            raise _UnreadError
        self.moves.append(Move(kind, self.job.request.addresses[int(number)].name))

    def take(self, name: str) -> None:
        self.inputs.append(name)
        self.moves.append(Move("input"))

    def test_input(self, name: str, sign: str, number: str) -> None:
        if name not in self.inputs or self.condition:
            raise _UnreadError
        self.condition = f"{name} {_SIGNS[sign]} {number}"
        self.moves.append(Move("if"))


_RULES: dict[str, Callable[..., object]] = {
    rf"{_FUNCTION} (?:the )?C(?: (?:per|by|for each) C)?": Reading.measure,
    rf"(?:按 ?C ?)?{_FUNCTION} ?C": lambda read, by, function, column: read.measure(function, column, by),
    rf"[把将]? ?C ?按 ?C ?{_FUNCTION}": lambda read, column, by, function: read.measure(function, column, by),
    r"count the rows(?: (?:per|by|for each) C)?": lambda read, by: read.measure("", None, by),
    rf"(?:leave out (?:the )?|去掉 ?|排除 ?)V{_ROWS}": lambda read, cell: read.keep(cell, "<>"),
    rf"(?:(?:keep )?only (?:the )?|只(?:要|保留) ?)V{_ROWS}": lambda read, cell: read.keep(cell, "="),
    rf"(?:keep|list) (?:only )?the rows where (?:the )?C is {_SIGN} N": Reading.compare,
    rf"只(?:要|保留) ?C ?{_SIGN} ?N{_ROWS}": Reading.compare,
    r"sort (?:it |them )?by C( descending)?": lambda read, column, down: read.sort(column, bool(down)),
    r"按 ?C ?(从高到低)?排序": lambda read, column, down: read.sort(column, bool(down)),
    r"(?:save|export) (?:it|them|the result) (?:as|to) (?:an? )?(?:excel|csv|F)(?: file)?"
    r"|(?:保存|导出|存)[为成] ?(?:excel|csv|F)": lambda read: read.moves.append(Move("save")),
    r"(?:get|fetch|读取|获取) ?U": lambda read, address: read.go("get", address),
    r"(?:post(?: it| them)? to|post ?到|发送到) ?U": lambda read, address: read.go("send to", address),
    r"post each (?:one|row) to U": lambda read, address: (
        read.moves.append(Move("for each")),
        read.go("send to", address),
    ),
    r"takes an? ([a-z]+)": Reading.take,
    r"(?:输入|接收)(?:一个)?(\S{2,4})": Reading.take,
    rf"if the ([a-z]+) is {_SIGN} N": Reading.test_input,
    rf"如果(\S+?){_SIGN} ?N": Reading.test_input,
    r"ask for approval|就?(?:请求|申请|需要|发起)审批": lambda read: read.moves.append(Move("approval")),
}


def marked_clauses(job: Job) -> list[str]:
    """Without the schedule and the courtesies, and with a mark for each name."""
    request, mentions = job.request, job.mentions
    kinds: dict[str, list[Span]] = {
        "u": [each.span for each in request.addresses],
        "f": request.file_names,
        "c": [each.span for each in mentions.columns],
        "v": [each.span if each.is_whole else (0, 0) for each in mentions.cells],
    }
    marks = [(span, f"<{kind}{number}>") for kind, spans in kinds.items() for number, span in enumerate(spans)]
    text = blanked(request.text, [*request.remarks, *(request.schedule.spans if request.schedule else ())])
    pieces, done = [], 0
    for (start, end), mark in sorted(marks, key=lambda each: (each[0][0], -each[0][1])):
        if done <= start < end:
            pieces += [text[done:start].replace("<", "?"), mark]
            done = end
    text = pattern(f"{_THE_FILE}|\\bplease\\b|^请|帮我").sub(
        " ", "".join([*pieces, text[done:].replace("<", "?")]).lower()
    )
    clauses = (" ".join(each.split()) for each in pattern(_BETWEEN_CLAUSES).split(text))
    return [each for each in clauses if each and not pattern(cues.COURTESY).fullmatch(each)]


def read(job: Job) -> Reading | None:
    reading = Reading(job)
    if len(job.context.sources) > 1 or len(job.context.samples) != len(job.context.sources):
        return None
    for clause in marked_clauses(job):
        for rule, act in _RULES.items():
            if found := re.fullmatch(re.sub(r"(?<!\\)[CVUFN]", lambda mark: _MARKS[mark[0]], rule), clause):
                try:
                    act(reading, *found.groups())
                except _UnreadError:
                    return None
                break
        else:
            return None
    return reading


async def propose(job: Job) -> Proposal | None:
    reading = read(job)
    if reading is None or reading == Reading(job):
        return None
    proposal = await compose(job, reading.moves, reading)
    proposal.is_exact = True
    return proposal
