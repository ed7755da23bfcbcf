"""Reads a request's clauses in turn, and nests their steps under its ifs, eaches and otherwises."""

from dataclasses import dataclass, replace

from sayso.assistant.outline import Step, gap, ref
from sayso.assistant.reading import cues
from sayso.assistant.reading.clauses import ELSE, IF, VERBS, Clause, as_commands, split
from sayso.assistant.reading.columns import ROW_WORDS
from sayso.assistant.reading.comparisons import ORDER
from sayso.assistant.reading.filters import DROPS
from sayso.assistant.reading.times import DEFAULT_HOUR, read_schedule
from sayso.assistant.reading.verbs import SENDS, WRITES
from sayso.assistant.reading.words import has, identifier, rx
from sayso.assistant.staged import actions, calls
from sayso.assistant.staged.choosing import choose_step
from sayso.assistant.staged.conditions import member, read_condition
from sayso.assistant.staged.omissions import omitted_guards
from sayso.assistant.staged.rearranging import rearrange
from sayso.assistant.staged.screens import use_page
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.staged.tables import TableJob
from sayso.text import Text


@dataclass
class Scope:
    step: Step
    outer: list[Step]
    sentence: int
    data: Data | None


class Reader:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.steps = work.sequence
        self._tables = TableJob(work)
        self._scopes: list[Scope] = []
        self._sentence = 0

    async def read(self, request: str) -> list[Step]:
        return await self.read_marked(
            self._schedule(rx(cues.ASIDES).sub(" ", self.work.mark_names(self.work.legend.read(as_commands(request)))))
        )

    async def read_marked(self, text: str) -> list[Step]:
        work = self.work
        clauses = split(self._tables.mark(text))
        for clause in clauses:
            self._sentence = clause.sentence
            await self._clause(clause)
        await self._tables.finish()
        rearrange(work, self.steps, text, clauses)
        work.sketch.unread += [each for each in omitted_guards(work, clauses) if each not in work.sketch.unread]
        return self.steps

    def _schedule(self, text: str) -> str:
        work, found = self.work, read_schedule(text)
        # Beside a table, "for each day" and "monthly totals" group its rows.
        is_grouping = (
            found
            and work.sheet.of_kind("D")
            and ("time" not in found.stated or has(r"\b(?:in|for|within) (?:each|every) hour", text))
            and not has(r"^every|^每[天周月],|(?<!week)(?<! )days?\b|周[一二三四五六日]|\bon the", text)
        )
        if not found or is_grouping:
            return text
        work.add("schedule", "trigger_schedule", **found.props)
        if "time" not in found.stated:
            work.sketch.assumptions.append(
                Text(
                    f"No time of day was given; the default is {DEFAULT_HOUR}:00, or 18:00 for evenings.",
                    f"没有说明具体时间，默认 {DEFAULT_HOUR}:00，晚上则为 18:00。",
                )
            )
        if not found.is_exact:
            work.sketch.questions.append(
                Text(
                    "A schedule cannot skip days or weeks. Which fixed days should it run on?",
                    "定时无法按隔天或隔周运行。应在哪些固定的日子运行？",
                )
            )
        return found.rest

    def _open(self, step: Step, inner: list[Step]) -> None:
        self._scopes.append(Scope(step, self.work.sequence, self._sentence, self.work.data))
        self.work.sequence = inner

    def _close(self) -> None:
        scope = self._scopes.pop()
        self.work.sequence, self.work.data = scope.outer, scope.data
        if scope.step.type == "foreach" and scope.data is None:
            self.work.data = Data(scope.step.id, "reply")
        if str(scope.step.props.get("expression")).endswith(" is none"):
            # What follows needs the result of the step that may have failed.
            self.work.sequence = scope.step.branches.setdefault("no", [])

    async def _leave(self, text: str) -> None:
        """An if or an each reaches to the end of its sentence, unless the next one plainly goes on with it."""
        is_last = has(cues.AFTERWARDS, text)
        while self._scopes and (is_last or self._scopes[-1].sentence != self._sentence):
            scope = self._scopes[-1]
            in_loop = scope.step.type == "foreach" and has(rf"^(?:{IF}|{ELSE})|\b(?:it|its)\b", text)
            after_approval = has(f"{cues.APPROVED}|{cues.REJECTED}", text) and any(
                s.type == "approval" for s in self.work.sequence
            )
            if not is_last and (in_loop or after_approval or not self.work.sequence or has(f"^(?:{ELSE})", text)):
                scope.sentence = self._sentence
                return
            await self._tables.finish()
            self._close()

    async def _clause(self, clause: Clause) -> None:
        work = self.work
        await self._leave(clause.text)
        text = rx(cues.AFTERWARDS).sub("", clause.text)
        if self._sets_options(text):
            return
        text = await self._branch(text)
        if not (text := rx(r"^(?:[ ,]|then\b|就|则|再|才)+").sub("", text)) or has(
            r"^(?:do nothing(?: at all)?|stop|finish|end|move on(?: to the next\b.*)?|skip it"
            r"|nothing(?: [a-z]+)*|ignore it|leave it(?: be"
            r"| alone)?|do (?:this|it"
            r"|that)|run (?:this|it)"
            r"|repeat(?: this)?)\W*$|^(?:什么都不做|不(?:发送?|用管|处理|提交)|结束|1?一?次$)",
            text,
        ):
            return
        if has(cues.SENDS_THAT, text) and any("method" in step.props for step in work.made[-1:]):
            return
        plain = self._without_columns(text)
        if given := not work.made and rx(cues.BRINGS_FIGURE).search(plain):
            work.tested = work.ask_for(identifier(given[1]), "number")
            return
        if work.data and work.data.kind == "reply" and (field := rx(cues.NAMES_A_FIELD).search(plain)):
            work.data = replace(work.data, called=field[1] or field[2])
            return
        count = len(work.made)
        if await use_page(work, plain) or await self._route(plain):
            return
        found = calls.addresses(work, plain)
        sends = [(url, method) for url, method in found if method != "GET"]
        if reads := [url for url, method in found if method == "GET"]:
            await self._tables.finish()
            if "{" in reads[0] and has(cues.EACH, text) and self._has_items():
                self._each()
            await calls.fetch(work, plain, reads)
        calls.fetch_unnamed(work, plain)
        is_shared = actions.is_action(work, plain) and not (
            work.sheet.is_seen
            and has(r"^(?:tell|send) me\b|告诉我|发给我|^summari[sz]e .*<C>|^write\b", text)
            and not (sends or has(r"<W>|channel|mail|群|邮件", plain))
        )
        is_loop = has(cues.OPENS_EACH, text) and not has(r"^for (?:each|every) <KD>|每个?<KD>", text)
        in_loop = self._is_in_loop()
        is_table = not in_loop and await self._tables.read(
            clause, rx(cues.OPENS_EACH).sub("", text) if is_loop else text, is_shared=is_shared or is_loop
        )
        if is_table and not (is_shared or is_loop):
            return
        if is_shared or is_loop:
            await self._tables.finish()
        is_each = has(cues.EACH, rx(r"(?:each|every|每个) ?<KD>(?:'s|的)").sub("", text)) and (
            is_shared or has(f"^(?:{cues.EACH})$", text)
        )
        if not in_loop and (is_loop or (is_each and self._has_items())):
            if work.data and work.data.kind == "reply" and (inside := rx(cues.LIST_INSIDE).search(plain)):
                work.data = replace(work.data, inside=inside[1] or inside[2])
            self._each()
        if not is_table:
            self._only_some(plain)
        actions.act(work, plain, sends)
        if len(work.made) == count and not is_table and not is_loop:
            await choose_step(work, self._tables, plain)
        elif not is_table and has(rf"(?!=)(?:{ORDER}) ?[£$€¥]?<NUM>", plain) and not self._has_heard(count):
            # Sending whatever the figure is would be valid and wrong.
            work.sketch.unread.append(work.said(plain))

    def _without_columns(self, text: str) -> str:
        """In "status Approved" the word stays a value, and asks nobody for anything."""
        legend = self.work.legend
        sends = has(rf"https?:|{SENDS}|\bask", self.work.desk.words)
        values = rx(rf"(?<=<K> )<V>|(?<=<K> is )<V>|<V>(?= (?:{ROW_WORDS}))" if sends else "<V>")
        return legend.without_columns(values.sub(lambda m: legend.mark("Q", m[0], legend.words(m[0])), text))

    def _has_heard(self, count: int) -> bool:
        """Whether one of the newest steps can have taken in a comparison."""
        deaf = ("http_request", "foreach", "approval", "excel_read")
        return any(step.type not in deaf for step in self.work.made[count:])

    def _is_in_loop(self) -> bool:
        return any(scope.step.type == "foreach" for scope in self._scopes)

    def _has_items(self) -> bool:
        data = self.work.data
        return data.kind in ("table", "reply") if data else self.work.sheet.is_seen

    def _each(self) -> None:
        work = self.work
        items = self._tables.source()
        listed = items.expression
        if items.inside:
            listed = f"{member(listed, items.inside)} | default({listed})"
        step = work.add("each", "foreach", items=ref(listed))
        self._open(step, step.body)
        work.data = Data("item", "record", items.fields)

    def _only_some(self, text: str) -> None:
        """ "Post the ones whose total is over 50" holds a condition without an if."""
        work, which = self.work, rx(cues.SOME).search(text)
        words = which and (which["test"] or which["before"])
        if not (which and words and work.data and has(rf"{ORDER}|\b(?:is|are|true|false|<Q>)\b|[为是]|<Q>", words)):
            return
        if has(WRITES, text[: which.start()]):
            return
        # "Where the level is high, …" has no things to choose among.
        if work.data.kind == "reply" and not has("^where", text):
            self._each()
        if work.data.kind in ("record", "reply"):
            is_dropped = has(rf"{DROPS}|跳过", text[: which.start()] or text[which.end() :])
            self._if(work.add("test", "condition", **read_condition(work, words)), "no" if is_dropped else "yes")

    def _if(self, step: Step, label: str) -> None:
        self._open(step, step.branches.setdefault(label, []))

    def _sets_options(self, text: str) -> bool:
        request, batch = self.work.last("http_request"), self.work.last("foreach")
        if request and has(r"^(?:retry\w*|try again)\b|重试", text):
            times = rx(r"\d+").search(text)
            request.options["retry"] = {"count": min(int(times[0]), 5) if times else 2 if has("twice", text) else 3}
            if self._scopes and not self.work.sequence and request.options.pop("on_error", None):
                failed = self._scopes.pop()
                self.work.sequence, self.work.data = failed.outer, failed.data
                failed.outer.remove(failed.step)
            return True
        if batch and has(
            r"\b(?:carry on|continue|keep going|go on|skip)\b.*\b(?:fail|error)|(?:失败|出错).*(?:继续|跳过)", text
        ):
            batch.props["on_item_error"] = "continue"
            return True
        return False

    async def _branch(self, text: str) -> str:
        """Open the branch that the clause begins, and give the rest of its words."""
        work = self.work
        if lead := rx(cues.REJECTED).search(text):
            if approval := work.last("approval"):
                self._if(approval, "rejected")
                return text[lead.end() :]
        elif lead := rx(cues.APPROVED).search(text):
            if self._scopes and self._scopes[-1].step.type == "approval":
                self._close()
            if not work.last("approval"):
                await self._tables.finish()
                actions.approve(work, lead[0])
            return text[lead.end() :]
        if (lead := rx(f"^(?:{ELSE})").search(text)) and (fork := self._last_fork()):
            await self._tables.finish()
            while any(scope.step is fork for scope in self._scopes):
                self._close()
            taken = {"condition": "yes" if "no" in fork.branches else "no", "router": "default", "approval": "rejected"}
            self._if(fork, taken[fork.type])
            text = text[lead.end() :].strip(" ,")
        if (router := work.last("router")) and (label := self._label(router, text)):
            while any(scope.step is router for scope in self._scopes):
                self._close()
            self._if(router, label)
            return self._cut(text)[1] if has(rf"^(?:{IF}|for\b)", text) else text
        lead = rx(f"^(?:{IF})").search(text)
        if lead and work.sheet.is_seen and not has(cues.REACHES_OUT, work.desk.words):
            # With nothing to do or not do, "if" can only choose rows.
            return text if has("unless", lead[0]) else text[lead.end() :]
        test, rest = self._cut(text[lead.end() if lead else 0 :].strip())
        if (
            lead
            and work.sheet.is_seen
            and not (rest or self._is_in_loop())
            and has(r"^an? (?:row|line|record|entry)\b", test)
        ):
            return text if has("unless", lead[0]) else f"for each row {test}"
        # Chinese often states a condition with no word for "if".
        is_bare = (
            work.data
            and work.data.kind != "table"
            and (has(rf"(?:{ORDER}) ?<NUM>", test) or text[len(test) :].startswith("的话"))
            and not has(rf"^{VERBS}|^for\b|\bonly\b|<U>|[把将的筛留对]", rx(r"的话|其中的?|返回的").sub("", test))
        )
        is_bare = is_bare or (has(rf"^<U>.*(?:{ORDER}) ?<NUM>$", test) and not has(SENDS, test))
        if not (lead or is_bare):
            return text
        await self._condition(lead[0] if lead else "if", test)
        return rest

    def _last_fork(self) -> Step | None:
        forks = (
            scope.step
            for scope in reversed(self._scopes)
            if scope.step.type == "router" or (scope.step.type == "condition" and len(scope.step.branches) < 2)
        )
        return next(forks, None) or self.work.last("condition", "router", "approval")

    @staticmethod
    def _cut(text: str) -> tuple[str, str]:
        """A condition and what follows it, where no comma parts them."""
        action = rx(
            r" (?:you|we) (?=post|send)|(?:(?<=\d)|(?<=true)|(?<=false)) (?=(?:get|wait|have|do|make|just|then)\b)"
            r"|(?<!\bthe)(?<!\bits)(?<!\ba) (?=(?:post|send|notify|alert|call|ask|tell|e-?mail|trigger|push"
            r"|forward|submit)\b(?! is| are)|goes to|should <U>|<U> (?:gets|receives))|的话|(?<!小)时(?![间长])"
            r"|(?<=\d) (?=(?:it|this|they|that|someone|somebody|we|i) "
            r"(?:needs?|must|should|ha(?:s|ve) to|goes|go|gets?)\b)"
        ).search(text)
        return (text[: action.start()], text[action.end() :]) if action else (text, "")

    def _label(self, router: Step, text: str) -> str | None:
        said = self.work.legend.words(rx("<U>").sub("", text)).lower()
        return next(
            (label for label in router.branches if label != "default" and label.lower().rstrip("s")[:8] in said), None
        )

    async def _condition(self, lead: str, words: str) -> None:
        work = self.work
        plain = work.legend.without_columns(words)
        if has(r"\bfiles?\b.*\b(?:arriv|appear|land|added|dropped|saved|shows? up)|新文件", plain) and not work.made:
            folder = next(iter(work.legend.all("F", plain)), None) or gap(Text("the folder to watch", "要监控的文件夹"))
            work.add("arrival", "trigger_file", folder=folder)
            return
        if work.data is None and has("when|当", lead) and not has(rf"{ORDER}|<U>", plain):
            # "When a customer writes" says what each run is given. Any other event is one that no step watches for.
            if not has(
                r"\b(?:writes?|sends?|submits?|arrives?|comes?|receives?|gets?|paste|enter|type|given?|provide|upload|run|start|ask)\b|收到",
                plain,
            ):
                work.sketch.unread.append(work.said(f"{lead} {plain}"))
            return
        await self._tables.finish()
        if urls := work.legend.all("U", plain):
            known = [step.props.get("url") for step in work.made]
            await calls.fetch(work, plain, [url for url in urls if url not in known])
        scope = self._scopes[-1] if self._scopes else None
        if scope and scope.step.type == "condition" and work.sequence and work.data == scope.data:
            self._close()
        acted = next(
            (
                step
                for step in reversed(work.made)
                if step.type not in ("condition", "approval", "router", "trigger_schedule")
            ),
            None,
        )
        if acted and has(cues.FAILS, plain) and not has(rf"{ORDER}|(?:is|为|是) ?(?:failed|失败)", plain):
            acted.options["on_error"] = "continue"
            step = work.add("failed", "condition", expression=f"{acted.id} is none")
            self._if(step, "yes")
            work.data = None
            return
        if work.data is None and work.sheet.is_seen:
            self._tables.source()
        self._if(work.add("test", "condition", **read_condition(work, plain)), "no" if has("unless", lead) else "yes")

    async def _route(self, text: str) -> bool:
        if not (found := rx(cues.SORTS_INTO).search(text)):
            return False
        parts = rx(r",|\bor\b|\band\b|还是|或者?|、|和").split(found[1] or found[2])
        labels = [
            self.work.said(rx(r"^(?:an?|the|either) ").sub("", part.strip())).strip("\"'“”")
            for part in parts
            if part.strip()
        ]
        await self._tables.finish()
        prompt = f"{self.work.said(text)}\n\n{ref(self.work.material().expression)}"
        self.work.add("kind", "router", prompt=prompt).branches = {label: [] for label in labels}
        return True
