"""The steps of one clause. A clause may ask for several, which always happen in the order of `act`."""

import re
from urllib.parse import urlsplit

from sayso.assistant.outline import Raw, gap, ref
from sayso.assistant.reading.words import first_of, has, identifier, number, rx
from sayso.assistant.staged.conditions import member
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.visiting import fields_at
from sayso.text import Text

SENDS = (
    r"\b(?:post\w*|send\w*|sent|push\w*|submit\w*|upload\w*|forward\w*|notify|trigger\w*|put|patch|delete"
    r"|register|deliver|feed"
    r"|hand|pass|publish\w*|create|raise|place|report(?= (?:it|them|that|to))|write|alert|goes|go to|route)\b"
    r"|发送|发[给到往至]|推送|提交|上传|上报|转发|写入|同步|通知|传[给到]"
)
_FETCHES = (
    r"\b(?:get|fetch\w*|download\w*|read\w*|check\w*|pull\w*|retriev\w+|poll|load|look|grab|query|collect|see"
    r"|monitor|watch|take|open|visit|summari[sz]e)\b|读取|获取|拉取|抓取|下载|查询|检查|查看|访问|请求|取"
)
_ASKS_A_PERSON = (
    r"\bapprov(?:e|es|al|als|ing)\b|\b(?:be|been|get\b.*|have\b.*|is|once|has) (?:approved|signed off|reviewed"
    r"|okayed)|\bsigns?[- ](?:\w+ )?off\b"
    r"|\bgo-ahead|\bgreen light|\bauthori[sz](?:e|es|ation)\b|\bpermission\b"
    r"|\b(?:ask|have|let|get|wait|need|must|require)\w*\b.*\b(?:confirm\w*|review|ok|okay|agree|consent)\b"
    r"|\b(?:confirms|agrees|okays|reviews|says yes|I confirm)\b"
    r"|^(?:ask|check with) (?:me|my \w+|the \w+)(?: first)?$|审批|批准|审核|签字"
    r"|(?:请|让|找|等|经|由|人工).*(?:确认|同意)"
)
_EXTRACTS = (
    r"\b(?:find|get|grab|pull|read|take)(?= the .* (?:in|from|out of) (?:it"
    r"|(?:the|an?|each|their|this) (?:\S+ )?(?:message|e-?mail|text|letter|document|note|contract))\b)"
    r"|\b(?:extract(?:s|ing)?|(?:pull|pick|get|read|parse|take)\w* out|parse|identify)\b|提取出?|抽取出?|识别出?|抽出"
)
_WRITES = (
    r"\b(?:summari[sz](?:e|es|ing)|(?:it|them|be|that) (?:summari[sz]|translat)ed|translat(?:e|es|ing)"
    r"|rewrit\w+|rephras\w+|proofread|condense|boil|explain|sum (?:it|them) up"
    r"|draft\w*|compose|(?-i:AI|LLM)|the model|an agent)\b|\bwrite (?:me |up )?(?:an?|the) (?!.*<F>)|总结|概括"
    r"|翻译|润色|起草|改写|大模型|写[一1]?[段封份篇个]"
)
_WRITING = r"\b(?:summary|summari[sz]ed|translated|gist|digest|translation|recap|overview)\b|摘要"
_TELLS = (
    r"^(?:also )?(?:notify|alert|tell|warn|message|e-?mail|mail|ping|inform|remind|text|let .* know)\b"
    r"|^(?:send|post|share|forward|drop (?:me|us|an?))\b|通知|提醒|告诉|告警|报警|发[给到送]|发.{0,4}(?:消息|邮件)"
)
_SYSTEM = r"\b(?:system|api|endpoint|webhook|server|service|site|crm|erp|url|portal)\b|系统|接口|网站|平台"
_SECONDS = {"sec|秒": 1, "min|分": 60, "hour|小时": 3600, "day|天": 86_400}


def is_action(work: Work, text: str) -> bool:
    return (
        has(rf"<U>|{_ASKS_A_PERSON}|{_WRITES}|{_TELLS}|^wait|^等待", text)
        or (has(_EXTRACTS, text) and not work.sheet.is_seen)
        or has("<W>", text)
    )


def addresses(work: Work, text: str) -> list[tuple[str, str]]:
    """Each address in the clause with its method."""
    found: list[tuple[str, str]] = []
    start = 0
    for match in rx("<U>").finditer(text):
        lead, tail, start = text[start : match.start()], text[match.end() :], match.end()
        stated = re.findall(r"\b(GET|POST|PUT|PATCH|DELETE)\b", text[: match.start()], re.ASCII)
        sending = (
            (stated[-1] if stated and stated[-1] != "GET" else None)
            or first_of({"PUT": "^put", "PATCH": "^patch", "DELETE": "^delete"}, text)
            or "POST"
        )
        if found and has(r"^\W*(?:and|和|与|以及|、)?(?: to| from)?\W*$", lead) and not has(r"^ to $", lead):
            method = found[-1][1]
        elif has(r"\b(?:from|of|in|on|by) (?:the )?$|从 ?$", lead) and not (
            has(SENDS, lead) and has(r"\b(?:in|on) (?:the )?$", lead) and not has("<U>", tail)
        ):
            method = "GET"
        elif (
            has(r"\b(?:to|into) (?:the )?(?:\w+ (?:at )?)?$|[到给至向往] ?$", lead)
            and stated[-1:] != ["GET"]
            and not has(r"^go to", lead)
        ):
            method = sending
        elif has(rf"{_FETCHES}|{_WRITES}|{_WRITING}|把|将|\bif\b", lead) and not (
            stated and stated[-1] != "GET" and not has("<U>", tail)
        ):
            method = "GET"
        elif has(SENDS, lead):
            method = "GET" if has(r"\bto <U>", tail) else sending
        else:
            # "Call it" reads at the start of a job, and acts once there is something to act on.
            method = "POST" if work.data or work.last("approval", "condition") else "GET"
            url = work.legend[match[0]]
            work.sketch.assumptions.append(Text(f"{url} is called with {method}.", f"以 {method} 方式调用 {url}。"))
        found.append((work.legend[match[0]], method))
    return found


def _request(work: Work, url: str, text: str) -> Raw:
    """`{id}` in an address is that field of the item at hand."""
    data = work.data

    def filled(match: re.Match[str]) -> str:
        return ref(member(data.expression, match[1]) if data else work.ask_for(identifier(match[1]), "text"))

    props: Raw = {"url": re.sub(r"(?<!\{)\{(\w+)\}", filled, url)}
    if secret := work.named("secret", text):
        props["headers"] = {"Authorization": "Bearer " + ref(member("secrets", secret))}
    return props


def _name(url: str, usual: str) -> str:
    last = urlsplit(url).path.strip("/").rpartition("/")[2]
    return f"{usual}_{identifier(last)}" if has(r"^[a-z][\w-]{1,24}$", last) else usual


async def fetch(work: Work, text: str, urls: list[str]) -> None:
    about = rx(r"\bthe (\w+(?: \w+)?) (?:at|from|on) <U>").search(text)
    for url in urls:
        step = work.add(_name(url, "get"), "http_request", **_request(work, url, text))
        fields = await fields_at(url) if work.desk.may_visit and url == step.props["url"] else ()
        work.tested = ""
        before, work.data = work.data, Data(f"{step.id}.body", "reply", fields, step.id, about[1] if about else "")
        previous = work.made[-2] if len(work.made) > 1 else None
        if (
            before
            and before.kind == "reply"
            and previous
            and previous.type == "http_request"
            and "method" not in previous.props
            and "{" not in url
        ):
            both = before.expression[1:-1] if before.node is None else f'"{before.node}": {before.expression}'
            work.data = Data(f'{{{both}, "{step.id}": {step.id}.body}}', "reply")


def act(work: Work, text: str, sends: list[tuple[str, str]]) -> None:
    if pause := rx(
        r"(?:\b(?:wait|pause|sleep)(?: for)? |等待?|暂停)(<NUM>|an?|one) ?个?(sec|min|hour|day|秒|分|小时|天)"
    ).search(text):
        unit = next(seconds for pattern, seconds in _SECONDS.items() if has(pattern, pause[2]))
        work.add("pause", "wait", seconds=(number(pause[1]) or 1) * unit)
    _use_named(work, text)
    is_writing = has(_WRITES, text) or (has(_WRITING, text) and not work.last("agent") and not work.sheet.is_seen)
    if has(_EXTRACTS, text) and not (work.data and work.data.kind == "table"):
        _extract(work, text)
    elif is_writing and not (
        has(r"\b(?:the|that) (?:draft|AI's)|^(?:post|send|submit)\b", text) and work.last("agent")
    ):
        _write(work, text)
    is_approval = has(_ASKS_A_PERSON, text)
    if is_approval:
        approve(work, text)
    if asked := not is_approval and rx(
        r"^ask (?:me|us|them|the \w+) (?:for|to enter|to type) (.+)|^(?:问我|让我(?:输入|填写))(.+)"
    ).search(text):
        step = work.add("answer", "ask", question=work.said(asked[1] or asked[2]))
        work.data = Data(step.id, "text", node=step.id)
    for url, method in sends:
        payload = work.data.as_json if work.data and method != "DELETE" else None
        work.add(_name(url, "send"), "http_request", method=method, **_request(work, url, text), json=payload)
    if sends or is_approval:
        return
    if has(SENDS, text) and has(rf"(?:\bto|到|给).*(?:{_SYSTEM})", text) and not work.named("channel", text):
        missing = gap(Text(f"the address for: {work.said(text)}", f"网址：{work.said(text)}"))
        work.add("send", "http_request", method="POST", url=missing, json=work.data and work.data.as_json)
    elif has(_TELLS, text) or work.named("channel", text):
        tell(work, text)


def fetch_unnamed(work: Work, text: str) -> None:
    """A system that is not in the address book leaves a gap, since its address cannot be guessed."""
    if (
        has(rf"^(?:{_FETCHES}|从)", text)
        and has(_SYSTEM, text)
        and not has("<UW>", text)
        and not has(rf"{_ASKS_A_PERSON}", text)
    ):
        step = work.add(
            "get", "http_request", url=gap(Text(f"the address for: {work.said(text)}", f"网址：{work.said(text)}"))
        )
        work.data = Data(f"{step.id}.body", "reply", node=step.id)


def _use_named(work: Work, text: str) -> None:
    if (name := work.named("workflow", text)) and has(
        r"\b(?:run|call|start|use|execute|trigger)\b|运行|调用|执行", text
    ):
        nodes = work.desk.inventory.known("workflow")[name]["nodes"]
        wanted = [f for n in nodes if n["type"] == "input" for f in n.get("props", {}).get("fields", [])]
        inputs = {}
        for field in (field for field in wanted if field.get("required", True) and field.get("default") is None):
            if field.get("type") == "file" and work.files:
                inputs[field["name"]] = ref(work.files[-1])
                continue
            work.fields += [] if any(own["name"] == field["name"] for own in work.fields) else [field]
            inputs[field["name"]] = ref(f"input.{field['name']}")
        step = work.add(identifier(name), "subflow", workflow=name, inputs=inputs)
        work.data = Data(step.id, "reply", node=step.id)
    elif name := work.named("knowledge", text):
        question = work.material().expression
        step = work.add("passages", "retrieve", knowledge=name, query=ref(question))
        work.data = Data(f'{question} ~ "\\n\\n" ~ {step.id}.text', "text", node=step.id)
        if has(r"\b(?:answer|reply)\b|回答|回复", text) and not has(_WRITES, text):
            _write(work, text)
    for kind, type in (("tool", "tool"), ("database", "sql_query"), ("mailbox", "mail_read")):
        if name := work.named(kind, text):
            if kind == "database" and has(r"\b(?:insert|write|save|store|load)\b.*\b(?:to|into)\b|写入|存入", text):
                type = "sql_insert"
            step = work.add(identifier(name), type, **{kind: name})
            work.sketch.tasks[step.id] = work.said(text)
            expression = f"{step.id}.messages" if kind == "mailbox" else step.id
            work.data = Data(expression, "table" if type == "sql_query" else "reply", node=step.id)


def _extract(work: Work, text: str) -> None:
    listed = rx(_EXTRACTS).split(text, maxsplit=1)[1]
    listed = rx(r"\b(?:from|out of|in) (?:it|them|the|an?|each|this|<U>).*|\bwith (?:the )?AI\b|^(?:其中|里面)的?").sub(
        "", listed
    )
    nouns = [
        rx(r"^(?:(?:the|an?|its|their|any|\w+'s) )+").sub("", part.strip())
        for part in rx(r",|\band\b|[、和与及]").split(listed)
    ]
    names = [work.said(noun).strip("\"'“”") for noun in nouns if noun.strip()] or [str(Text("details", "要点"))]
    numeric = r"amount|total|price|quantity|count\b|cost|sum\b|\bage\b|score|number of|金额|数量|价格|总额|单价"
    fields = [
        {"name": identifier(name.lower()), "type": "number" if has(numeric, name) else "text", "description": name}
        for name in dict.fromkeys(names)
    ]
    step = work.add("details", "extract", text=ref(work.material().expression), fields=fields)
    work.data = Data(step.id, "record", tuple(field["name"] for field in fields), step.id)


def _write(work: Work, text: str) -> None:
    task = rx(
        r"^(?:have|let|ask|get|use) (?:the |an )?(?:AI|LLM|model|agent) (?:to )?|^[让请用由] ?(?:AI|大?模型) ?"
    ).sub("", text)
    has_material = (
        work.data
        or work.desk.sources
        or has(
            r"summar|translat|rewrit|rephras|proofread|reply|\b(?:it|this|text)\b|总结|概括|翻译|润色|回复|摘要", text
        )
    )
    task = rx(r"(?:之?后)?再?(?:发[给到送]|推送|提交).*").sub("", task) or task
    material = f"\n\n{ref(work.material().expression)}" if has_material else ""
    step = work.add("written", "agent", prompt=work.said(rx(r"(?: to| at| from| of)? ?<U>").sub("", task)) + material)
    work.data = Data(step.id, "text", node=step.id)


def approve(work: Work, text: str) -> None:
    said = work.said(rx(r"^(?:once|after|if|when) ").sub("", text))
    work.add("approval", "approval", title=said[:1].upper() + said[1:], details=work.data and ref(work.data.expression))


def channel_for(work: Work, text: str) -> str:
    """A configured channel, or the one that the person calls by name. Never one that nobody named."""
    known = work.desk.inventory.known("channel")
    kinds = {
        "dingtalk": "dingtalk|钉钉",
        "wecom": "wecom|企业微信|企微",
        "feishu": "feishu|lark|飞书",
        "slack": "slack",
        "email": r"e-?mail|邮件",
    }
    kind = first_of(kinds, text)
    fitting = [name for name, body in known.items() if kind in (None, body.get("type"))]
    called = rx(
        r"#([\w-]+)|(?:the )?(<Q>|[\w-]+) (?:channel|group|room|chat)\b|\bchannel (<Q>|[\w-]+)"
        r"|(?:[到给在]|通知) ?(<Q>|[\w一-鿿]{1,8}?群)"
    ).search(text)
    if name := work.named("channel", text):
        return name
    if (
        called
        and not has(r"^(?:the|a|our|my)$", words := next(filter(None, called.groups())))
        and not (kind and fitting)
    ):
        return str(work.legend[words] if has("<Q>", words) else words)
    if len(fitting) == 1:
        work.sketch.assumptions.append(
            Text(f'Messages go to the channel "{fitting[0]}".', f"消息发到渠道“{fitting[0]}”。")
        )
        return fitting[0]
    return gap(Text(f"the channel for: {work.said(text)}", f"消息渠道：{work.said(text)}"))


def tell(work: Work, text: str) -> None:
    channel = channel_for(work, text)
    quoted = [words for words in work.legend.all("Q", text) if words != channel]
    saying = rx(r"\b(?:that|saying) (.+)").search(text)
    stated = quoted[-1] if quoted else saying and saying[1]
    words = work.said(stated) if stated else ref(work.data.expression) if work.data else work.said(text)
    recipients = re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", text, re.ASCII)
    work.add(
        "message",
        "message_send",
        channel=channel,
        text=words,
        to=recipients or None,
        attachments=[ref(id) for id in work.files] or None,
    )
