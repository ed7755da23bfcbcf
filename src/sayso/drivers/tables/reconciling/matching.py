"""Matching in rounds, from the strongest evidence to the weakest. A row that one round takes is gone for the next."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from sayso.drivers.tables.reconciling import references
from sayso.drivers.tables.reconciling.names import POSSIBLE, SURE, likeness
from sayso.drivers.tables.reconciling.rows import Match, Row, Rule, Side
from sayso.drivers.tables.reconciling.sums import MOST_CHOSEN_FROM, MOST_IN_A_RUN, adding_up
from sayso.text import Text

ANY_DAY = 10**7
# A person would trust the only exact sum among this many rows, or that of them all.
_FEW = 4

RIVAL = Text("Another row fits as well.", "另有一行同样符合。")
OTHER_REFERENCE = Text("The references differ.", "单号不一致。")
OTHER_AMOUNT = Text("The amounts do not agree.", "金额不符。")
OTHER_NAME = Text("The names may not be the same.", "名称可能不是同一方。")
NO_NAME = Text("A name is missing.", "缺少名称。")
OTHER_DAY = Text("The dates are too far apart.", "日期相差太远。")
OTHER_SUM = Text("Other rows add up to the same amount.", "另有几行的合计也是这个金额。")
CHANCE_SUM = Text("Among so many rows, these may add up by chance.", "候选行较多，合计相等可能是巧合。")


@dataclass(frozen=True)
class Terms:
    tolerance: int
    days: int
    has_names: bool
    has_references: bool
    several: bool


class Matcher:
    def __init__(self, rows: list[Row], others: list[Row], terms: Terms) -> None:
        self.sides, self.terms = (Side(rows), Side(others)), terms
        self.matches: list[Match] = []
        # On each side, the rows whose reference leads to a row that another has taken.
        self.outbid: tuple[set[int], set[int]] = (set(), set())

    def run(self) -> list[Match]:
        tolerance, days = self.terms.tolerance, self.terms.days
        if self.terms.has_references:
            for group in references.linked(self.sides[0].rows, self.sides[1].rows):
                self._by_reference(*(sorted(rows, key=lambda row: (row.day, row.position)) for rows in group))
        rules = [Rule(0, 0, 100), Rule(0, days, 100), Rule(tolerance, days, 100)]
        if self.terms.has_names:
            rules[2:] = [Rule(0, days, SURE), rules[2], Rule(tolerance, days, SURE)]
        for rule in dict.fromkeys(rules):
            self._one_to_one(rule)
        if self.terms.has_names:
            for side in (1, 0) if self.terms.several else ():
                self._one_to_several(side)
            self._one_to_one(Rule(tolerance, days, POSSIBLE), OTHER_NAME)
            self._nameless(Rule(tolerance, days, 0))
        return sorted(self.matches, key=lambda match: min(row.position for row in match.rows))

    def _add(self, match: Match) -> Match:
        for side, rows, outbid in zip(self.sides, (match.rows, match.others), self.outbid, strict=True):
            for row in rows:
                side.take(row)
                if row.position in outbid and OTHER_REFERENCE not in match.doubts:
                    match.doubts.append(OTHER_REFERENCE)
        self.matches.append(match)
        return match

    def _by_reference(self, rows: list[Row], others: list[Row]) -> None:
        whole = Match(rows, others, is_by_reference=True)
        is_several = len(rows) + len(others) > 2
        pairs = []
        if is_several and (abs(whole.difference) > self.terms.tolerance or not self.terms.several):
            # Such as an invoice that was paid twice: the first payment settles it, and the second is left over.
            free, rule = Side(others), Rule(self.terms.tolerance, ANY_DAY, 0)
            for row in rows:
                if fitting := [each for each in free.fitting(row, rule) if references.agree(row, each)]:
                    free.take(fitting[0])
                    pairs.append(Match([row], fitting[:1], is_by_reference=True))
            paired = {pair.rows[0] for pair in pairs}
            whole.rows, whole.others = [row for row in rows if row not in paired], list(free.free.values())
        is_left = not (whole.rows and whole.others) or (len(whole.rows + whole.others) > 2 and not self.terms.several)
        for match in pairs if is_left else [*pairs, whole]:
            match.doubts = self._doubts_of_reference(match)
            self._add(match)
        if is_left:
            for outbid, left in zip(self.outbid, (whole.rows, whole.others), strict=True):
                outbid.update(row.position for row in left)

    def _doubts_of_reference(self, match: Match) -> list[Text]:
        names = [(row.name, match.others[0].name) for row in match.rows]
        names += [(match.rows[0].name, other.name) for other in match.others[1:]]
        found = {
            OTHER_AMOUNT: abs(match.difference) > self.terms.tolerance,
            OTHER_NAME: any(one and other and likeness(one, other) < POSSIBLE for one, other in names),
            OTHER_DAY: days_apart(match) > self.terms.days,
        }
        return [doubt for doubt, holds in found.items() if holds]

    def _one_to_one(self, rule: Rule, *doubts: Text) -> None:
        mine, theirs = self.sides
        made = []
        for row in list(mine.free.values()):
            if (row.name or not self.terms.has_names) and (fitting := theirs.fitting(row, rule)):
                made.append(match := self._pair(row, fitting, *doubts))
                # With no name to go by, rows of one amount cannot be told apart, even if there are as many a side.
                if not self.terms.has_names and (len(fitting) > 1 or mine.fitting(match.others[0], rule)):
                    match.doubts.append(RIVAL)
        unsure = {match.rows[0][:2] for match in made if RIVAL in match.doubts}
        for match in made:
            [row], [other] = match.rows, match.others
            rivals = [
                rival
                for side, outbid, one in ((mine, self.outbid[0], other), (theirs, self.outbid[1], row))
                for rival in side.fitting(one, rule)
                if rival.position not in outbid
            ]
            if RIVAL not in match.doubts and (rivals or row[:2] in unsure):
                match.doubts.append(RIVAL)

    def _pair(self, row: Row, fitting: list[Row], *doubts: Text) -> Match:
        if not self.terms.has_references:
            return self._add(Match([row], fitting[:1], list(doubts)))
        agreeing = next((other for other in fitting if not references.differ(row, other)), None)
        return self._add(Match([row], [agreeing or fitting[0]], [*doubts, *([] if agreeing else [OTHER_REFERENCE])]))

    def _nameless(self, rule: Rule) -> None:
        for at, side in enumerate(self.sides):
            for row in [row for row in side.free.values() if not row.name]:
                if fitting := self.sides[1 - at].fitting(row, rule)[:1]:
                    self._add(Match(fitting, [row], [NO_NAME]) if at else Match([row], fitting, [NO_NAME]))

    def _one_to_several(self, at: int) -> None:
        ones, many, days = self.sides[at], self.sides[1 - at], self.terms.days
        by_name: dict[str, list[Row]] = defaultdict(list)
        for row in many.free.values():
            if row.amount and row.position not in self.outbid[1 - at]:
                by_name[row.name].append(row)
        if len(many.free) < 2:
            return
        for row in [row for row in ones.free.values() if row.name and row.amount]:
            alike = [(name, score) for name, score in many.names.like(row.name) if name in by_name]
            near: list[Row] = []
            for name, score in alike:
                if score >= min(SURE, alike[0][1]):
                    start = bisect_left(rows := by_name[name], row.day - days, key=lambda each: each.day)
                    near += [each for each in rows[start : start + MOST_IN_A_RUN] if each.day <= row.day + days]
            if len(near) < 2 or not (
                ways := adding_up(sorted(near, key=lambda each: each.day), row, self.terms.tolerance)
            ):
                continue
            found = {
                OTHER_SUM: len(ways) > 1,
                CHANCE_SUM: len(ways) == 1 and self._may_be_chance(near, ways[0], row),
                OTHER_NAME: alike[0][1] < SURE,
            }
            doubts = [doubt for doubt, holds in found.items() if holds]
            self._add(Match(ways[0], [row], doubts) if at else Match([row], ways[0], doubts))
            for each in ways[0]:
                by_name[each.name].remove(each)

    def _may_be_chance(self, near: list[Row], chosen: list[Row], target: Row) -> bool:
        """Whether an unrelated amount would hit one of the sums that were tried more than once in 1,000 times."""
        if sum(row.amount for row in chosen) == target.amount and len(near) <= max(_FEW, len(chosen)):
            return False
        tried = 2 ** len(near) if len(near) <= MOST_CHOSEN_FROM else len(near) ** 2 // 2
        # Round amounts have fewer sums to fall on.
        width = max(math.gcd(*(row.amount for row in near)), 2 * abs(sum(row.amount for row in chosen) - target.amount))
        return 1000 * tried * width > sum(abs(row.amount) for row in near)


def days_apart(match: Match) -> int:
    mine, theirs = [row.day for row in match.rows], [row.day for row in match.others]
    return max(max(mine) - min(theirs), max(theirs) - min(mine))
