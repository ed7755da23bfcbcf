"""Gmail, Outlook and SMTP."""

import base64
import datetime as dt
import email.policy
import email.utils
import html
import re
import time
from email.message import EmailMessage
from typing import Any, cast
from zoneinfo import ZoneInfo

from sayso.nodes.n8n.operation import App, Call, Item, Json, listed, part, refusal, renamed, same, under

GMAIL = App(
    "gmail", {"message": "send", "draft": "create"}, "google use=mail client_id=ID client_secret=-", versions=(2, 2.9)
)
WATCH = App("gmailTrigger", {"": "poll"}, GMAIL.setup)
_LOGIN = "https://login.microsoftonline.com/TENANT/oauth2/v2.0"
OUTLOOK = App(
    "microsoftOutlook",
    {"message": "send"},
    f"oauth_device url=https://graph.microsoft.com/v1.0 device_url={_LOGIN}/devicecode token_url={_LOGIN}/token "
    'client_id=ID "scope=offline_access Mail.ReadWrite Mail.Send"',
    versions=(2, 2.9),
)
SMTP = App("emailSend", {"email": "send"}, needs="channel", versions=(2, 2.9))
_ME = "/gmail/v1/users/me"
_COPIES = {"ccList": "Cc", "bccList": "Bcc", "replyTo": "Reply-To"}
_FILTERS = under("filters", "q sender readStatus labelIds includeSpamTrash")
_READING = "simple" + under("options", "downloadAttachments dataPropertyAttachmentsPrefixName")


def _line(text: Any) -> str:
    """The email package would decode =?…?=, which may hold a line break and a new header."""
    return " ".join(str(text).splitlines()).replace("=?", "= ?")


@GMAIL.writes(
    "message.send draft.create",
    "sendTo subject message emailType"
    + under("options", [*_COPIES, "appendAttribution", "senderName", "attachmentsUi", "sendTo"]),
)
async def send_gmail(call: Call, p: Json) -> Any:
    options, mail, is_draft = p.get("options", {}), EmailMessage(email.policy.SMTP), p.get("resource") == "draft"
    people = renamed(options | p, {"sendTo": "To"} | _COPIES)
    if not (is_draft or people.get("To")) or any("@" not in each for its in people.values() for each in listed(its)):
        raise refusal("A recipient is missing, or is not an email address.", "收件人为空，或不是邮箱地址。")
    if name := options.get("senderName"):
        people["From"] = email.utils.formataddr((name, (await call.ask("GET", f"{_ME}/profile"))["emailAddress"]))
    for header, value in (people | {"Subject": p.get("subject", "")}).items():
        mail[header] = _line(value)
    is_html = p.get("emailType", "text" if is_draft else "html") == "html"
    mail.set_content(str(p.get("message", "")).strip(), subtype="html" if is_html else "plain")
    for each in options.get("attachmentsUi", {}).get("attachmentsBinary", ()):
        for name, content, media_type in map(call.file, listed(each.get("property", "data"))):
            maintype, _, subtype = media_type.partition("/")
            mail.add_attachment(content, maintype=maintype, subtype=subtype, filename=_line(name))
    raw = {"raw": base64.urlsafe_b64encode(mail.as_bytes()).decode()}
    if is_draft:
        return await call.ask("POST", f"{_ME}/drafts", json={"message": raw})
    return await call.ask("POST", f"{_ME}/messages/send", json=raw)


@GMAIL.writes("message.addLabels message.removeLabels message.markAsRead message.markAsUnread", "messageId labelIds")
async def label(call: Call, p: Json) -> Any:
    way = "addLabelIds" if p["operation"] in ("addLabels", "markAsUnread") else "removeLabelIds"
    labels = ["UNREAD"] if p["operation"].startswith("mark") else p["labelIds"]
    return await call.ask("POST", f"{_ME}/messages/{part(p['messageId'])}/modify", json={way: labels})


def _linked(address: str, name: str) -> str:
    link = f'<a href="mailto:{html.escape(address)}" class="mp_address_email">{html.escape(address)}</a>'
    inner = f'<span class="mp_address_name">{html.escape(name)}</span> &lt;{link}&gt;' if name else link
    return f'<span class="mp_address_group">{inner}</span>'


def _people(header: Any) -> Json:
    people = [{"address": each.addr_spec, "name": each.display_name} for each in header.addresses]
    text = ", ".join(f'"{it["name"]}" <{it["address"]}>' if it["name"] else it["address"] for it in people)
    return {"value": people, "html": ", ".join(_linked(**it) for it in people), "text": text}


def _parsed(call: Call, found: Json, options: Json) -> Item:
    mail = email.message_from_bytes(base64.urlsafe_b64decode(found["raw"] + "=="), policy=email.policy.default)
    json = {name: found.get(name) for name in ("id", "threadId", "labelIds", "sizeEstimate")}
    json["headers"] = {name.lower(): f"{name}: {value}" for name, value in mail.raw_items()}
    bodies = {
        kind: body.get_content().replace("\r\n", "\n") for kind in ("plain", "html") if (body := mail.get_body((kind,)))
    }
    json["html"] = bodies.get("html", False)
    if bodies:
        from sayso.nodes.n8n.markup import page_as_text

        json["text"] = bodies.get("plain") or page_as_text(bodies.get("html", ""))
    if "plain" in bodies:
        paragraphs = html.escape(bodies["plain"].strip(), quote=False).replace("\n\n", "</p><p>")
        json["textAsHtml"] = "<p>" + paragraphs.replace("\n", "<br/>") + "</p>"
    texts = {"subject": "Subject", "messageId": "Message-ID", "inReplyTo": "In-Reply-To"}
    json |= {name: str(mail[header]) for name, header in texts.items() if mail[header]}
    people = {"to": "To", "from": "From", "cc": "Cc", "replyTo": "Reply-To"}
    json |= {name: _people(mail[header]) for name, header in people.items() if mail[header]}
    if mail["Date"] and (sent := mail["Date"].datetime):
        json["date"] = f"{sent.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%S}.000Z"
    attached = [each for each in mail.walk() if each.get_filename() and options.get("downloadAttachments")]
    prefix = options.get("dataPropertyAttachmentsPrefixName") or "attachment_"
    files = {
        f"{prefix}{at}": call.keep(
            str(each.get_filename()), cast(bytes, each.get_payload(decode=True) or b""), each.get_content_type()
        )
        for at, each in enumerate(attached)
    }
    return Item(json, files or None)


async def _fetched(call: Call, p: Json, ids: list[str]) -> list[Json]:
    is_simple = p.get("simple", True)
    how = (
        {"format": "metadata", "metadataHeaders": ["From", "To", "Cc", "Bcc", "Subject"]}
        if is_simple
        else {"format": "raw"}
    )
    return [await call.ask("GET", f"{_ME}/messages/{part(id)}", params=how) for id in ids]


async def _as_items(call: Call, p: Json, found: list[Json]) -> list[Item]:
    if not (p.get("simple", True) and found):
        return [_parsed(call, each, p.get("options", {})) for each in found]
    labels = [{"id": it["id"], "name": it["name"]} for it in (await call.ask("GET", f"{_ME}/labels"))["labels"]]
    for each in found:
        own = each.pop("labelIds", ())
        each |= {"labels": [it for it in labels if it["id"] in own]}
        each |= {header["name"]: header["value"] for header in each["payload"].pop("headers", ())}
    return [*map(Item, found)]


def _query(filters: Json, *more: str) -> Json:
    state = filters.get("readStatus", "both")
    terms = [filters.get("q"), filters.get("sender") and f"from:{filters['sender']}", state != "both" and f"is:{state}"]
    return renamed(filters, same("labelIds includeSpamTrash")) | {"q": " ".join(filter(None, [*terms, *more]))}


@GMAIL.reads("message.get", f"messageId {_READING}")
async def get_gmail(call: Call, p: Json) -> Item:
    return (await _as_items(call, p, await _fetched(call, p, [p["messageId"]])))[0]


@GMAIL.reads("message.getAll", f"returnAll limit filters.receivedAfter filters.receivedBefore {_READING} {_FILTERS}")
async def all_gmail(call: Call, p: Json) -> list[Item]:
    filters = p.get("filters", {})
    days = {
        way: dt.datetime.fromisoformat(its)
        for way, its in renamed(filters, {"receivedAfter": "after", "receivedBefore": "before"}).items()
    }
    spans = (
        f"{way}:{int(day.replace(tzinfo=day.tzinfo or ZoneInfo(call.zone)).timestamp())}" for way, day in days.items()
    )
    query = _query(filters, *spans)
    if p.get("returnAll"):
        found = await call.pages(
            f"{_ME}/messages", "messages", "nextPageToken", "pageToken", query | {"maxResults": 100}
        )
    else:
        found = (await call.ask("GET", f"{_ME}/messages", params=query | {"maxResults": p.get("limit", 50)})).get(
            "messages", []
        )
    return await _as_items(call, p, await _fetched(call, p, [each["id"] for each in found]))


@WATCH.reads(".poll", f"pollTimes filters.includeDrafts {_READING} {_FILTERS}")
async def poll(call: Call, p: Json) -> Json:
    """`since` is a second, and the ids of the mail from that second, which the next search finds again."""
    if not call.json["since"]:
        return {"found": [], "since": str(int(time.time()))}
    second, *seen = str(call.json["since"]).split()
    filters = p.get("filters", {})
    query = _query(
        filters, f"after:{int(second) - 1}", "" if filters.get("includeDrafts", call.version < 1.2) else "-in:draft"
    )
    listing = await call.pages(f"{_ME}/messages", "messages", "nextPageToken", "pageToken", query)
    fetched = await _fetched(call, p, [each["id"] for each in listing if each["id"] not in seen])
    found = [(arrived, mail) for mail in fetched if (arrived := int(mail["internalDate"]) // 1000) >= int(second)]
    latest = max([int(second), *(arrived for arrived, _ in found)])
    ids = [*(seen if latest == int(second) else ()), *(mail["id"] for arrived, mail in found if arrived == latest)]
    wanted = [mail for _, mail in found if call.version < 1.3 or not _is_outgoing(mail.get("labelIds", []))]
    return {"found": [*map(vars, await _as_items(call, p, wanted))], "since": " ".join([str(latest), *ids])}


def _is_outgoing(labels: list[str]) -> bool:
    return "SENT" in labels and "INBOX" not in labels


_RECIPIENTS = ("toRecipients", "ccRecipients", "bccRecipients", "replyTo")
_MARKS = same("categories importance isRead isReadReceiptRequested")


@OUTLOOK.writes(
    "message.send",
    "toRecipients subject bodyContent"
    + under("additionalFields", [*_RECIPIENTS, *_MARKS, "bodyContentType", "saveToSentItems", "from", "attachments"]),
)
async def send_outlook(call: Call, p: Json) -> Json:
    given = p.get("additionalFields", {}) | p
    body = {"content": given.get("bodyContent") or " "} | renamed(given, {"bodyContentType": "contentType"})
    message = {"subject": given.get("subject", ""), "body": body} | renamed(given, _MARKS)
    message |= {n: [{"emailAddress": {"address": e}} for e in listed(given[n])] for n in _RECIPIENTS if n in given}
    message |= {"from": {"emailAddress": {"address": given["from"]}}} if given.get("from") else {}
    for each in given.get("attachments", {}).get("attachments", ()):
        name, content, _ = call.file(each["binaryPropertyName"])
        attached = {"@odata.type": "#microsoft.graph.fileAttachment", "name": name}
        message.setdefault("attachments", []).append(attached | {"contentBytes": base64.b64encode(content).decode()})
    await call.ask(
        "POST", "/me/sendMail", json={"message": message, "saveToSentItems": given.get("saveToSentItems", True)}
    )
    return {"success": True}


@OUTLOOK.writes("message.update", "messageId" + under("updateFields", _MARKS))
async def update_outlook(call: Call, p: Json) -> Any:
    return await call.ask("PATCH", f"/me/messages/{part(p['messageId'])}", json=p.get("updateFields", {}))


@OUTLOOK.writes("message.move", "messageId folderId")
async def move_outlook(call: Call, p: Json) -> Any:
    to = {"destinationId": p["folderId"]["value"]}
    await call.ask("POST", f"/me/messages/{part(p['messageId'])}/move", json=to)
    return {"success": True}


def _addresses(given: Any) -> list[str]:
    """A comma inside a quoted name parts nothing."""
    return listed(re.findall(r'(?:"[^"]*"|[^,])+', ",".join(given) if isinstance(given, list) else str(given or "")))


@SMTP.writes(
    "email.send",
    "fromEmail toEmail subject emailFormat text html"
    + under("options", "appendAttribution ccEmail bccEmail replyTo attachments"),
)
async def send_smtp(call: Call, p: Json) -> Json:
    from sayso.drivers.channels.channel import Message
    from sayso.drivers.channels.delivery import deliver

    options, step = p.get("options", {}), call.step
    to, cc, bcc, reply_to = (
        _addresses((options | p).get(name)) for name in ("toEmail", "ccEmail", "bccEmail", "replyTo")
    )
    if not to:
        raise refusal('"toEmail" names nobody, so nothing was sent.', "“toEmail”中没有收件人，因此没有发送。")
    form = p.get("emailFormat", "text" if call.version < 2.1 else "html")
    bodies = {
        kind: str(p.get(name, "")) for name, kind in (("text", "plain"), ("html", "html")) if form in (name, "both")
    }
    files = [call.keep(*call.file(name))["file"] for name in listed(options.get("attachments")) if call.binary]
    title = " ".join(str(p.get("subject", "")).split())
    message = Message("".join(bodies.values()), title, files, to, (), cc, bcc, reply_to, p.get("fromEmail", ""), bodies)
    await deliver(step.store, call.target, message, step.idempotency_key, step.claim, step.files)
    everyone = [email.utils.parseaddr(each)[1] for each in (*to, *cc, *bcc)]
    sender = email.utils.parseaddr(message.sender)[1]
    return {"accepted": everyone, "rejected": [], "envelope": {"from": sender, "to": everyone}}
