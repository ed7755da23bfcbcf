"""OpenAI's pictures, speech and files. They go to OpenAI itself, since Sayso's models only write."""

import base64
from typing import Any

from sayso.nodes.n8n.operation import App, Call, Item, Json, listed, picked, refusal, renamed, same, under, written

OPENAI = App(
    "openAi",
    {"image": "generate", "audio": "generate", "file": "upload"},
    "bearer url=https://api.openai.com/v1 token=-",
)


def _check_cloud(call: Call) -> None:
    if call.step.local_only:
        raise refusal("This workflow's data may not go to a model in a cloud.", "该工作流的数据不能发送给云端模型。")


def _made(file: Json, options: Json) -> Item:
    about = {name: value for name, value in file.items() if name != "file"}
    return Item(about, {options.get("binaryPropertyOutput") or "data": file})


@OPENAI.reads("audio.transcribe audio.translate", "binaryPropertyName options.language options.temperature")
async def transcribe(call: Call, p: Json) -> Any:
    _check_cloud(call)
    fields = {"model": "whisper-1"} | renamed(p.get("options", {}), same("language temperature"))
    url = "/audio/translations" if p["operation"] == "translate" else "/audio/transcriptions"
    file = call.file(p.get("binaryPropertyName", "data"))
    return await call.ask("POST", url, data={name: written(its) for name, its in fields.items()}, files={"file": file})


@OPENAI.reads("audio.generate", "model input voice" + under("options", "response_format speed binaryPropertyOutput"))
async def speak(call: Call, p: Json) -> Item:
    _check_cloud(call)
    options = p.get("options", {})
    sent = {"model": "tts-1", "voice": "alloy", "response_format": "mp3", "speed": 1}
    sent |= renamed(options | p, same("model voice input response_format speed"))
    reply, form = await call.send("POST", "/audio/speech", json=sent), sent["response_format"]
    return _made(call.keep(f"audio.{form}", reply.content, f"audio/{form}"), options)


@OPENAI.reads(
    "image.generate",
    "model prompt" + under("options", "n size style quality dalleQuality returnImageUrls binaryPropertyOutput"),
)
async def draw(call: Call, p: Json) -> list[Any]:
    _check_cloud(call)
    options, model = p.get("options", {}), p.get("model", "dall-e-3")
    sent = {"prompt": p["prompt"], "model": model} | renamed(
        options, same("n size style quality") | {"dalleQuality": "quality"}
    )
    if model != "gpt-image-1":
        sent["response_format"] = "url" if options.get("returnImageUrls") else "b64_json"
    made = (await call.ask("POST", "/images/generations", json=sent))["data"]
    if options.get("returnImageUrls"):
        return list(made)
    return [_made(call.keep("data", base64.b64decode(each["b64_json"]), "image/png"), options) for each in made]


@OPENAI.reads(
    "image.analyze", "modelId text inputType imageUrls binaryPropertyName simplify options.detail options.maxTokens"
)
async def look(call: Call, p: Json) -> Any:
    _check_cloud(call)
    options, urls = p.get("options", {}), listed(p.get("imageUrls"))
    if p.get("inputType") == "base64":
        files = map(call.file, listed(p.get("binaryPropertyName", "data")))
        urls = [f"data:{media_type};base64,{base64.b64encode(content).decode()}" for _, content, media_type in files]
    pictures = [
        {"type": "image_url", "image_url": {"url": url, "detail": options.get("detail", "auto")}} for url in urls
    ]
    asked = {"role": "user", "content": [{"type": "text", "text": p.get("text", "What's in this image?")}, *pictures]}
    model = picked(p.get("modelId")) or ("gpt-4-vision-preview" if call.version < 1.4 else "gpt-4o")
    sent = {"model": model, "messages": [asked], "max_tokens": options.get("maxTokens") or 300}
    reply = await call.ask("POST", "/chat/completions", json=sent)
    return {"content": reply["choices"][0]["message"]["content"]} if p.get("simplify", True) else reply


@OPENAI.writes("file.upload", "binaryPropertyName options.purpose")
async def upload(call: Call, p: Json) -> Any:
    _check_cloud(call)
    purpose = {"purpose": p.get("options", {}).get("purpose", "assistants")}
    return await call.ask(
        "POST", "/files", data=purpose, files={"file": call.file(p.get("binaryPropertyName", "data"))}
    )
