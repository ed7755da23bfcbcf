"""Waiting for a person, or for time to pass."""

import datetime as dt
import time
from collections.abc import Iterator
from itertools import permutations
from typing import Annotated, Any, Literal, TypedDict
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, model_validator

from sayso.errors import Problem
from sayso.flow.declaration import Branches, Site
from sayso.flow.inputs import TYPE_LABELS, ValueType
from sayso.flow.props import Fixed
from sayso.flow.questions import Question
from sayso.flow.values import File
from sayso.nodes import InPath, Props, Step, StepError, Text, node, prop
from sayso.nodes.builtin.table_props import needs

_A_YEAR_S = 366 * 86_400


def _flat(value: Any) -> Any:
    """An input of several files may stand beside a single one, and an optional one may be null."""
    return [each for part in value for each in _flat(part)] if isinstance(value, list) else [value]


def _needs_prop() -> Any:
    return prop(
        "Who has to approve",
        "审批方式",
        "any",
        choices={
            "any": Text("Any one of them", "任意一人（或签）"),
            "all": Text("Each of them, and one from each group", "所有人，每组一人（会签）"),
        },
    )


class Level(Props):
    approvers: list[str] = prop("Approvers", "审批人", [])
    groups: list[str] = prop("Groups", "审批组", [])
    above: float | None = prop("Only for amounts above", "金额超过多少才需要", None, ge=0)
    needs: Literal["any", "all"] = _needs_prop()

    @model_validator(mode="after")
    def _names_someone(self) -> "Level":
        if not (self.approvers or self.groups):
            raise ValueError(Text('a level needs "approvers" or "groups"', "每一级都需要填写“approvers”或“groups”"))
        return self


class ApprovalProps(Props):
    title: str = prop("Title", "标题", "")
    details: Any = prop("Details", "详情", None, widget="textarea")
    risk: Literal["low", "medium", "high", "critical"] = prop(
        "Risk",
        "风险",
        "medium",
        choices={
            "low": Text("Low", "低"),
            "medium": Text("Medium", "中"),
            "high": Text("High", "高"),
            "critical": Text("Critical", "极高"),
        },
    )
    approvers: list[str] = prop("Approvers", "审批人", [])
    groups: list[str] = prop("Groups", "审批组", [])
    attachments: Annotated[list[InPath | None], BeforeValidator(_flat)] = prop(
        "Attachments", "附件", [], max_length=200
    )
    levels: list[Level] = prop(
        "Further levels",
        "后续各级审批",
        [],
        max_length=20,
        help=Text(
            "Asked one after the other, once the approvers above have approved.", "上面的审批人批准后，逐级审批。"
        ),
    )
    amount: float | None = prop(
        "Amount",
        "金额",
        None,
        help=Text("Decides which levels are asked. Its sign is ignored.", "决定需要哪几级审批，不计正负。"),
    )
    needs: Literal["any", "all"] = _needs_prop()
    not_requester: bool = prop("The requester cannot approve", "发起人不能审批", False)
    not_twice: bool = prop(
        "Nobody approves at two levels",
        "同一人不能审批两级",
        False,
        help=Text("Earlier approval steps count too.", "前面的审批步骤也算在内。"),
    )
    remind_after_hours: float | None = prop("Remind after (hours)", "多少小时后提醒", None, gt=0, le=_A_YEAR_S / 3600)
    escalate_after_hours: float | None = prop(
        "Escalate after (hours)", "多少小时后上报", None, gt=0, le=_A_YEAR_S / 3600
    )
    escalate_to: list[str] = prop(
        "Escalate to",
        "上报给",
        [],
        help=Text(
            "People or groups who may then decide too, or at once if nobody else can.",
            "到时这些人或分组也可以审批；没有其他人能审批时立即生效。",
        ),
    )
    expires_after_s: float | None = prop(
        "Time to decide (seconds)",
        "审批时限（秒）",
        None,
        gt=0,
        help=Text(
            'After this it takes the "timeout" branch, or counts as rejected if there is none.',
            "超时后走“timeout”分支；没有该分支则视为拒绝。",
        ),
    )
    on_reject: Annotated[Literal["stop", "skip_item"], Fixed] = prop(
        "If it is rejected",
        "被拒绝时",
        "stop",
        help=Text(
            'Applies if there is no "rejected" branch. Only an approval directly inside For each can skip an item.',
            "没有“拒绝”分支时生效。只有直接放在“逐项处理”里的审批才能跳过某一项。",
        ),
        choices={
            "stop": Text("Stop the run", "停止运行"),
            "skip_item": Text("Leave this item out and go on", "跳过这一项，继续处理其余项"),
        },
    )


class Decision(TypedDict):
    approved: bool
    decision: str
    by: Any
    at: str
    note: Any
    approvals: list[dict[str, Any]]


def _can_be_decided(site: Site) -> Iterator[Problem]:
    props = site.node.props
    levels = props.get("levels") if isinstance(props.get("levels"), list) else []
    if any(isinstance(level, dict) and level.get("above") is not None for level in levels or ()):
        yield from needs(site, "amount", "above")
    if props.get("not_requester") and not props.get("groups"):
        yield from needs(site, "approvers", "not_requester")
    for one, other in permutations(("escalate_to", "escalate_after_hours")):
        if props.get(one):
            yield from needs(site, other, one)


def _levels(props: ApprovalProps) -> list[ApprovalProps | Level]:
    """Raises StepError where going on would leave out someone who has to approve."""
    if props.amount is None and any(level.above is not None for level in props.levels):
        message = Text(
            '"amount" is empty, so it is not known who has to approve.', "“amount”为空，无法确定需要哪几级审批。"
        )
        raise StepError("BAD_PROP", message)
    return [props, *(level for level in props.levels if level.above is None or abs(props.amount or 0) > level.above)]


def _shown(props: ApprovalProps, step: Step) -> dict[str, Any]:
    files = [File.at(step.files.readable(each)) for each in props.attachments if each]
    # Answers are bound to this, so a key that is not in use must not appear.
    added = {name: value for name, value in (("attachments", files), ("amount", props.amount)) if value}
    return {"title": props.title, "details": props.details, "risk": props.risk} | added


@node(
    "approval",
    label=Text("Approval", "审批"),
    summary=Text("Wait for a person to approve or reject.", "等待某人批准或拒绝。"),
    family="people",
    keywords="approve review sign off manager 批准 审核 主管",
    branches=Branches(("approved", "rejected", "timeout"), unlabelled="approved"),
    timeout_s=None,
    times_itself=True,
    check=_can_be_decided,
    example={"title": "Pay this refund?"},
)
async def approval(props: ApprovalProps, step: Step) -> Decision:
    zone, levels, shown = ZoneInfo(step.lookup("run")["timezone"]), _levels(props), _shown(props, step)
    approvals: list[dict[str, Any]] = []

    def when(moment: float) -> str:
        return dt.datetime.fromtimestamp(moment, zone).isoformat(timespec="seconds")

    for number, level in enumerate(levels, 1):
        question = Question(
            kind="approval",
            message=Text.plain(props.title or step.node.name or Text("Do you approve?", "是否批准？")),
            choices=("approve", "reject"),
            details=shown | ({"earlier_approvals": list(approvals)} if approvals else {}),
            approvers=tuple(level.approvers),
            groups=tuple(level.groups),
            timeout_s=props.expires_after_s or step.timeout_s,
            needs_all=level.needs == "all",
            level=number,
            levels=len(levels),
            bars_requester=props.not_requester,
            bars_earlier_approvers=props.not_twice,
            remind_after_s=props.remind_after_hours and props.remind_after_hours * 3600,
            escalate_after_s=props.escalate_after_hours and props.escalate_after_hours * 3600,
            escalate_to=tuple(props.escalate_to),
        )
        answer = await step.ask(question, f"level {number}" if number > 1 else "")
        approvals += [
            {"level": number, "by": vote.by, "in_place_of": vote.in_place_of, "at": when(vote.at), "note": vote.note}
            for vote in (answer.votes[:-1] if answer.choice == "reject" else answer.votes)
        ]
        if answer.choice != "approve":
            break
    decision = {"approve": "approved", "reject": "rejected"}.get(answer.choice, "timeout")
    step.choose(decision if decision in ("approved", *step.labels) else "rejected")
    return {
        "approved": decision == "approved",
        "decision": decision,
        "by": answer.by,
        "at": when(answer.at),
        "note": answer.note,
        "approvals": approvals,
    }


class AskProps(Props):
    question: str = prop("Question", "问题", min_length=1)
    type: ValueType = prop("Type of answer", "回答类型", "text", choices=TYPE_LABELS)
    options: list[str] = prop("Options", "选项", [])
    approvers: list[str] = prop("Who answers", "回答人", [])
    groups: list[str] = prop("Groups", "回答组", [])

    @model_validator(mode="after")
    def _has_options(self) -> "AskProps":
        if self.type == "select" and not self.options:
            raise ValueError(Text('a "select" question needs its "options"', "单选问题需要填写“options”"))
        return self


@node(
    "ask",
    label=Text("Ask a person", "询问"),
    summary=Text("Wait for a person to type or choose a value.", "等待某人填写或选择一个值。"),
    family="people",
    keywords="question prompt 提问 填写",
    timeout_s=None,
    example={"question": "Which cost centre?"},
)
async def ask(props: AskProps, step: Step) -> Any:
    question = Question(
        kind="ask",
        message=Text.plain(props.question),
        choices=tuple(props.options),
        value_type=props.type,
        details={"question": props.question},
        approvers=tuple(props.approvers),
        groups=tuple(props.groups),
    )
    answer = await step.ask(question)
    step.note(answered_by=answer.by)
    return answer.choice


class WaitProps(Props):
    exactly_one = ("seconds", "until")

    seconds: float | None = prop("Seconds", "秒数", None, ge=0, le=_A_YEAR_S)
    until: dt.datetime | None = prop(
        "Until", "等到", None, help=Text("Such as {{ run.tomorrow }}T09:00", "例如 {{ run.tomorrow }}T09:00")
    )


@node(
    "wait",
    label=Text("Wait", "等待"),
    summary=Text("Wait for a while, or until a time.", "等待一段时间，或等到某个时刻。"),
    family="people",
    keywords="delay sleep pause 延时 暂停",
    timeout_s=None,
    example={"seconds": 60},
)
async def wait(props: WaitProps, step: Step) -> None:
    seconds = props.seconds or 0
    if props.until:
        zone = props.until.tzinfo or ZoneInfo(step.lookup("run")["timezone"])
        seconds = props.until.replace(tzinfo=zone).timestamp() - time.time()
    if not step.is_rehearsal:
        await step.sleep(seconds)
