"""For a request that names no figure at all: an overview of a table, or a summary of other material."""

from typing import Any

from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.samples import Sample, is_identifier
from sayso.assistant.outline import Ids, Proposal, Step, as_text, assemble, ref
from sayso.assistant.propose import sources
from sayso.assistant.propose.exact import marked_clauses
from sayso.assistant.words import pattern
from sayso.flow.editing import Json
from sayso.text import Text

# One word may say what kind of file it is. A column or a cell may not, as it would be marked.
_IT = r"(?:this|it|(?:this|the|my) (?:[a-z]+ )?(?:file|data|table|sheet|spreadsheet|material|document))"
_IT_IN_CHINESE = r"(?:这[个份些张][^\s<的]{0,2}(?:数据|文件|表格?|材料))"
_LOOKS_OVER = (
    rf"(?:analy[sz]e|summari[sz]e|explore|look over|give me an overview of|what is in) {_IT}\??"
    rf"|(?:分析|看看|总结)(?:一下)?{_IT_IN_CHINESE}?"
    r"|(?:what stands out|(?:is there )?anything (?:unusual|interesting))\??|有什么(?:值得注意|异常|发现)的?？?"
)
_WANTS_A_REPORT = rf"turn {_IT} into a report|write a report on {_IT}|把{_IT_IN_CHINESE}[做写]成一?份?报告"
_BREAKDOWNS = 3
_FIGURES = 3
_ROWS_IN_A_CHART = 10


def is_asked_for(job: Job) -> bool:
    clauses = marked_clauses(job)
    return bool(clauses) and all(pattern(f"{_LOOKS_OVER}|{_WANTS_A_REPORT}").fullmatch(each) for each in clauses)


def propose(job: Job) -> Proposal | None:
    if not (job.context.sources and is_asked_for(job)):
        return None
    ids, samples = sources.ids_for(job), job.context.samples
    wants_report = any(pattern(_WANTS_A_REPORT).fullmatch(each) for each in marked_clauses(job))
    steps, result = _of_a_table(samples[0], ids, wants_report) if samples else _of_material(job, ids, wants_report)
    started_by = sources.triggers(job, ids)
    steps = [*started_by, *sources.table_reads(job), *steps]
    return Proposal(assemble(sources.file_fields(job, started_by), steps, ids, result), is_exact=True)


def _of_material(job: Job, ids: Ids, wants_report: bool) -> tuple[list[Step], Json | str]:
    files = job.context.sources
    steps = [Step(ids.new("material"), "document_read", {"path": ref(f"input.{each.input}")}) for each in files]
    task = Text(
        "Summarise this material under a few headings. Use only its own facts and figures.",
        "请分几个小标题总结以下材料，只使用材料中的事实和数字。",
    )
    written = Step(
        ids.new("written"), "agent", {"prompt": "\n\n".join([str(task), *(ref(f"{s.id}.text") for s in steps)])}
    )
    report = {"title": as_text(files[0].file.path.stem), "text": ref(written.id), "path": "report.docx"}
    return [*steps, written, *[Step(ids.new("report"), "report", report)] * wants_report], ref(written.id)


def _of_a_table(sample: Sample, ids: Ids, wants_report: bool) -> tuple[list[Step], Json | str]:
    columns, table = [each for each in sample.columns.values() if not is_identifier(each)], ref(sample.name)
    figures = [each.name for each in columns if each.type == "number"][:_FIGURES]
    name = figures[0] if figures else "count"
    measure = {"function": "sum", "column": name} if figures else {"function": "count"}
    averages = [
        {"function": "average", "column": each, "name": str(Text(f"average {each}", f"平均{each}"))} for each in figures
    ]
    also = [{"function": "count"}, *averages] if figures else []
    steps: list[Step] = []

    def add(id: str, type: str, title: Text | None = None, /, **props: Any) -> str:
        """A step with a title is shown in the result."""
        steps.append(Step(ids.new(id), type, props, {"name": str(title)} if title else {}))
        return ref(steps[-1].id)

    add("overall", "table_group", Text("Overall", "总体"), table=table, **measure, also=also)
    rows, drawn = sample.table.count if sample.table else 0, dict[str, str]()
    kinds = [each for each in columns if each.type == "text" and 1 < each.distinct < rows]
    for kind in sorted(kinds, key=lambda each: each.distinct)[:_BREAKDOWNS]:
        totals = add("totals", "table_group", table=table, by=[kind.name], **measure)
        title = Text(
            f"{name} by {kind.name}, the highest {_ROWS_IN_A_CHART}",
            f"按 {kind.name} 统计的 {name}（最高的 {_ROWS_IN_A_CHART} 项）",
        )
        top = add("top", "table_sort", title, table=totals, column=name, descending=True, limit=_ROWS_IN_A_CHART)
        drawn = drawn or {"chart": add("chart", "chart", table=top, label_column=kind.name, value_columns=[name])}
    for date in [each for each in columns if each.type in ("date", "datetime")][:1]:
        title = Text(f"{name} by month", f"每月的 {name}")
        add("monthly", "table_group", title, table=table, by=[date.name], period="month", **measure)
    shown = [step for step in steps if step.options]
    if wants_report:
        sections = [{"heading": step.options["name"], "table": ref(step.id)} for step in shown]
        add("report", "report", title=str(Text("Report", "报告")), sections=sections, path="report.docx", **drawn)
    return steps, {step.id: ref(step.id) for step in shown}
