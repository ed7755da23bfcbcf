"""Edits that add steps, and where in the workflow those belong."""

from sayso.assistant import describing, patching
from sayso.assistant.outline import Raw, Step, nodes_of, ref
from sayso.assistant.reading.clauses import ELSE
from sayso.assistant.reading.columns import ROW_WORDS
from sayso.assistant.reading.words import has, rx
from sayso.assistant.staged.pointing import meant
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.staged.structure import Reader

# The order in which table steps apply, wherever a person mentions them.
STAGES = {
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


def _widen(node: Raw, step: Step, text: str) -> bool:
    """A second value for a filtered column is one more to keep, or the only one, since no row could have both."""
    old, new = node.get("props", {}), step.props
    kept = [each["value"] if each.get("operator") == "one_of" else [each.get("value")] for each in (old, new)]
    is_rival = (
        node["type"] == step.type == "table_filter"
        and old.get("column") == new["column"]
        and {old.get("operator", "equals"), new["operator"]} <= {"equals", "one_of"}
        and isinstance(kept[0], list)
        and not any(value in kept[0] for value in kept[1])
    )
    if is_rival:
        earlier = [] if has(r"\b(?:only|just)\b|只", text) else kept[0]
        patching.update(node, {"operator": "one_of", "value": earlier + kept[1]})
    return is_rival


class Addition:
    def __init__(self, work: Work, document: Raw) -> None:
        self.work, self.document = work, document
        self.catalog = work.desk.space.catalog

    async def make(self, text: str) -> None:
        work, document = self.work, self.document
        steps = [node for node in document["nodes"] if node["type"] != "output"]
        outward = [node for node in nodes_of(document) if describing.is_outward(self.catalog, node)]
        if has(f"^(?:{ELSE})", text) and (fork := next((n for n in reversed(steps) if n["type"] == "condition"), None)):
            await self._otherwise(fork, rx(f"^(?:{ELSE})").sub("", text))
            return
        place = rx(r"^(before|after) ([^,]+),|\b(before|after) (.+)$|^在?(.+?)之?([前后]),?").search(text)
        side, words = (place[1] or place[3] or place[6], place[2] or place[4] or place[5]) if place else ("", "")
        target = meant(work, document, words) if place else None
        if place and target:
            text = text.replace(place[0], " ")
        is_gate = bool(outward) and (
            has(r"^only\b.*\b(?:if|when)\b|^只[有在]", text)
            or (has(r"\bonly (?:if|when)\b", text) and not has("<U>", text))
        )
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
            is_remark = has(r"^(?:i|we|people|they|it|that|this)\b(?! (?:want|need|would|should|must)\b|'d)", text)
            work.sketch.unread = work.sketch.unread or ([] if is_remark else [work.legend.words(text)])
            return
        if anchor is None:
            patching.insert_first(document, new, work.ids)
        elif is_before:
            patching.insert_before(document, anchor["id"], new, work.ids)
            self._bypass(new[-1], anchor)
            if given and work.data and work.data != given and anchor.get("props", {}).get("json") == given.as_json:
                anchor["props"]["json"] = work.data.as_json
            elif given and work.data and given.kind == work.data.kind == "table":
                patching.redirect(
                    document, given.expression, work.data.expression, patching.downstream(document, new[-1].id)
                )
        else:
            last = self._place_in_chain(new, text) if given and given.kind == "table" else None
            for step in (rest := [step for step in new if step.type not in STAGES] if last else new):
                if last and "table" in step.props:
                    step.props["table"] = ref(last)
            if rest:
                ending = next((n for n in document["nodes"] if n["type"] == "output"), None)
                if ending and not target:
                    patching.insert_before(document, ending["id"], rest, work.ids)
                else:
                    patching.insert_after(document, anchor["id"], rest, work.ids)
        self._declare_inputs()

    async def _otherwise(self, fork: Raw, text: str) -> None:
        """The new steps go on the branch that led to nothing but the end."""
        work, edges = self.work, self.document["edges"]
        ends = [node["id"] for node in self.document["nodes"] if node["type"] == "output"]
        busy = {edge.get("label") for edge in edges if edge["from"] == fork["id"] and edge["to"] not in ends}
        self._stand_at(fork, is_before=True)
        if len(busy) != 1 or not (new := await Reader(work).read_marked(text)):
            work.sketch.unread.append(work.legend.words(text))
            return
        patching.insert_after(self.document, fork["id"], new, work.ids, "yes" if "no" in busy else "no")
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
        for step in (step for step in new if step.type in STAGES):
            chain = self._tables()
            if any(_widen(node, step, text) for node in chain):
                continue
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
            stage, topic = STAGES[step.type], self.work.topic
            stage = STAGES["table_sort"] if has(r"^SELECT \* FROM t LIMIT", step.props.get("sql", "")) else stage
            is_figure = (
                topic
                and step.props.get("column") == topic.name
                and step.props.get("value") != 0
                and not has(ROW_WORDS, text)
            )
            stage = _AFTER_GROUPING if step.type == "table_filter" and is_figure else stage
            later = next((at for at, node in enumerate(chain) if STAGES.get(node["type"], 0) > stage), len(chain))
            source = chain[max(later - 1, 0)]["id"]
            step.props |= {"tables": {"t": ref(source)}} if step.type == "table_query" else {"table": ref(source)}
            patching.insert_after(self.document, source, [step], self.work.ids)
            patching.redirect(self.document, source, step.id, patching.downstream(self.document, step.id))
        return str(self._tables()[-1]["id"])

    def _tables(self) -> list[Raw]:
        types = self.catalog
        return [n for n in self.document["nodes"] if n["type"] in types and types[n["type"]].output.kind == "table"]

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
