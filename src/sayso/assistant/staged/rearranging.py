"""What only the whole request shows: steps that were named out of turn, or that go side by side."""

from sayso.assistant.outline import PARALLEL, Step, gap
from sayso.assistant.reading import cues
from sayso.assistant.reading.clauses import Clause
from sayso.assistant.reading.words import has
from sayso.assistant.staged.state import Work
from sayso.text import Text


def rearrange(work: Work, steps: list[Step], text: str, clauses: list[Clause]) -> None:
    _send_last(work, steps, text)
    _approve_first(steps)
    for sentence in {clause.sentence for clause in clauses if has(cues.TOGETHER, clause.text)}:
        words = " ".join(clause.text for clause in clauses if clause.sentence == sentence and not clause.follows)
        _side_by_side(steps, work.legend.all("U", words))
    for step in (step for step in work.made if step.type == "foreach" and not step.body):
        if step in steps and has(r"\bfor all\b", text):
            steps.remove(step)
        else:
            missing = gap(Text("what to do with each item", "对每一项做什么"))
            step.body.append(Step(work.ids.new("todo"), "set_var", {"values": {"todo": missing}}))


def _send_last(work: Work, steps: list[Step], text: str) -> None:
    """ "It goes to the ledger. The manager has to approve first" names the sending before what leads to it."""
    acting = [step for step in steps if not step.type.startswith("trigger_")]
    if len(acting) < 2:
        return
    first, *rest = acting
    leads_up = all(step.type in ("approval", "extract", "agent", "http_request") for step in rest)
    is_bare = first.props.keys() == {"method", "url"} and not any("method" in step.props for step in rest)
    if leads_up and is_bare and not has(r"\bthen\b|afterwards|after that|然后|之后|再", text):
        steps.remove(first)
        steps.append(first)
        first.props |= {"json": work.data.as_json} if work.data else {}


def _approve_first(steps: list[Step]) -> None:
    """An approval that ends a job would guard nothing, so it was meant to come before the sending."""
    sends = [at for at, step in enumerate(steps) if "method" in step.props]
    after = steps[sends[0] + 1 :] if len(sends) == 1 else []
    is_idle = all(step.type in ("approval", "wait") and not step.branches for step in after)
    if after and is_idle and after[0].type == "approval":
        steps.append(steps.pop(sends[0]))


def _side_by_side(steps: list[Step], urls: list[str]) -> None:
    calls = [step for step in steps if step.props.get("url") in urls]
    calls = [step for step in calls if ("method" in step.props) == ("method" in calls[0].props)]
    if len(calls) > 1:
        at = steps.index(calls[0])
        if steps[at : at + len(calls)] == calls:
            steps[at : at + len(calls)] = [Step("", PARALLEL, branches={step.id: [step] for step in calls})]
