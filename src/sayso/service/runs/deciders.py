"""Who may answer a question, and when enough people have."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.engine.paths import prefix_of
from sayso.flow.questions import Vote
from sayso.service.accounts.directory import Directory
from sayso.service.actors import OWNER, Actor, spelled
from sayso.store.questions import Asked
from sayso.store.runs import Run
from sayso.text import Text

# Before a group's name in a seat. No user's name has a space.
GROUP = "group "


@dataclass(frozen=True)
class Say:
    """What a person's answer counts for."""

    seats: tuple[str, ...] = ()
    in_place_of: str | None = None
    # It settles the question, whoever else it names.
    is_final: bool = False


def seats_filled(votes: Iterable[Sequence[str]]) -> set[str]:
    """The most seats that these people can fill, one each. Someone who is in two groups yields to who is in one."""
    holders: dict[str, Sequence[str]] = {}

    def seat(vote: Sequence[str], tried: set[str]) -> bool:
        for each in vote:
            if each not in tried:
                tried.add(each)
                if each not in holders or seat(holders[each], tried):
                    holders[each] = vote
                    return True
        return False

    for vote in votes:
        seat(vote, set())
    return set(holders)


def seats_of(asked: Asked) -> list[str]:
    question = asked.question
    return list(
        dict.fromkeys([*map(spelled, question.approvers), *(GROUP + spelled(each) for each in question.groups)])
    )


def waiting_for(asked: Asked) -> list[str]:
    filled = seats_filled(vote.seats for vote in asked.votes)
    return [seat.removeprefix(GROUP) for seat in seats_of(asked) if seat not in filled]


class Deciders:
    """Of one question. `others` reads the run's questions, which only a bar on earlier approvers needs."""

    def __init__(self, people: Directory, run: Run, asked: Asked, others: Callable[[], list[Asked]]) -> None:
        self._people, self._run, self._asked, self._others = people, run, asked, others
        self._seats = seats_of(asked)

    def held_by(self, person: Actor) -> tuple[str, ...]:
        """The seats that are a person's own. A question that names nobody has one, which is the starter's."""
        if not self._seats:
            return ("",) if person.name == self._run.started_by else ()
        return tuple(
            seat
            for seat in self._seats
            if (
                seat.removeprefix(GROUP) in person.groups
                if seat.startswith(GROUP)
                else self._people.id_of(seat, self._asked.asked_at) == person.name
            )
        )

    def say_of(self, actor: Actor) -> Say | Text:
        """Or why they have none."""
        if actor == OWNER:
            return Say(is_final=True)
        if reason := self._bar(actor):
            return reason
        if self._is_escalated_to(actor):
            return Say(is_final=True)
        named = ", ".join(waiting_for(self._asked)) or self._run.started_by
        return self._seated(actor) or Text(f"This question is for: {named}.", f"此问题应由以下人员处理：{named}。")

    def admits(self, actor: Actor) -> bool:
        return isinstance(self.say_of(actor), Say)

    def everyone(self) -> list[Actor]:
        return list(filter(self.admits, self._people.active))

    def is_complete(self, votes: Iterable[Vote]) -> bool:
        return not self._asked.question.needs_all or seats_filled(vote.seats for vote in votes) >= set(self._seats)

    def _seated(self, actor: Actor) -> Say | None:
        taken = [vote.seats for vote in self._asked.votes]
        spoken_for = {vote.in_place_of or vote.by for vote in self._asked.votes}
        for person in (actor, *self._people.acted_for_by(actor)):
            seats = () if person.name in spoken_for else self.held_by(person)
            if len(seats_filled([*taken, seats])) > len(seats_filled(taken)):
                return Say(seats, None if person == actor else person.name)
        return None

    def _bar(self, actor: Actor) -> Text | None:
        question = self._asked.question
        if question.bars_requester and actor.name == self._run.requester:
            return Text("You cannot approve your own request.", "不能审批自己发起的申请。")
        if any(vote.by == actor.name for vote in self._asked.votes):
            return Text("You have approved this. It waits for the others.", "你已批准，正在等待其他审批人。")
        if question.bars_earlier_approvers and actor.name in self._earlier_approvers:
            return Text(
                "You approved an earlier level, so another has to decide this one.",
                "你已审批过前一级，这一级须由他人审批。",
            )
        return None

    @cached_property
    def _earlier_approvers(self) -> set[str | None]:
        """Of this item or the whole run. The same level, asked again after a change, is not an earlier one."""
        asked = self._asked
        return {
            by
            for other in self._others()
            if other.question.kind == "approval"
            and asked.path.startswith(prefix_of(other.path))
            and (other.path != asked.path or other.question.level < asked.question.level)
            and other.answer
            and other.answer.choice == "approve"
            for by in (other.answer.by, *(vote.by for vote in other.answer.votes))
        }

    def _is_escalated_to(self, actor: Actor) -> bool:
        asked, question = self._asked, self._asked.question
        is_named = any(
            spelled(name) in person.groups or self._people.id_of(name, asked.asked_at) == person.name
            for name in question.escalate_to
            for person in (actor, *self._people.acted_for_by(actor))
        )
        return is_named and (time.time() >= asked.asked_at + (question.escalate_after_s or 0) or self._is_stuck)

    @cached_property
    def _is_stuck(self) -> bool:
        """Those who are left cannot settle it, as when its only approver made the request."""
        says = (self._seated(each) for each in self._people.active if not self._bar(each))
        possible = [*self._asked.votes, *(Vote(by="", at=0, seats=say.seats) for say in says if say)]
        return not (possible and self.is_complete(possible))
