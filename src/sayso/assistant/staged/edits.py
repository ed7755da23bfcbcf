"""Reads an edit with code: filling a gap, changing a setting, removing a step or adding some."""

from sayso.assistant import describing, patching
from sayso.assistant.desk import Desk
from sayso.assistant.outline import Ids, Raw, Sketch, Step, nodes_of, ref
from sayso.assistant.planner import sheet_of
from sayso.assistant.reading.clauses import IF, split
from sayso.assistant.reading.columns import ROW_WORDS, Column
from sayso.assistant.reading.cues import EACH, FAILS
from sayso.assistant.reading.times import read_schedule
from sayso.assistant.reading.words import has, rx, with_digits
from sayso.assistant.retrieval import nearest
from sayso.assistant.staged import actions
from sayso.assistant.staged.settings import change_setting, fill_gap
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.staged.structure import Reader
from sayso.flow.templates import is_template
from sayso.text import Text

_REMOVES = (
    r"^(?:remove|delete|drop|skip|take out|get rid of|no more|no longer|stop|(?:do not|don't)(?: need| want)?)\b"
    r"|^(?:去掉|删除|删掉|取消|不用|不要|不再|不需要)|(?:去掉|删掉|删除)$"
)
_A_STEP = (
    r"\b(?:step|node|approv\w+|filter\w*|schedule|sort\w*|summar\w+|messag\w+|alert\w*|notif\w+|post\w*|send\w*"
    r"|wait\w*|chart|condition|sav\w+|export\w*)\b|<U>|步骤|节点|审批|筛选|定时|排序|摘要|通知|消息|等待|保存|导出"
)
_STAGES = {
    "table_compute": 1,
    "table_filter": 2,
    "table_query": 2,
    "table_dedupe": 3,
    "table_group": 4,
    "table_pivot": 4,
    "table_sort": 6,
    "table_pick": 7,
}
_AFTER_GROUPING = 5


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
        for name, kind in named if node["type"] in _STAGES else []:
            if isinstance(name, str) and "{{" not in name and all(column.name != name for column in work.sheet.columns):
                work.sheet.columns.append(Column(name, kind))
        if node["type"] in ("table_group", "table_compute"):
            figure = props.get("name") or props.get("column")
            work.topic = next((column for column in work.sheet.columns if column.name == figure), None)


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
            and (node := self.meant(rx(_REMOVES).sub("", text)))
        ):
            patching.remove(self.document, node["id"])
        elif not (
            self._reschedule(text)
            or self._retry(text)
            or self._on_failure(text)
            or self._one_by_one(text)
            or await change_setting(work, self.document, text)
        ):
            await self._add(text)

    def meant(self, words: str, among: list[Raw] | None = None) -> Raw | None:
        """The node that the words point at."""
        nodes = among or [node for node in nodes_of(self.document) if node["type"] not in ("input", "output")]
        urls = self.work.legend.all("U", words)
        if by_address := [node for node in nodes if node.get("props", {}).get("url") in urls]:
            return by_address[0]
        entries = {}
        for node in nodes:
            type, said = self.catalog.get(node["type"]), describing.sentence(self.catalog, node)
            about = f"{node['type']} {type.label.en} {type.label.zh} {type.keywords}" if type else ""
            if node["type"] == "http_request":
                about = (
                    "post send submit push 发送 推送 提交"
                    if describing.is_outward(self.catalog, node)
                    else "get fetch download read 读取 获取"
                )
            extra = {
                "agent": "summary summarise AI 摘要",
                "message_send": "alert notification 通知",
                "excel_write": "export 导出",
            }
            entries[node["id"]] = (
                f"{node['id']} {node['id']} {node.get('name') or ''} {said} {about} {extra.get(node['type'], '')}"
            )
        found = nearest(
            rx(r"\bsign(?:ing)?[- ]?in\b|\blog(?:ging)?[- ]in\b|登录").sub("login sign", self.work.legend.words(words)),
            entries,
            1,
        )
        return patching.find(self.document, found[0])[0] if found else None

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
        for node in [meant] if (meant := self.meant(text, nodes)) else nodes:
            node["retry"] = node.get("retry", {}) | {"count": count}
        return True

    def _on_failure(self, text: str) -> bool:
        clauses = [clause.text for clause in split(text)]
        cause = next((clause for clause in clauses if has(rf"{FAILS}|\bfailure", clause)), None)
        if cause is None or not has(r"alert|notif|tell|warn|message|mail|know|<U>|通知|提醒|告警|告诉", text):
            return False
        work, rest = self.work, " ".join(clause for clause in clauses if clause is not cause) or cause
        node = (
            self.meant(rx(FAILS).sub("", cause), self._outside())
            if not has(r"\b(?:anything|any step|workflow|run)\b|任何|流程", cause)
            else None
        )
        is_scheduled = any(each["type"].startswith("trigger_") for each in self.document["nodes"])
        if node is None and is_scheduled and not has("<U>", rest):
            channel = actions.channel_for(work, rest)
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
            alert = Step(
                work.ids.new("alert"), "message_send", {"channel": actions.channel_for(work, rest), "text": words}
            )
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
        if not senders or has("<U>", text) or not (has(EACH, text) and has(actions.SENDS, text)):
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

    async def _add(self, text: str) -> None:
        work, document = self.work, self.document
        steps = [node for node in document["nodes"] if node["type"] != "output"]
        outward = [node for node in nodes_of(document) if describing.is_outward(self.catalog, node)]
        place = rx(r"^(before|after) ([^,]+),|\b(before|after) (.+)$|^在?(.+?)之?([前后]),?").search(text)
        side, words = (place[1] or place[3] or place[6], place[2] or place[4] or place[5]) if place else ("", "")
        target = self.meant(words) if place else None
        if place and target:
            text = text.replace(place[0], " ")
        is_gate = has(r"^only\b.*\b(?:if|when)\b|^只[有在]", text) and bool(outward)
        if is_gate:
            text = "if " + rx(r"^.*?\b(?:if|when)\b|^只[有在]|[时才].*$").sub("", text)
        elif has(r"approv|sign.?off|confirm|审批|批准|审核", text) and not has("<U>", text):
            text, is_gate = (
                rx(r"^(?:add|insert|put in|加上?|增加|添加)(?: an?)? ?").sub("", text),
                bool(outward) and not target,
            )
        if is_gate:
            side, target = "before", outward[0]
        is_before = has("before|前", side) and target is not None
        anchor = target or next(reversed(steps), None)
        self._stand_at(anchor, is_before)
        given, reader = work.data, Reader(work)
        new = await reader.read_marked(text)
        if not new:
            work.sketch.unread = work.sketch.unread or [work.legend.words(text)]
            return
        if anchor is None:
            patching.insert_first(document, new, work.ids)
        elif is_before:
            patching.insert_before(document, anchor["id"], new, work.ids)
            self._bypass(new[-1], anchor)
            if given and work.data and work.data != given and anchor.get("props", {}).get("json") == given.as_json:
                anchor["props"]["json"] = work.data.as_json
        else:
            last = self._place_in_chain(new, text) if given and given.kind == "table" else None
            for step in (rest := [step for step in new if step.type not in _STAGES] if last else new):
                if last and "table" in step.props:
                    step.props["table"] = ref(last)
            if rest:
                ending = next((n for n in document["nodes"] if n["type"] == "output"), None)
                if ending and not target:
                    patching.insert_before(document, ending["id"], rest, work.ids)
                else:
                    patching.insert_after(document, anchor["id"], rest, work.ids)
        self._declare_inputs()

    def _bypass(self, step: Step, guarded: Raw) -> None:
        """A new condition in front of a node lets it run only on yes."""
        if step.type == "condition" and not any(step.branches.values()):
            graph = patching.find(self.document, step.id)[1]
            for edge in graph["edges"]:
                if (edge["from"], edge.get("label")) == (step.id, "no"):
                    edge["to"] = next(
                        (
                            node["id"]
                            for node in graph["nodes"]
                            if node["type"] == "output" and guarded["id"] not in str(node)
                        ),
                        "",
                    )
            graph["edges"] = [edge for edge in graph["edges"] if edge["to"]]

    def _stand_at(self, anchor: Raw | None, is_before: bool) -> None:
        """Make "it" mean the latest value at that point."""
        work = self.work
        if anchor is None:
            return
        graph = patching.find(self.document, anchor["id"])[1]
        work.data = None if graph is self.document else Data("item", "record")
        for node in graph["nodes"][: graph["nodes"].index(anchor) + (not is_before)]:
            id, type = node["id"], self.catalog.get(node["type"])
            if type and type.output.kind == "table":
                work.data = Data(id, "table", node=id)
            elif type and type.output.kind == "file":
                work.files = [id]
            elif node["type"] == "http_request" and not describing.is_outward(self.catalog, node):
                work.data = Data(f"{id}.body", "reply", node=id)
            elif node["type"] == "extract":
                work.data = Data(id, "record", tuple(field["name"] for field in node["props"].get("fields", [])), id)
            elif node["type"] == "agent":
                work.data = Data(id, "text", node=id)

    def _place_in_chain(self, new: list[Step], text: str) -> str:
        """Each table step goes where it belongs, a filter before the grouping. Gives the chain's last node."""
        for step in (step for step in new if step.type in _STAGES):
            chain = [
                n
                for n in self.document["nodes"]
                if n["type"] in self.catalog and self.catalog[n["type"]].output.kind == "table"
            ]
            same = next(
                (node for node in chain if node["type"] == step.type and step.type in ("table_sort", "table_group")),
                None,
            )
            if (
                same
                and step.type == "table_group"
                and step.props.get("by") in (None, same["props"].get("by"))
                and has(r"\b(?:add|too|as well)\b|加|也", text)
            ):
                figure = {name: step.props[name] for name in ("function", "column", "name") if name in step.props}
                same["props"]["also"] = [*same["props"].get("also", []), figure]
                continue
            if same:
                changed = {name: value for name, value in step.props.items() if name != "table"}
                if same["props"].get("by") != changed.get("by", ()) or step.type == "table_sort":
                    patching.update(same, changed)
                continue
            stage, topic = _STAGES[step.type], self.work.topic
            is_figure = (
                topic
                and step.props.get("column") == topic.name
                and step.props.get("value") != 0
                and not has(ROW_WORDS, text)
            )
            stage = _AFTER_GROUPING if step.type == "table_filter" and is_figure else stage
            later = next((at for at, node in enumerate(chain) if _STAGES.get(node["type"], 0) > stage), len(chain))
            source = chain[max(later - 1, 0)]["id"]
            step.props |= {"tables": {"t": ref(source)}} if step.type == "table_query" else {"table": ref(source)}
            patching.insert_after(self.document, source, [step], self.work.ids)
            patching.redirect(self.document, source, step.id, patching.downstream(self.document, step.id))
        return str(
            [
                n["id"]
                for n in self.document["nodes"]
                if n["type"] in self.catalog and self.catalog[n["type"]].output.kind == "table"
            ][-1]
        )

    def _declare_inputs(self) -> None:
        if not self.work.fields:
            return
        start = next((node for node in self.document["nodes"] if node["type"] == "input"), None)
        if start is None:
            patching.insert_first(
                self.document, [Step(self.work.ids.new("start"), "input", {"fields": self.work.fields})], self.work.ids
            )
            return
        fields = start.setdefault("props", {}).setdefault("fields", [])
        fields += [field for field in self.work.fields if all(field["name"] != own.get("name") for own in fields)]
