"""Slack, Telegram and WhatsApp."""

import json
import re
from typing import Any

from sayso.errors import StepError
from sayso.nodes.n8n.operation import App, Call, Item, Json, part, picked, refusal, renamed, same, under, written
from sayso.text import Text

SLACK = App("slack", {"message": "post"}, "bearer url=https://slack.com/api token=-", versions=(2, 2.9))
TELEGRAM = App(
    "telegram",
    {"message": "sendMessage", "chat": "get", "file": "get", "callback": "answerQuery"},
    "bearer url=https://api.telegram.org token=-",
)
WHATSAPP = App("whatsApp", {"message": "sendTemplate"}, "bearer url=https://graph.facebook.com/v13.0 token=-")
_OF_SLACK = same("mrkdwn link_names unfurl_links unfurl_media")


async def _slack(call: Call, method: str, sent: Json) -> Json:
    reply = await call.ask("POST", f"/{method}", json=sent)
    if not reply.get("ok"):
        raise StepError(
            "SERVICE_REFUSED", Text(f"Slack answered: {reply.get('error')}.", f"Slack 返回：{reply.get('error')}。")
        )
    return {"message_timestamp" if name == "ts" else name: value for name, value in reply.items()}


def _channel(p: Json) -> str:
    if p.get("select") != "user":
        return picked(p["channelId"], r"/([A-Z0-9]{2,})/?$")
    return "@" + picked(p["user"]).removeprefix("@") if p["user"].get("mode") == "username" else picked(p["user"])


@SLACK.writes(
    "message.post",
    "select channelId user text messageType=text|block blocksUi"
    + under("otherOptions", [*_OF_SLACK, "includeLinkToWorkflow", "sendAsUser", "botProfile", "thread_ts"]),
)
async def post(call: Call, p: Json) -> Json:
    options, blocks = p.get("otherOptions", {}), p["blocksUi"] if p.get("messageType") == "block" else {}
    sent = {"channel": _channel(p)} | (json.loads(blocks) if isinstance(blocks, str) else blocks)
    sent |= {"text": written(p["text"])} if p.get("text") else {}
    sent |= {name: options[name] for name in _OF_SLACK if name in options} | renamed(
        options, {"sendAsUser": "username"}
    )
    sent |= renamed(options.get("botProfile", {}).get("imageValues", {}), same("icon_url icon_emoji"))
    if thread := options.get("thread_ts", {}).get("replyValues"):
        sent |= {"reply_broadcast": False} | thread
    return await _slack(call, "chat.postMessage", sent)


@SLACK.writes("message.delete", "select channelId user timestamp")
async def delete(call: Call, p: Json) -> Json:
    return await _slack(call, "chat.delete", {"channel": _channel(p), "ts": written(p["timestamp"])})


async def _telegram(call: Call, method: str, **content: Any) -> Any:
    return await call.ask("POST", f"/bot{await call.key()}/{method}", **content)


def _keyboard(p: Json) -> Json:
    if (kind := p.get("replyMarkup", "none")) != "inlineKeyboard":
        return {} if kind == "none" else {"reply_markup": p.get(kind, {})}
    rows = (each["row"]["buttons"] for each in p.get(kind, {}).get("rows", ()) if each.get("row", {}).get("buttons"))
    keys = [[{"text": key.get("text", "")} | key.get("additionalFields", {}) for key in row] for row in rows]
    return {"reply_markup": {"inline_keyboard": keys}}


_MEDIA = ("Photo", "Document", "Audio", "Video", "Animation", "Sticker")


@TELEGRAM.writes(
    "message.sendMessage message.editMessageText " + " ".join(f"message.send{kind}" for kind in _MEDIA),
    "chatId messageId messageType=message text file binaryData binaryPropertyName additionalFields inlineKeyboard "
    "forceReply replyKeyboardRemove replyMarkup=none|inlineKeyboard|forceReply|replyKeyboardRemove",
)
async def send(call: Call, p: Json) -> Any:
    method, more = p.get("operation", "sendMessage"), dict(p.get("additionalFields", {}))
    more.pop("appendAttribution", None)
    sent = {"chat_id": p["chatId"]} | renamed(p, {"messageId": "message_id"})
    if method == "sendMessage":
        sent |= {"parse_mode": "Markdown"} | ({"disable_web_page_preview": True} if call.version >= 1.2 else {})
    name, kind = more.pop("fileName", None), method.removeprefix("send")
    sent |= more | _keyboard(p)
    if kind not in _MEDIA:
        return await _telegram(call, method, json=sent | {"text": p.get("text", "")})
    if not p.get("binaryData"):
        return await _telegram(call, method, json=sent | {kind.lower(): p.get("file", "")})
    own_name, *file = call.file(p.get("binaryPropertyName", "data"))
    fields = {field: written(value) for field, value in ({"disable_notification": False} | sent).items()}
    return await _telegram(call, method, data=fields, files={kind.lower(): (name or own_name, *file)})


@TELEGRAM.writes("message.sendChatAction", "chatId action")
async def show_action(call: Call, p: Json) -> Any:
    return await _telegram(call, "sendChatAction", json={"chat_id": p["chatId"], "action": p.get("action", "typing")})


@TELEGRAM.writes("message.deleteMessage", "chatId messageId")
async def delete_message(call: Call, p: Json) -> Any:
    return await _telegram(call, "deleteMessage", json={"chat_id": p["chatId"], "message_id": p["messageId"]})


@TELEGRAM.writes("callback.answerQuery", "queryId additionalFields")
async def answer(call: Call, p: Json) -> Any:
    sent = {"callback_query_id": p["queryId"]} | p.get("additionalFields", {})
    return await _telegram(call, "answerCallbackQuery", json=sent)


@TELEGRAM.reads("chat.get", "chatId")
async def chat(call: Call, p: Json) -> Any:
    return await _telegram(call, "getChat", json={"chat_id": p["chatId"]})


@TELEGRAM.reads("file.get", "fileId download additionalFields.mimeType")
async def file(call: Call, p: Json) -> Item:
    about = await _telegram(call, "getFile", json={"file_id": p["fileId"]})
    if not p.get("download", True):
        return Item(about)
    path = about["result"]["file_path"]
    reply = await call.send("GET", f"/file/bot{await call.key()}/{path}")
    media_type = p.get("additionalFields", {}).get("mimeType")
    return Item(about, {"data": call.keep(path.rpartition("/")[2], reply.content, media_type)})


@WHATSAPP.writes(
    "message.send", "phoneNumberId recipientPhoneNumber messageType=text textBody additionalFields.previewUrl"
)
async def whatsapp(call: Call, p: Json) -> Any:
    if not (to := re.sub(r"[-()+]", "", written(p.get("recipientPhoneNumber", "")))):
        raise refusal("The recipient's number is empty.", "收件人号码为空。")
    text = {"body": p["textBody"]} | renamed(p.get("additionalFields", {}), {"previewUrl": "preview_url"})
    sent = {"messaging_product": "whatsapp", "to": to, "type": "text", "text": text}
    return await call.ask("POST", f"/{part(p['phoneNumberId'])}/messages", json=sent)
