"""Waiting for a person, or for time to pass."""

import datetime as dt
import time
from typing import Annotated, Any, Literal, TypedDict
from zoneinfo import ZoneInfo

from pydantic import model_validator

from sayso.flow.declaration import Branches
from sayso.flow.inputs import TYPE_LABELS, ValueType
from sayso.flow.props import Fixed
from sayso.flow.questions import Question
from sayso.nodes import Props, Step, Text, node, prop

_A_YEAR_S = 366 * 86_400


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


@node(
    "approval",
    label=Text("Approval", "审批"),
    summary=Text("Wait for a person to approve or reject.", "等待某人批准或拒绝。"),
    family="people",
    keywords="approve review sign off manager 批准 审核 主管",
    branches=Branches(("approved", "rejected", "timeout"), unlabelled="approved"),
    timeout_s=None,
    times_itself=True,
    example={"title": "Pay this refund?"},
)
async def approval(props: ApprovalProps, step: Step) -> Decision:
    answer = await step.ask(
        Question(
            kind="approval",
            message=Text.plain(props.title or step.node.name or Text("Do you approve?", "是否批准？")),
            choices=("approve", "reject"),
            details={"title": props.title, "details": props.details, "risk": props.risk},
            approvers=tuple(props.approvers),
            groups=tuple(props.groups),
            timeout_s=props.expires_after_s or step.timeout_s,
        )
    )
    decision = {"approve": "approved", "reject": "rejected"}.get(answer.choice, "timeout")
    step.choose(decision if decision in ("approved", *step.labels) else "rejected")
    at = dt.datetime.fromtimestamp(answer.at, ZoneInfo(step.lookup("run")["timezone"])).isoformat(timespec="seconds")
    return {"approved": decision == "approved", "decision": decision, "by": answer.by, "at": at, "note": answer.note}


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
