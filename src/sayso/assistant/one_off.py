"""Jobs that are done once, through the engine, with no workflow saved."""

from sayso.assistant import builder, checks, describing, running
from sayso.assistant.desk import Desk
from sayso.assistant.outline import Ids, Raw, Sketch, Step, assemble, input_field, nodes_of, ref
from sayso.assistant.planner import sheet_of
from sayso.assistant.reading.words import has
from sayso.assistant.state import Attachment, Done
from sayso.assistant.turn import Turn
from sayso.errors import InvalidError
from sayso.service import workflows
from sayso.text import Text

MAKE_IT_A_WORKFLOW = Text("Make that a workflow", "把它做成工作流")

# A question that names no figure.
_OPEN_QUESTION = (
    r"(?:and )?(?:tell me )?(?:what|(?:is there )?anything)[\w' ]{0,16}?(?:stands? out|interesting|unusual|notable"
    r"|worth \w+|you (?:see|find|notice)|should i know)"
    r"|(?:看看)?有(?:什么|哪些|没有)(?:值得\S{2}|异常|亮点|问题|发现)\S{0,4}?"
)
_LOOKS_OVER = (
    r"^(?:(?:please |can you |could you )?(?:analy[sz]e|summari[sz]e|explore|look (?:at|over)|give me an overview of"
    r"|what(?:'s| is) in)(?: (?:this|the|my|these|attached))*(?: \w+){0,2}"
    r"|(?:请|帮我)*(?:分析|看看|概览|总结)(?:一下)?(?:这[个份些张])?[^\s,，]{0,6})"
    rf"(?:\W+(?:{_OPEN_QUESTION}))?\W*$|^(?:{_OPEN_QUESTION})\W*$"
)
_WANTS_A_REPORT = (
    r"^(?:please )?(?:turn|make|write|put|create|produce)\b[\w ]{0,40}\breport"
    r"(?: (?:on|from|of|about) [\w ]{1,30})?\W*$|^[^按每]{0,16}(?:成|写|生成|出)一?份?报告\W*$"
)
_BREAKDOWNS = 3
_ROWS_IN_A_CHART = 10


def is_harmless(desk: Desk, sketch: Sketch) -> bool:
    """Whether it only reads, and has all that it needs. Anything else gets a plan first."""
    document, given = sketch.document, {source.input for source in desk.sources}
    asked = {
        field["name"] for node in document["nodes"] if node["type"] == "input" for field in node["props"]["fields"]
    }
    acts = any(
        describing.is_outward(desk.space.catalog, {"type": node["type"], "props": node["props"]})
        or node["type"].startswith(("trigger_", "approval", "ask", "desktop_", "android_"))
        for node in nodes_of(document)
    )
    return not (acts or asked - given or sketch.unread or describing.gaps(document))


def standard(desk: Desk, request: str) -> Sketch | None:
    """For a request that names no particular figure: an overview of a table, or a report on material."""
    wants_report = has(_WANTS_A_REPORT, request)
    if not desk.sources or not (wants_report or has(_LOOKS_OVER, request)):
        return None
    sketch, ids = Sketch(), Ids()
    result: Raw | str
    if any(source.profile for source in desk.sources):
        steps, result = _overview(desk, sketch, ids, wants_report)
    else:
        steps, result = _digest(desk, ids, wants_report)
    fields = [input_field(source.input, "file") for source in desk.sources]
    sketch.document = assemble(str(Text("overview", "概览")), request, fields, steps, ids, result)
    checks.refresh({"nodes": []}, sketch.document)
    return sketch


def _digest(desk: Desk, ids: Ids, wants_report: bool) -> tuple[list[Step], str]:
    steps = [Step(ids.new("material"), "document_read", {"path": ref(f"input.{each.input}")}) for each in desk.sources]
    task = Text(
        "Summarise this material under a few headings. Use only its own facts and figures.",
        "请分几个小标题总结以下材料，只使用材料中的事实和数字。",
    )
    steps.append(
        Step(
            ids.new("written"),
            "agent",
            {"prompt": "\n\n".join([str(task), *(ref(f"{step.id}.text") for step in steps)])},
        )
    )
    if wants_report:
        steps.append(
            Step(
                ids.new("report"),
                "report",
                {
                    "title": desk.sources[0].file.path.stem.replace("{", ""),
                    "text": ref("written"),
                    "path": "report.docx",
                },
            )
        )
    return steps, ref("written")


def _overview(desk: Desk, sketch: Sketch, ids: Ids, wants_report: bool) -> tuple[list[Step], Raw]:
    source, *others = [each for each in desk.sources if each.profile]
    sheet = source.sheet() if others else sheet_of(desk)
    if others:
        sketch.assumptions.append(Text(f"Only {source.file.name} was analysed.", f"只分析了 {source.file.name}。"))
    steps = [Step(ids.new("rows"), "excel_read", {"path": ref(f"input.{source.input}"), **source.options})]
    quantity, price, money = (sheet.meaning(word, "N") for word in ("quantity", "price", "amount"))
    measure = next((column.name for column in (money, quantity, *sheet.of_kind("N")) if column), None)
    if quantity and price and not money:
        measure, formula = str(Text("revenue", "金额")), f"[{quantity.name}] * [{price.name}]"
        steps.append(
            Step(ids.new("computed"), "table_compute", {"table": ref("rows"), "name": measure, "formula": formula})
        )
        sketch.assumptions.append(
            Text(
                f"The {measure} is {quantity.name} × {price.name}.",
                f"{measure}按 {quantity.name} × {price.name} 计算。",
            )
        )
    table, name = ref(steps[-1].id), measure or "count"
    figure = {"function": "sum", "column": measure} if measure else {"function": "count"}
    steps.append(
        Step(
            ids.new("overall"),
            "table_group",
            {"table": table, **figure, "also": [{"function": "count"}] if measure else []},
        )
    )
    shown = [steps[-1]]
    count = source.profile.table.count if source.profile else 0
    for key in sorted((c for c in sheet.of_kind("K") if 1 < c.distinct < count), key=lambda c: c.distinct)[
        :_BREAKDOWNS
    ]:
        totals = Step(ids.new("totals"), "table_group", {"table": table, "by": [key.name], **figure})
        title = str(Text(f"{name} by {key.name}, highest first", f"按 {key.name} 统计的 {name}（从高到低）"))
        top = Step(
            ids.new("top"),
            "table_sort",
            {"table": ref(totals.id), "column": name, "descending": True, "limit": _ROWS_IN_A_CHART},
            {"name": title},
        )
        steps += [totals, top]
        shown.append(top)
        if len(shown) == 2:
            steps.append(
                Step(
                    ids.new("chart"), "chart", {"table": ref(top.id), "label_column": key.name, "value_columns": [name]}
                )
            )
    for date in sheet.of_kind("D")[:1]:
        title = str(Text(f"{name} by month", f"每月的 {name}"))
        shown.append(
            Step(
                ids.new("monthly"),
                "table_group",
                {"table": table, "by": [date.name], "period": "month", **figure},
                {"name": title},
            )
        )
        steps.append(shown[-1])
    if wants_report:
        sections = [
            {"heading": step.options.get("name", str(Text("Overall", "总体"))), "table": ref(step.id)} for step in shown
        ]
        chart = {"chart": ref("chart")} if any(step.type == "chart" for step in steps) else {}
        steps.append(
            Step(
                ids.new("report"),
                "report",
                {"title": str(Text("Report", "报告")), "sections": sections, "path": "report.docx", **chart},
            )
        )
    return steps, {step.id: ref(step.id) for step in shown}


async def do_once(turn: Turn, desk: Desk, request: str, sketch: Sketch, attachments: list[Attachment]) -> bool:
    """False if it turned out, once configured, to need a plan."""
    built = await builder.build(desk, sketch.document, sketch.tasks)
    if built.problems:
        raise InvalidError(built.problems)
    if not is_harmless(desk, Sketch(built.document)):
        return False
    result = await running.start(turn, workflows.pin_unsaved(turn.space, built.document), attachments, {})
    turn.conversation.done = Done(request=request, document=built.document, attachments=attachments)
    notes = [*sketch.assumptions, *sketch.questions]
    running.explain(turn, built.document, result, *notes, suggestions=(MAKE_IT_A_WORKFLOW,) if result.success else ())
    return True
