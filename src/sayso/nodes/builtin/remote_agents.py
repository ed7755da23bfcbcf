"""Handing a task to an agent elsewhere, over the A2A protocol."""

from functools import partial
from typing import Annotated, Any, TypedDict

from sayso.errors import missing_extra
from sayso.flow.questions import Question
from sayso.nodes import Effect, File, Props, Sent, Step, StepError, Text, UnsettledError, Url, node, prop

MAX_QUESTIONS = 20
_TURN_SECONDS = 600


class RemoteAgentProps(Props):
    url: Url = prop(
        "Address",
        "网址",
        help=Text("The agent's address, or its card's.", "智能体的网址，或其名片（Agent Card）的网址。"),
    )
    message: str = prop("Message", "消息", widget="textarea", min_length=1)
    headers: Annotated[dict[str, str], Sent] = prop("Headers", "请求头", {})


class RemoteAnswer(TypedDict):
    text: str
    data: Any
    files: list[File]
    task_id: Any
    state: str


@node(
    "a2a_remote",
    label=Text("Remote agent", "远程智能体"),
    summary=Text(
        "Give a task to another system's agent over A2A, and pass its questions to a person.",
        "通过 A2A 协议把任务交给其他系统的智能体，并把它的提问转给人来回答。",
    ),
    family="models",
    keywords="a2a agent2agent delegate 委托",
    effect=Effect.IRREVERSIBLE,
    timeout_s=None,
    times_itself=True,
    example={"url": "https://agents.example.com/travel", "message": "Find a train to Hangzhou on Monday."},
)
async def a2a_remote(props: RemoteAgentProps, step: Step) -> RemoteAnswer:
    from sayso.drivers.received import keep_received

    try:
        from sayso.drivers.remote_agent import RemoteAgent
    except ImportError:
        raise missing_extra("a2a") from None
    agent = RemoteAgent(
        props.url, props.headers, step.timeout_s or _TURN_SECONDS, step.progress, partial(keep_received, step.files)
    )
    # A task that has ended cannot be taken up again, so the attempt after it starts a new one.
    tally = f"a2a:{step.idempotency_key}"
    ended_tasks = step.recall(tally) or 0
    words, turn = props.message, None
    for number in range(MAX_QUESTIONS + 1):
        key = f"{ended_tasks}:{number}"
        turn = await step.remember(key, partial(agent.say, words, f"{step.idempotency_key}:{key}", turn))
        if turn["state"] != "input_required" or number == MAX_QUESTIONS:
            break
        asked = turn["status"] or turn["text"]
        answer = await step.ask(Question(kind="ask", message=Text.plain(asked), details={"question": asked}), key)
        words = str(answer.choice)
    assert turn
    if (state := turn["state"]) != "completed":
        step.keep(tally, ended_tasks + 1)
        message = Text(
            f'The remote agent\'s task stopped as "{state}". {turn["status"]}'.strip(),
            f"远程智能体的任务停在了“{state}”状态。{turn['status']}",
        )
        raise (StepError if state in ("rejected", "auth_required") else UnsettledError)("AGENT_FAILED", message)
    text = turn["text"] or turn["status"]
    return {"text": text, "data": turn["data"], "files": turn["files"], "task_id": turn["task_id"], "state": state}
