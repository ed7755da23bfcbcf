"""The clauses of a request that are about a table: reading it, working on it and writing it out."""

import asyncio
import copy
import re
from dataclasses import replace
from pathlib import PurePath

from sayso.assistant.inventory import compact
from sayso.assistant.outline import gap, ref
from sayso.assistant.reading.clauses import Clause
from sayso.assistant.reading.columns import ROW_WORDS, Column, Sheet, kind_of, mark_columns, spoken
from sayso.assistant.reading.comparisons import ORDER, mark_days
from sayso.assistant.reading.filters import DROPS
from sayso.assistant.reading.formulas import Formula, read_formulas
from sayso.assistant.reading.idioms import plainly
from sayso.assistant.reading.queries import QueryReader
from sayso.assistant.reading.query import Query
from sayso.assistant.reading.words import has, rx, with_digits
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.staged.table_steps import TableSteps
from sayso.errors import StepError
from sayso.flow.statement import Statement
from sayso.text import Text

_WRITES = (
    r"\b(?:excel|xlsx|csv|spreadsheet|workbook|export\w*|save[ds]?|download\w*"
    r"|(?:to|as|in|into|want|need|me|make|create) an? (?:new |separate )?(?:file|sheet))\b|导出|保存|另存"
    r"|存[成为到]|输出[成为到]|生成.{0,3}表"
    r"|[做写]成.{0,3}表|电子表格|表格文件|下载"
)
_READS = (
    r"(?<!me )(?<!need )(?<!want )\b(?:this|the|my|attached|uploaded|each|our)(?! (?:updated|resulting|new|finished))"
    r"(?: [\w']+){0,2}? (?:excel|spreadsheet|workbook|csv)(?: file)?"
    r"|^(?:read|open|load|take|given) .*?(?:excel|spreadsheet|workbook|csv|<F>)|\b(?:from|of) <F>"
    r"|(?:读取|打开|这[个份张])\S{0,6}?(?:excel|表格?|csv|<F>)"
)
_CHART = r"\b(?:chart|graph|plot)\b|[状线饼形]图|图表|画"
_REPORT = r"\b(?:word|html|docx)(?: \w+)? (?:report|document|file)|\b(?:a|into a|as a) report\b|报告"
_WORKS = (
    r"\b(?:total|sum|add up|average|count(?= the| them| how)|how many|sort|rank|top \d|keep|filter|group"
    rf"|duplicates?|highest|lowest|times)\b|{DROPS}|汇总|合计|平均|排序|筛选|去重|统计|只保留"
)
# Left over, any of these means that the steps so far would answer another question.
_MATTERS = (
    r"<VT>|<NUM>|\b(?:never|(?:comes?|ranks?|is) (?:second|third)|(?:second|third)(?=[- ](?:¦|\w+est|most|best"
    r"|worst))|ratio|growth|cumulative"
    r"|running total|deviation|variance"
    r"|(?:per|each|by) (?:hour"
    r"|weekday)|hourly|(?:more|less|fewer|higher|lower|greater) than)\b|(?-i:[A-Z]{3,}) in the\b"
    r"|从未|从没|没有?[买订卖]|累计到|增长"
)
# "Queried by accounts" names who did it, and no column.
_BY_SOMEONE = (
    r"\b(?:been|was|were) (?!group|sort|rank|total|summ|order|count|averag|divid|aggregat|arrang|list)\w+ed by \w+"
)
_POINTS_BACK = r"\b(?:those|these|them|the rest|the others|first one|everything else)\b|这些|那些|其[他余]|剩下|别的"
_NOT_A_NAME = (
    r"(?!(?:the|a|an|it|them|that|those|this|these|its|their|of|for|per|by|and|or|is|are|in|to|as|up|with|each"
    r"|all|both|one|totals?|sums?|appears?|occurs?|shows|gets"
    r"|averages?|numbers?|counts?|figures?|first|last|how|me|out|over|under|above|below|more|less|at|on|sold|selling"
    r"|expensive|popular|common"
    r"|frequent\w*|recent|having|totall?ing|reach|pair|combination|named|listed|shown|\w{3,}ing(?= )|sell|shift"
    r"|move|buy|hour|weekday"
    r"|day|week|month|quarter|year|group"
    r"|results?|file|e-?mail|hand|unit"
    r"|single|different"
    r"|distinct|unique|from|time|do|does|have|has|had|was|were|be|no|not|any|anything|everything|which|who"
    r"|where|has|only|just|goes|go|strictly|bought|ordered|least|most|highest|lowest|largest|smallest|biggest"
    rf"|best|ones?|show|list|keep|find|by|spent|top|then|there|way|far|itself|export|save|much|many)\b|{ROW_WORDS})"
)
_NAME = rf"(?:the |their )?{_NOT_A_NAME}(<Q>|[a-z]\w*(?: (?-i:[A-Z]\w*)| (?:id|code|name|date|price))?)"
_SLOTS = (
    (
        "N",
        r"\b(?:(?:total|sum|average|mean)(?: of)?|add up|highest|lowest|largest|smallest|times"
        rf"|(?:sort\w*|rank\w*)(?: \w+){{0,2}} by) {_NAME}(?! ?<C>)",
    ),
    ("N", rf"\b{_NAME} (?:times |(?:is |of )?(?:{ORDER}) ?[\d.]+\b(?! (?:{ROW_WORDS}|<C>|diff|dist|uniq)))"),
    ("K", rf"\b(?:per|for each|for every|by|each) {_NAME}(?! ?<C>)"),
    ("K", rf"\b(?:where|whose) {_NAME} (?:is|equals|contains)\b"),
    ("K", r"按照?(<Q>|(?:(?![天日周月年])[一-鿿]){2,4}?)(?=汇总|统计|分组|计算|合计)"),
    ("N", r"(?:汇总|合计)(<Q>|(?![一结数])[一-鿿]{2,4}?)(?=$|[,。并])"),
)


class TableJob:
    """Gathers clauses until one comes that is about something else, then makes their steps."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._formulas: list[Formula] = []
        self._reader = QueryReader(work.sheet, work.legend, work.sketch.assumptions)
        self._reader.query.topic = work.topic
        self._clauses: list[str] = []
        self._outputs: list[str] = []
        self._unread: list[str] = []
        self._path: str | None = None

    def mark(self, text: str) -> str:
        work = self.work
        text = plainly(with_digits(mark_days(mark_columns(text, work.sheet, work.legend), work.legend)))
        text, formulas = read_formulas(text, work.sheet, work.legend, work.sketch.assumptions)
        self._formulas += formulas
        return text

    async def read(self, clause: Clause, text: str, *, is_shared: bool) -> bool:
        """Whether the clause was about the table. One that `is_shared` also asks for another step."""
        work = self.work
        is_source = has(_READS, text) and not has(r"\b(?:to|as|into) (?:the|my|our) ", text)
        if not (
            work.sheet.columns or self._clauses or is_source or (not is_shared and has(f"{_WORKS}|{_WRITES}|<F>", text))
        ):
            return False
        if is_source:
            self._path = next(iter(work.legend.all("F", "".join(rx(_READS).findall(text)))), self._path)
            text = rx(_READS).sub(lambda m: "".join(rx("<NKDVQ>").findall(m[0])), text, count=1)
        if not is_shared:
            text = await self._name_unknown(rx(_BY_SOMEONE).sub("", text))
        before = copy.deepcopy(self._reader.query)
        rest = self._reader.read(text).text
        query = self._reader.query
        is_used = replace(query, topic=before.topic) != before or (not is_shared and "¦" in rest)
        regroups = (query.by, query.figures) != (before.by, before.figures) and before.ranking and before.ranking.limit
        if is_used and clause.follows and (regroups or (self._outputs and has(_WRITES + "|<F>", text))):
            self._reader.query = before
            await self.finish()
            return await self.read(clause, text, is_shared=is_shared)
        wants = f"{_CHART}|{_REPORT}|<F>|" + (
            r"\b(?:excel|xlsx|csv|spreadsheet|workbook)\b|表格" if is_shared else _WRITES
        )
        if is_output := has(wants, rest):
            self._outputs.append(rest)
        # "…and drop the others" says again what a filter already does.
        repeats = (query.filters or query.dedupe is not None) and has(_POINTS_BACK, rest)
        is_lost = not is_shared and (
            has(_MATTERS, rest)
            or (
                work.sheet.is_seen
                and not (is_used or is_output)
                and has(rf"{DROPS}|\bonly .|^(?:find|filter|select)\b|只|排除", rest)
                and not has("<K>", rest)
                and not repeats
            )
        )
        if is_lost:
            self._unread.append(work.legend.words(text))
        is_ours = (
            is_used
            or is_output
            or is_source
            or is_lost
            or (not is_shared and has(f"<C>|{DROPS}" if repeats else "<C>", text))
        )
        self._clauses += [work.legend.words(text)] if is_ours else []
        return is_ours

    async def _name_unknown(self, text: str) -> str:
        """A word where a column has to stand is a new name for one, or the name of one in a table not yet seen."""
        work = self.work
        column: Column | None
        for kind, pattern in _SLOTS:
            for match in reversed(list(rx(pattern).finditer(text))):
                word = work.legend[match[1]] if has("<Q>", match[1]) else match[1]
                if not work.sheet.is_seen:
                    work.sheet.columns.append(column := Column(word, kind))
                    work.sketch.assumptions.append(
                        Text(f'The table has a column "{word}".', f"表格中有“{word}”这一列。")
                    )
                elif (
                    has(rf"^ ?(?:of )?(?:the )?<{kind}>", text[match.end(1) :])
                    or (kind == "N" and has("<N>", text))
                    or not (column := await self._nearest_column(word, "KD" if kind == "K" else "N"))
                ):
                    continue
                text = text[: match.start(1)] + work.legend.mark(column.kind, match[1], column) + text[match.end(1) :]
        return text if work.sheet.is_seen else self.mark(text)

    async def _nearest_column(self, word: str, kinds: str) -> Column | None:
        work = self.work
        columns = {spoken(column.name): column for column in work.sheet.of_kind(kinds)}
        if not columns:
            return None
        name = next(iter(columns))
        if len(columns) > 1:
            name = await work.desk.pick("column", list(columns), word=word, columns=", ".join(columns))
        column = columns[name]
        work.sketch.questions.append(
            Text(
                f'No column is called "{word}". Is it {column.name}? I assumed so.',
                f"没有叫“{word}”的列。是指 {column.name} 吗？暂按此处理。",
            )
        )
        return column

    def source(self) -> Data:
        """The table to work on, read now if it has not been."""
        work = self.work
        if work.data and work.data.kind in ("table", "reply"):
            return work.data
        tables = [source for source in work.desk.sources if source.profile]
        reads = [work.add("rows", "excel_read", path=ref(f"input.{each.input}"), **each.options) for each in tables]
        if not reads:
            path = self._path if self._path and PurePath(self._path).anchor else ref(work.ask_for("file", "file"))
            reads = [work.add("rows", "excel_read", path=path)]
        last, sheets = reads[0], [each.sheet() for each in tables]
        if len(reads) > 1 and all({c.name for c in s.columns} == {c.name for c in sheets[0].columns} for s in sheets):
            last = work.add("all_rows", "table_append", tables=[ref(read.id) for read in reads])
        else:
            for read, sheet in zip(reads[1:], sheets[1:], strict=True):
                last = work.add(
                    "joined", "table_join", table=ref(last.id), other=ref(read.id), column=self._key(sheets[0], sheet)
                )
        work.data = Data(last.id, "table", node=last.id)
        return work.data

    def _key(self, ours: Sheet, theirs: Sheet) -> str:
        shared = [column for column in theirs.of_kind("K") if any(column.name == own.name for own in ours.columns)]
        named = [column for column in shared if spoken(column.name) in spoken(self.work.desk.words)] or shared
        if not named:
            return gap(Text("the column that the two tables share", "两张表用哪一列对应"))
        key = max(named, key=lambda column: column.distinct).name
        self.work.sketch.assumptions.append(Text(f"The tables are matched by {key}.", f"两张表按 {key} 对应。"))
        return key

    async def finish(self) -> None:
        if not (self._clauses or self._formulas):
            return
        work, query = self.work, self._reader.query
        query.formulas = self._formulas
        steps = TableSteps(self.source().expression, work.sheet, work.ids, work.sketch.assumptions)
        is_idle = (
            not self._outputs
            and not query.formulas
            and query == Query(topic=query.topic)
            and has(r"[?？]|\b(?:which|what|who|how)\b", work.desk.words)
        )
        if (self._unread or is_idle) and (sql := await self._as_sql(steps.source)):
            steps.add("answer", "table_query", sql=sql)
        else:
            steps.make(query)
            work.sketch.unread += self._unread
        work.extend(steps.steps)
        if steps.steps:
            work.data = Data(steps.source, "table", node=steps.source)
        self._write(" ".join(self._outputs), steps.source)
        self._reader.query, self._formulas, self._clauses, self._outputs, self._unread = Query(), [], [], [], []

    async def _as_sql(self, source: str) -> str | None:
        """The model's query for words that code could not read, if it runs on the sample and invents no value."""
        from sayso.drivers.tables.query import run_query

        work, desk = self.work, self.work.desk
        profile = next((each.profile for each in desk.sources if each.profile), None)
        if profile is None or not (work.made and work.made[-1].type == "excel_read" and work.made[-1].id == source):
            return None
        desk.hooks.activity(Text("Working out a query", "正在构思查询"))
        columns = ", ".join(f"{column.name} {column.type}" for column in profile.columns)
        schema = {"type": "object", "properties": {"sql": {"type": "string", "maxLength": 500}}, "required": ["sql"]}
        request = ", ".join(self._clauses)
        sql = str((await desk.ask("query", schema, columns=columns, request=request))["sql"]).strip().rstrip(";")
        said = with_digits(desk.words).lower() + compact([column.values for column in work.sheet.columns]).lower()
        literals = [text.strip("%") or digits for text, digits in re.findall(r"'([^']*)'|\b(\d{2,}|[3-9])\b", sql)]
        if "{" in sql or any(literal.lower() not in said for literal in literals):
            return None
        try:
            table = await asyncio.to_thread(
                run_query, {"t": profile.table}, Statement((sql,)), desk.scratch / "tried.parquet"
            )
        except StepError:
            return None
        work.sheet.columns = [
            Column(name, kind_of(name, type)) for name, type in zip(table.columns, table.types, strict=True)
        ]
        work.sketch.assumptions.append(
            Text("The model wrote the query. Read it before relying on it.", "查询由模型编写，使用前请核对。")
        )
        return sql

    def _write(self, words: str, source: str) -> None:
        work, table = self.work, ref(source)
        names = {PurePath(name).suffix.lower(): name for name in work.legend.all("F", words)}
        chart = None
        if has(_CHART, words) or ".png" in names:
            labels, numbers = work.sheet.of_kind("KD"), work.sheet.of_kind("N")
            kind = "pie" if has(r"\bpie\b|饼", words) else "line" if has(r"\bline\b|trend|折线|趋势", words) else "bar"
            missing = gap(Text("which column to draw", "画哪一列"))
            columns = {
                "label_column": labels[0].name if labels else missing,
                "value_columns": [numbers[-1].name if numbers else missing],
            }
            chart = work.add("chart", "chart", table=table, kind=kind, path=names.get(".png"), **columns)
        page = names.get(".docx") or names.get(".html")
        sheet = names.get(".xlsx") or names.get(".csv") or names.get(".tsv")
        is_sheet = has(r"\b(?:excel|xlsx|csv|spreadsheet|workbook)\b|表格", words)
        if page or (has(_REPORT, words) and not (sheet or is_sheet)):
            path = page or ("report.html" if has("html", words) else "report.docx")
            title = str(Text("Report", "报告"))
            work.files = [
                work.add("report", "report", title=title, table=table, chart=chart and ref(chart.id), path=path).id
            ]
        elif chart and not (sheet or is_sheet):
            work.files = [chart.id]
        if sheet or is_sheet or (words and not (chart or page or has(_REPORT, words))):
            path = sheet or (names[""].rstrip("/\\") + "/" if "" in names else "") + (
                "result.csv" if has(r"\bcsv\b", words) else "result.xlsx"
            )
            work.files = [work.add("workbook", "excel_write", table=table, path=path).id]
