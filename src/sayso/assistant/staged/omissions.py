"""Words that hold an action back, and got no step. Acting without them would be valid and wrong."""

from sayso.assistant.outline import Step
from sayso.assistant.reading.clauses import APPROVAL, Clause
from sayso.assistant.reading.words import has
from sayso.assistant.staged.state import Work

_CONDITION = r"\b(?:if|unless|whether|in case|provided|only when|otherwise)\b|如果|除非|否则|是否|是不是"
# Each with the steps that can have taken those words in.
_GUARDS = {
    APPROVAL: ("approval", "table_filter", "condition"),
    r"<NUM>[- ]?(?:secs?\b|seconds?|mins?\b|minutes?|秒|分钟)": ("wait", "condition", "table_filter", "agent"),
    _CONDITION: ("condition", "router", "approval", "agent", "table_filter", "table_query"),
}
_GUARDS_NOTHING = (
    r"\b(?:no|without|not need|needs? no)\b.{0,16}(?:approv|sign|confirm)|(?:无需|不用|不需要?|不必).{0,4}(?:审|批"
    r"|确认)"
    r"|\bif (?:you|possible|that|needed|it (?:fails|helps))\b|\bgrateful if|\bconfirmation (?:e-?mail|number|message)"
)


def omitted_guards(work: Work, clauses: list[Clause]) -> list[str]:
    acts = any(step.type == "message_send" or "method" in step.props for step in work.made)
    return [
        work.said(clause.text)
        for words, types in _GUARDS.items()
        if acts and not any(_can_hold(step, words, types) for step in work.made)
        for clause in clauses
        if has(words, clause.text) and not has(_GUARDS_NOTHING, clause.text)
    ]


def _can_hold(step: Step, words: str, types: tuple[str, ...]) -> bool:
    """A test stands for an approval only if it looks at one, as in "if the status is approved"."""
    is_test_for_approval = words == APPROVAL and step.type != "approval"
    return step.type in types and (not is_test_for_approval or has(APPROVAL, str(step.props)))
