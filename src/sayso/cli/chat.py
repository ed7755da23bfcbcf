"""The conversation in a terminal."""

import contextlib
import re
import sys
from pathlib import Path

from sayso.assistant.conversation.assistant import Assistant
from sayso.assistant.conversation.state import Conversation, Message, Plan
from sayso.assistant.readback.lines import step_lines
from sayso.cli.app import workspace
from sayso.cli.given import unreadable
from sayso.cli.outcome import describe, show_value
from sayso.cli.output import say
from sayso.cli.progress import Meter
from sayso.errors import InvalidError, RequestError, SaysoError
from sayso.service import runs
from sayso.service.runs import uploads
from sayso.text import Text

_WELCOME = Text(
    "Say the job. Attach a file with /attach PATH, or by naming its path. /new starts afresh, and /quit leaves.",
    "请说明要做什么。用 /attach 路径 或直接写出路径即可附上文件。/new 开始新对话，/quit 退出。",
)
_PATH = re.compile(r"""@?(?:"([^"]+\.\w{2,4})"|'([^']+\.\w{2,4})'|((?:\\ |[^\s"'，。])+\.\w{2,4}))""")
_NAMES_AN_OUTPUT = re.compile(r"(?:\b(?:as|to|into)|[为成到])\s*$", re.IGNORECASE)


def converse(files: list[Path], resume: bool, in_house: bool) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (importing it gives input() line editing and history)

    assistant = Assistant(workspace())
    earlier = assistant.newest()[:1] if resume else []
    conversation = assistant.get(earlier[0].id) if earlier else None
    if conversation and in_house:
        assistant.keep_in_house(conversation.id, True)
    attached = [_upload(path) for path in files]
    say(_WELCOME)
    if in_house or (conversation and conversation.local_only):
        say(Text("Data stays in-house: only local models are asked.", "数据不出内网：只使用本地模型。"))
    if conversation and conversation.messages:
        _show(conversation, conversation.messages[-1])
    while (line := _read_line()) not in ("/quit", "/exit"):
        try:
            if line == "/new":
                conversation, attached = None, []
            elif line.startswith("/attach "):
                attached.append(_upload(Path(line.removeprefix("/attach").strip().strip("\"'"))))
            elif re.fullmatch(r"/\w+", line):
                say(_WELCOME)
            elif line:
                text, named = _take_paths(line)
                conversation = conversation or assistant.begin(local_only=in_house)
                seen, attached, sent = len(conversation.messages), [], [*attached, *map(_upload, named)]
                with Meter() as meter:
                    listener = Assistant(workspace(), hooks=meter.hooks(asks=True), saves_on_confirm=True)
                    conversation = listener.say(conversation.id, text, sent)
                for message in conversation.messages[seen:]:
                    _show(conversation, message)
        except SaysoError as error:
            say(str(error) if isinstance(error, InvalidError) else error.message)
        except KeyboardInterrupt:
            say(Text("Interrupted.", "已中断。"))


def _read_line() -> str:
    try:
        line = input("\n> ").strip()
    except (EOFError, KeyboardInterrupt):
        return "/quit"
    if not sys.stdin.isatty():
        say(line)
    return line


def _upload(path: Path) -> str:
    file = runs.local_file(path)
    try:
        with file.path.open("rb") as content:
            id = uploads.keep(workspace(), file.name, content).id
    except OSError as error:
        raise RequestError("BAD_INPUT", unreadable(path, error)) from None
    say(Text(f"Attached {file.name}.", f"已附上 {file.name}。"))
    return id


def _take_paths(line: str) -> tuple[str, list[Path]]:
    """A path to a file that exists is an attachment, unless the line says to write there."""
    paths = []

    def take(match: re.Match[str]) -> str:
        with contextlib.suppress(OSError, RuntimeError):
            path = Path(next(filter(None, match.groups())).replace("\\ ", " ")).expanduser()
            if path.is_file() and not _NAMES_AN_OUTPUT.search(line[: match.start()]):
                paths.append(path)
                is_announced = not match.start() or line[: match.start()].rstrip().endswith(("file", "文件"))
                return "" if is_announced else "this file" if line.isascii() else "这个文件"
        return match[0]

    return _PATH.sub(take, line).strip(), paths


def _show(conversation: Conversation, message: Message) -> None:
    if message.role == "person":
        return
    say(message.text)
    for line in step_lines(message.steps):
        say(f"  {line}")
    if message.plan:
        _show_plan(conversation.plans[message.plan - 1])
    if message.patch:
        patch = conversation.patches[message.patch - 1]
        for words in [
            *patch.changes,
            *patch.questions,
            *patch.lowered,
            *(problem.message for problem in patch.problems),
        ]:
            say(f"  - {words}")
        say("\n    ".join([f"  {Text('With the change', '修改之后')}", *step_lines(patch.steps)]) * bool(patch.steps))
    if message.shows_offer and conversation.offer:
        say(f"  {conversation.offer.description}")
    if message.run_id:
        result = runs.result(workspace(), message.run_id)
        for finding in message.findings:
            say(f"\n{finding.title}")
            show_value(finding.model_dump(include={"rows", "columns", "count"}))
        describe(result.model_copy(update={"output": None}) if message.findings else result)
        say(Text(f"Every step: sayso trace {result.run_id}", f"查看每一步：sayso trace {result.run_id}"))
    if message.suggestions:
        say("  ".join(f"[{words}]" for words in message.suggestions))


def _show_plan(plan: Plan) -> None:
    say(Text(f"\nPlan, version {plan.version}: {plan.name}", f"\n方案第 {plan.version} 版：{plan.name}"))
    sections = {
        Text("Goal", "目标"): plan.goal.splitlines(),
        Text("Inputs", "输入"): plan.inputs,
        Text("Steps", "步骤"): step_lines(plan.steps),
        Text("Outputs", "输出"): plan.outputs,
        Text("Outside effects", "对外影响"): plan.effects or [str(Text("None", "无"))],
        Text("Assumptions", "假设"): plan.assumptions,
        Text("Checks", "验收检查"): plan.checks,
        Text("Open questions", "待确认的问题"): plan.questions,
    }
    for heading, lines in sections.items():
        if lines:
            say("\n    ".join([f"  {heading}", *lines]))
