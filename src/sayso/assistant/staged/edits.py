"""Reads an edit with code: filling a gap, changing a setting, removing a step or adding some."""

from sayso.assistant import patching
from sayso.assistant.desk import Desk
from sayso.assistant.outline import Ids, Raw, Sketch, Step, nodes_of, ref
from sayso.assistant.planner import sheet_of
from sayso.assistant.reading.clauses import IF, split
from sayso.assistant.reading.columns import Column
from sayso.assistant.reading.cues import EACH, FAILS
from sayso.assistant.reading.times import read_schedule
from sayso.assistant.reading.verbs import SENDS
from sayso.assistant.reading.words import has, rx, with_digits
from sayso.assistant.staged.additions import STAGES, Addition
from sayso.assistant.staged.messages import channel_for
from sayso.assistant.staged.pointing import meant
from sayso.assistant.staged.settings import change_setting, fill_gap
from sayso.assistant.staged.state import Work
from sayso.flow.templates import is_template
from sayso.text import Text

_REMOVES = (
    r"^(?:remove|delete|drop|skip|take out|get rid of|no more|no longer|stop|(?:do not|don't)(?: need| want)?)\b"
    r"|\b(?:no longer|not) (?:necessary|needed|required|wanted)\b|\b(?:take (?:it|that) out|can go)$"
    r"|^(?:take|turn|switch)(?= .*\b(?:off|away)\b)"
    r"|^(?:去掉|删除|删掉|取消|不用|不要|不再|不需要)|(?:去掉|删掉|删除)$"
)
_A_STEP = (
    r"\b(?:step|node|approv\w+|filter\w*|schedule|sort\w*|summar\w+|messag\w+|alert\w*|notif\w+|post\w*|send\w*"
    r"|wait\w*|chart|condition|sav\w+|export\w*)\b|<U>|步骤|节点|审批|筛选|定时|排序|摘要|通知|消息|等待|保存|导出"
)


async def edit_by_words(desk: Desk, document: Raw, request: str) -> Sketch:
    sketch = Sketch(document)
    for sentence in filter(
        str.strip,
        rx(r"(?<=[.;!]) (?!otherwise|else)|[。；\n](?!否则)|,? and (?=also |change |remove |rename |make |use )").split(
            request
        ),
    ):
        work = Work(desk, Ids(document), sheet_of(desk), sketch=sketch)
        _learn_columns(work, document)
        await _Edit(work, document).make(sentence.strip(" .。"))
    return sketch


def _learn_columns(work: Work, document: Raw) -> None:
    """With no sample to look at, the columns are those that the nodes name."""
    for node in nodes_of(document):
        props = node.get("props", {})
        is_number = node["type"] != "table_filter" or isinstance(props.get("value"), int | float)
        is_code = props.get("function") == "count_distinct"
        named = [(name, "K") for name in props.get("by", [])] + [
            (props.get("column"), "N" if is_number and not is_code else "K"),
            (props.get("name"), "N"),
        ]
        for name, kind in named if node["type"] in STAGES else []:
            if isinstance(name, str) and "{{" not in name and all(column.name != name for column in work.sheet.columns):
                work.sheet.columns.append(Column(name, kind))
        if node["type"] in ("table_group", "table_compute") or (node["type"] == "table_sort" and not work.topic):
            figure = props.get("name") or props.get("column")
            work.topic = next(
                (column for column in work.sheet.columns if column.name == figure and column.kind == "N"), None
            )


class _Edit:
    def __init__(self, work: Work, document: Raw) -> None:
        self.work, self.document = work, document
        self.catalog = work.desk.space.catalog

    async def make(self, words: str) -> None:
        work = self.work
        text = rx(
            r"^(?:(?:actually|no|also|please|now|and|oh|can you|could you|i want to|let's)\b[ ,]*|另外|还要|再"
            r"|请|不对|,)+"
        ).sub("", work.mark_names(work.legend.read(words)))
        if fill_gap(work, self.document, text) or self._rename(text):
            return
        if (
            has(_REMOVES, text)
            and has(_A_STEP, text)
            and not has(rf"\b(?:{IF})", text)
            and (node := meant(self.work, self.document, rx(_REMOVES).sub("", text)))
        ):
            patching.remove(self.document, node["id"])
        elif not (
            self._reschedule(text)
            or self._retry(text)
            or self._on_failure(text)
            or self._one_by_one(text)
            or await change_setting(work, self.document, text)
        ):
            await Addition(work, self.document).make(text)

    def _rename(self, text: str) -> bool:
        found = rx(
            r"^(?:rename (?:it|this|the workflow)(?: to| as)?|(?:call|name) (?:it|the workflow)) ([^,]+)$"
            r"|(?:改名为|命名为|重命名为)(.+)"
        ).search(text)
        if found and not has("<F>", text):
            self.document["name"] = self.work.legend.words(found[1] or found[2]).strip("\"'“”")
            return True
        return False

    def _reschedule(self, text: str) -> bool:
        trigger = next((node for node in self.document["nodes"] if node["type"] == "trigger_schedule"), None)
        wanted = rx(
            r"\b(?:instead of|rather than|not) .*?(?=,|$)|\bfrom (?!mon\w* to)\S+(?: ?[ap]m)? (?=to )"
            r"|^(?:把|从).*?(?=改)"
        ).sub("", text)
        found = read_schedule(
            rx(r"\bto (?=\d)").sub("at ", wanted) if has(r"time|schedule|move|run|start", text) else wanted,
            must_recur=trigger is None,
        )
        if not found or has("<U>", text) or (self.work.sheet.of_kind("D") and has(r"\b(?:per|by|group)\b|汇总", text)):
            return False
        if trigger is None:
            patching.insert_first(
                self.document, [Step(self.work.ids.new("schedule"), "trigger_schedule", found.props)], self.work.ids
            )
            return True
        old, new = str(trigger.get("props", {}).get("cron", "")).split()[-5:], found.cron.split()
        if len(old) == len(new):
            keeps_days = "day" not in found.stated and new[2:] == ["*"] * 3 and "/" not in found.cron
            new = (new if "time" in found.stated else old)[:2] + (old if keeps_days else new)[2:]
        patching.update(trigger, found.props | {"cron": " ".join(new)})
        return True

    def _outside(self) -> list[Raw]:
        families = ("web", "browser", "desktop", "android", "messages", "models")
        return [
            n
            for n in nodes_of(self.document)
            if n["type"] in self.catalog and self.catalog[n["type"]].family in families
        ]

    def _retry(self, text: str) -> bool:
        if not has(r"\bretr(?:y|ies)|\btry again|重试", text) or not (nodes := self._outside()):
            return False
        times = rx(r"\d+").search(with_digits(text))
        count = min(int(times[0]), 5) if times else 2 if has("twice", text) else 3
        for node in [named] if (named := meant(self.work, self.document, text, nodes)) else nodes:
            node["retry"] = node.get("retry", {}) | {"count": count}
        return True

    def _on_failure(self, text: str) -> bool:
        clauses = [clause.text for clause in split(text)]
        cause = next((clause for clause in clauses if has(rf"{FAILS}|\bfailure", clause)), None)
        if cause is None or not has(r"alert|notif|tell|warn|message|mail|know|<U>|通知|提醒|告警|告诉", text):
            return False
        work, rest = self.work, " ".join(clause for clause in clauses if clause is not cause) or cause
        node = (
            meant(self.work, self.document, rx(FAILS).sub("", cause), self._outside())
            if not has(r"\b(?:anything|any step|workflow|run)\b|任何|流程", cause)
            else None
        )
        is_scheduled = any(each["type"].startswith("trigger_") for each in self.document["nodes"])
        if node is None and is_scheduled and not has("<U>", rest):
            channel = channel_for(work, rest)
            if "gap(" not in channel:
                self.document["notify"] = channel
                return True
        if (node := node or next(reversed(self._outside()), None)) is None:
            return False
        words = str(
            Text(
                f'The step "{node["id"]}" failed in run {{{{ run.id }}}}.',
                f"步骤“{node['id']}”在运行 {{{{ run.id }}}} 中失败。",
            )
        )
        if urls := work.legend.all("U", rest):
            alert = Step(
                work.ids.new("alert"), "http_request", {"method": "POST", "url": urls[-1], "json": {"text": words}}
            )
        else:
            alert = Step(work.ids.new("alert"), "message_send", {"channel": channel_for(work, rest), "text": words})
        # Some steps give null when they succeed, so failure needs a value of its own.
        node |= {"on_error": "continue", "fallback": "failed"}
        test = Step(
            work.ids.new(f"{node['id']}_failed"),
            "condition",
            {"expression": f'{node["id"]} == "failed"'},
            branches={"yes": [alert]},
        )
        patching.insert_after(self.document, node["id"], [test], work.ids)
        graph = patching.find(self.document, alert.id)[1]
        graph["edges"] = [edge for edge in graph["edges"] if edge["from"] != alert.id]
        return True

    def _one_by_one(self, text: str) -> bool:
        senders = [node for node in self.document["nodes"] if is_template(node.get("props", {}).get("json"))]
        if not senders or has("<U>", text) or not (has(EACH, text) and has(SENDS, text)):
            return False
        node, ids = senders[-1], self.work.ids
        inner = Step(
            ids.new("send_one"),
            node["type"],
            node["props"] | {"json": ref("item")},
            {name: node[name] for name in patching.OPTIONS if name in node},
        )
        batch = Step(ids.new("each"), "foreach", {"items": node["props"]["json"]}, body=[inner])
        patching.insert_after(self.document, node["id"], [batch], ids)
        patching.remove(self.document, node["id"])
        for later in self.document["nodes"]:
            if later["type"] == "output" and node["id"] in str(later["props"]["value"]):
                later["props"]["value"] = ref(batch.id)
        return True
