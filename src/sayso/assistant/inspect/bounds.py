"""The limits that a request sets. "At least 5" and "over 5" differ by the rows that have exactly 5."""

from collections.abc import Iterator
from dataclasses import dataclass

from sayso.assistant.inspect import cues
from sayso.assistant.inspect.negations import Negation
from sayso.assistant.inspect.numerals import Numeral, numerals
from sayso.assistant.inspect.request import Request, overlaps
from sayso.assistant.words import has, pattern

# Longer wordings first, as each is taken out of the text once it is read.
_BOUNDS = {
    "<=": r"(?:at most|maximum of|no more than|not (?:more than|over|above)|up to"
        r"|不超过|不大于|不高于|至多|最多|小于等于) ?\W?$"
        r"|^\W?\w* (?:or (?:less|fewer|under|below|lower)|at (?:the )?most)|^.?(?:及?以下|以内)",
    ">=": r"(?:at least|minimum of|no (?:less|fewer) than|not (?:less than|under|below)"
        r"|不少于|不低于|不小于|至少|最少|大于等于|达到|(?<!不)满) ?\W?$"
        r"|^\W?\w* (?:or (?:more|over|above|higher|greater)|at (?:the )?least)|^.?及?以上",
    ">": r"(?:(?:more|greater|higher|larger) than|over|above|exceed(?:s|ing)?|超过了?|大于|高于|多于) ?\W?$",
    "<": r"(?:(?:less|fewer|lower|smaller) than|under|below|小于|低于|少于|不到|不足|不满) ?\W?$",
}  # fmt: skip
_COMPLEMENTS = {"<=": ">", ">=": "<", ">": "<=", "<": ">="}


@dataclass(frozen=True)
class Bound:
    numeral: Numeral
    # The likeliest test for the rows that are kept.
    sign: str
    # Words of denial nearby may turn it round.
    may_turn: bool

    @property
    def signs(self) -> set[str]:
        """Both tests that draw the line in this place."""
        return {self.sign, _COMPLEMENTS[self.sign]}


def bounds(request: Request, denied: list[Negation]) -> Iterator[Bound]:
    text = request.rest
    left_out = [part for each in denied if each.omits for part in each.parts]
    for numeral in numerals(text):
        clause = next((each for each in request.clauses if overlaps(each, numeral.span)), numeral.span)
        before, after = text[clause[0] : numeral.span[0]], text[numeral.span[1] :]
        for sign, source in _BOUNDS.items():
            leading, _, trailing = source.partition("|^")
            if has(leading, before) or (trailing and has(f"^{trailing}", after)):
                is_denied = has(r"\b(?:not|never)\b|n['’]t\b|[不没]", pattern(leading).sub("", before))
                is_left_out = any(overlaps(numeral.span, part) for part in left_out)
                is_near = any(not each.omits and overlaps(each.cue, clause) for each in denied)
                may_turn = is_denied or is_near or has(cues.OTHERWISE, text)
                yield Bound(numeral, _COMPLEMENTS[sign] if is_denied or is_left_out else sign, may_turn)
                break
