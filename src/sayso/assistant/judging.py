"""Ground, try and account: what code does with every proposal, whoever made it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from sayso.assistant.account import checks
from sayso.assistant.account.gate import account
from sayso.assistant.gaps import Gap
from sayso.assistant.ground.document import changed_nodes, ground
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.request import Request, Span
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Proposal, ref
from sayso.assistant.readback import summary
from sayso.assistant.readback.lines import PlanStep, step_lines
from sayso.assistant.readback.steps import read_back
from sayso.assistant.trial import queries
from sayso.assistant.trial.bench import Bench
from sayso.drivers.tables import stored
from sayso.flow.editing import Json, nodes_of
from sayso.text import Text

_NAME_LENGTH = 40
_ROWS_REHEARSED = 20


@dataclass
class Outcome:
    bench: Bench
    gaps: list[Gap]
    assumptions: list[Text] = field(default_factory=list)
    # For each node, the phrases that it answers to.
    ties: dict[str, list[str]] = field(default_factory=dict)

    @property
    def document(self) -> Json:
        return self.bench.document

    @property
    def questions(self) -> list[Text]:
        return [*(gap.text for gap in self.gaps), *summary.missing(self.document)]

    @cached_property
    def steps(self) -> list[PlanStep]:
        return read_back(self.bench, self.ties)


def judge(job: Job, proposal: Proposal) -> Outcome:
    context, request, before, document = job.context, job.request, job.before, proposal.document
    bench = Bench(context, document)
    gaps = _unreadable(bench)
    if gaps:
        return Outcome(Bench(context, before or {"nodes": []}), gaps)
    grounded = ground(bench, job.mentions, before)
    gaps = grounded.gaps or _problems(job, bench) or list(queries.faults(bench, changed_nodes(document, before)))
    ties: dict[str, list[Span]] = {}
    if all(gap.is_doubt for gap in gaps):
        found = account(bench, request, _mentions(job, bench), before, is_exact=proposal.is_exact)
        gaps, ties = [*found.gaps, *gaps], found.ties
    if proposal.questions:
        gaps = [Gap(each.text, part=None, term=each.term) for each in proposal.questions]
    checks.refresh(before, document, ties)
    if before is None:
        document.update(name=document.get("name") or _name(request, document), description=request.said)
    if context.local_only:
        document["local_only"] = True
    assumptions = [*_about_inputs(job, document), *proposal.assumptions, *grounded.assumptions, *bench.notices]
    phrases = {id: _phrases(request, spans) for id, spans in ties.items()}
    return Outcome(bench, list(dict.fromkeys(gaps)), list(dict.fromkeys(assumptions)), phrases)


def rehearsal(job: Job, proposal: Proposal) -> str:
    """An outcome, as a model is told it."""
    outcome = judge(job, proposal)
    lines = step_lines(outcome.steps)
    tables = [node["id"] for node in outcome.document["nodes"] if node["type"].startswith("table_")]
    if tables and (table := outcome.bench.table(ref(tables[-1]))):
        lines.append(f"{table.count} rows: {compact(stored.rows(table, limit=_ROWS_REHEARSED))}")
    return "\n".join([*lines, *(f"Fault: {gap.for_a_model}" for gap in outcome.gaps)])


def _unreadable(bench: Bench) -> list[Gap]:
    """Later stages take the types of the nodes, and the form of the graph, for granted."""
    catalog = bench.context.space.catalog
    unknown = sorted({node["type"] for node in nodes_of(bench.document)} - catalog.keys())
    return [Gap(Text(f'There is no node type "{name}".', f"没有“{name}”这种节点。"), part="steps") for name in unknown]


def _problems(job: Job, bench: Bench) -> list[Gap]:
    """Those that the workflow had before are the person's own."""
    known = Bench(job.context, job.before).check().problems if job.before else []
    new = [problem for problem in bench.check().problems if problem not in known and problem.code != "GAP"]
    return [Gap(problem.message, f"{problem.node}: {problem.message.en}", "steps") for problem in new]


def _mentions(job: Job, bench: Bench) -> Mentions:
    """A reply is a table too."""
    fetches = (
        n["id"]
        for n in bench.document["nodes"]
        if n["type"] == "http_request" and n["props"].get("method", "GET") == "GET"
    )
    replies = [sample for id in fetches if (sample := bench.sample(id, ref(f"{id}.body"))).table]
    return Mentions(job.request, [*job.context.samples, *replies]) if replies else job.mentions


def _about_inputs(job: Job, document: Json) -> list[Text]:
    said = [
        Text(f'From the glossary, "{t.term}" means: {t.meaning}', f"按术语表，“{t.term}”指：{t.meaning}")
        for t in job.request.terms
    ]
    written = compact(document["nodes"])
    for source in job.context.sources:
        name = source.file.name
        is_used = re.search(rf"input\.{source.input}\b", written)
        said += source.assumptions if is_used else [Text(f"{name} is not used.", f"没有用到 {name}。")]
    return said


def _phrases(request: Request, spans: list[Span]) -> list[str]:
    """Spans with little between them are one phrase."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        between = request.text[merged[-1][1] : start] if merged else "."
        if len(between.split()) <= 2 and len(between) <= 12 and not re.search(r"[,.;，。；]", between):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return [request.phrase(span) for span in merged]


def _name(request: Request, document: Json) -> str:
    for props in (node["props"] for node in document["nodes"] if node["type"] == "table_group"):
        if isinstance(props.get("by"), list) and props["by"] and "{{" not in str(props | {"table": ""}):
            name, by = props.get("name") or props.get("column", ""), "-".join(props["by"])
            return re.sub(r"[\W_]+", "-", str(Text(f"{name} per {by}".lower(), f"按{by}统计{name}")))[:100]
    words = re.sub(r"url_|\b(?:the|an?|and|to|it|of|from|please|me|at)\b", " ", request.for_a_model.lower())
    name = "-".join(re.findall(r"[^\W_]+", words)[:6])
    return name[: _NAME_LENGTH if name.isascii() else _NAME_LENGTH // 2].strip("-") or "workflow"
