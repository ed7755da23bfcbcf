"""A clause that code could not read. The model chooses among the few node types and tools that share words with it."""

from sayso.assistant.reading import cues
from sayso.assistant.reading.clauses import APPROVAL, VERBS
from sayso.assistant.reading.comparisons import ORDER
from sayso.assistant.reading.words import has, is_chinese
from sayso.assistant.retrieval import terms
from sayso.assistant.staged import actions
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.staged.tables import TableJob
from sayso.flow.declaration import NodeType
from sayso.flow.document import Effect
from sayso.text import Text

_COMMANDS = (
    rf"^(?:{VERBS}|(?:zip|copy|move|launch|tap|compress|rename|query|append|print|phone|book|pay|update|sync)\b)"
    r"|^[把将用]|压缩|复制|移动"
)
_ONLY_SHOWS = (
    r"^(?:show|give|list|return|read|open|take|load|look|use|put|keep|leave|output|make sure|let me|let's|let us"
    r"|pull|find|pick|get|grab|fetch|select|tell me|work out|calculate|compute|check)\b|列出|给我"
)
_TYPES_OFFERED, _TOOLS_OFFERED = 3, 2


def _is_asked_for(type: NodeType, words: str) -> bool:
    """A step that changes something is offered only if the clause's verb is one of its own words."""
    about = f"{type.type} {type.label.en} {type.label.zh} {type.summary.en} {type.keywords}"
    verb = words if is_chinese(words) else words.split()[0]
    return type.default_effect({}) is Effect.READ or bool(set(terms(verb)) & set(terms(about)))


async def choose_step(work: Work, tables: TableJob, text: str) -> None:
    desk, said = work.desk, work.said(text)
    if has(APPROVAL, text) and not has(cues.BRINGS_TEXT, text) and not work.last("approval"):
        await tables.finish()
        return actions.approve(work, text)
    if has(
        rf"{cues.BRINGS_TEXT}|^(?:{cues.TOGETHER}|{cues.EACH}|[a-z]+|(?:run|start|do) (?:it|this|the \w+)(?: \w+)?)$",
        text,
    ):
        return None
    if has(rf"(?:{ORDER}) ?<NUM>", text):
        return work.sketch.unread.append(said)
    if not has(_COMMANDS, text) or ((work.sheet.is_seen or work.data) and has(_ONLY_SHOWS, text)):
        return work.sketch.assumptions.append(Text(f'No step is needed for "{said}".', f"“{said}”不需要单独的步骤。"))
    catalog = desk.space.catalog
    screens = (
        ("browser", "desktop", "android")
        if not has(r"app\b|window|phone|desktop|android|tap|launch|应用|窗口|手机|桌面", desk.words)
        else ("browser",)
    )
    types = [
        name
        for name in desk.inventory.node_types(said, 12)
        if catalog[name].family not in ("start", "logic", "people", *screens) and _is_asked_for(catalog[name], said)
    ]
    options = {name: catalog[name].summary.en for name in types[:_TYPES_OFFERED]} | desk.inventory.tools(
        said, _TOOLS_OFFERED
    )
    if not options:
        return work.sketch.unread.append(said)
    choice = next(iter(options))
    if len(options) > 1:
        desk.hooks.activity(Text("Choosing a step", "正在选择步骤"))
        listed = "\n".join(f"{name}: {about}" for name, about in options.items())
        choice = await desk.pick("step", list(options), options=listed, words=said)
    await tables.finish()
    step = work.add(choice, choice) if choice in types else work.add("tool", "tool", tool=choice)
    work.sketch.tasks[step.id] = said
    label = catalog[choice].label if choice in types else Text.plain(choice)
    work.sketch.assumptions.append(Text(f'"{said}" is done with "{label.en}".', f"“{said}”用“{label.zh}”完成。"))
    if (gives := catalog[step.type].output.kind) == "file":
        work.files = [step.id]
    else:
        work.data = Data(step.id, "table" if gives == "table" else "reply", node=step.id)
    return None
