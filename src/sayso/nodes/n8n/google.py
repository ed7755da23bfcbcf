"""Google Drive, Docs and Calendar."""

import datetime as dt
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from sayso.nodes.n8n.operation import GOOGLE_SIGN_IN, App, Call, Item, Json, listed, part, picked, renamed, same, under

_API = "https://www.googleapis.com"
DRIVE = App(
    "googleDrive", {"file": "upload", "fileFolder": "search"}, "google client_id=ID client_secret=-", versions=(3, 3.9)
)
CALENDAR = App(
    "googleCalendar", {"event": "create"}, f"oauth_browser url={_API} scope={_API}/auth/calendar {GOOGLE_SIGN_IN}"
)
DOCS = App(
    "googleDocs",
    {"document": "create"},
    f"oauth_browser url=https://docs.googleapis.com scope={_API}/auth/documents {GOOGLE_SIGN_IN}",
    versions=(2, 2.9),
)
_SHARED_TOO = {"supportsAllDrives": True}
_FOLDER = "application/vnd.google-apps.folder"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_EXPORTS = {
    "document": ("docsToFormat", f"{_OFFICE}.wordprocessingml.document"),
    "presentation": ("slidesToFormat", f"{_OFFICE}.presentationml.presentation"),
    "spreadsheet": ("sheetsToFormat", "application/x-vnd.oasis.opendocument.spreadsheet"),
}


@DRIVE.reads("file.download", "fileId" + under("options", "binaryPropertyName fileName googleFileConversion"))
async def download(call: Call, p: Json) -> Item:
    url, options = f"/drive/v3/files/{part(p['fileId'])}", p.get("options", {})
    about = await call.ask("GET", url, params={"fields": "mimeType,name"} | _SHARED_TOO)
    if "vnd.google-apps" in about["mimeType"]:
        name, usual = _EXPORTS.get(about["mimeType"].rpartition(".")[2], ("drawingsToFormat", "image/jpeg"))
        wanted = options.get("googleFileConversion", {}).get("conversion", {}).get(name, usual)
        reply = await call.send("GET", f"{url}/export", params={"mimeType": wanted} | _SHARED_TOO)
    else:
        reply = await call.send("GET", url, params={"alt": "media"} | _SHARED_TOO)
    file = call.keep(options.get("fileName") or about["name"], reply.content, reply.headers.get("content-type"))
    return Item(call.json, call.binary | {options.get("binaryPropertyName") or "data": file})


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


@DRIVE.reads(
    "fileFolder.search",
    "searchMethod queryString returnAll limit options.fields"
    + under("filter", "folderId driveId whatToSearch fileTypes includeTrashed"),
)
async def search(call: Call, p: Json) -> list[Json]:
    given, text = p.get("filter", {}), str(p.get("queryString", ""))
    folder, drive, kind = picked(given.get("folderId")), picked(given.get("driveId")), given.get("whatToSearch")
    types = [] if kind == "folders" or "*" in given.get("fileTypes", ()) else given.get("fileTypes", [])
    terms = [
        text if p.get("searchMethod") == "query" else f"name contains {_quoted(text)}",
        folder not in ("", "root") and f"{_quoted(folder)} in parents",
        {"folders": f"mimeType = '{_FOLDER}'", "files": f"mimeType != '{_FOLDER}'"}.get(kind),
        given and not given.get("includeTrashed") and "trashed = false",
        types and f"({' or '.join(f'mimeType = {_quoted(each)}' for each in types)})",
    ]
    fields = p.get("options", {}).get("fields") or ["id", "name"]
    is_own = drive == "My Drive" or (not drive and folder == "root")
    query: Json = {
        "fields": f"nextPageToken, files({'*' if '*' in fields else ', '.join(fields)})",
        "q": " and ".join(map(str, filter(None, terms))),
        "includeItemsFromAllDrives": not is_own,
        "supportsAllDrives": not is_own,
        "corpora": "user" if is_own else "drive" if drive else "allDrives",
        "driveId": None if is_own else drive,
    }
    if p.get("returnAll"):
        return await call.pages("/drive/v3/files", "files", "nextPageToken", "pageToken", query | {"pageSize": 100})
    return list((await call.ask("GET", "/drive/v3/files", params=query | {"pageSize": p.get("limit", 50)}))["files"])


def _parent(p: Json) -> str:
    folder, drive = picked(p.get("folderId")) or "root", picked(p.get("driveId")) or "My Drive"
    return drive if folder == "root" and drive != "My Drive" else folder


@DRIVE.writes("file.upload file.createFromText", "inputDataFieldName content name driveId folderId")
async def upload(call: Call, p: Json) -> Any:
    from sayso.drivers.services.google import upload_request

    if p.get("operation") == "createFromText":
        name, content, media_type = "Untitled", str(p.get("content", "")).encode(), "text/plain"
    else:
        name, content, media_type = call.file(p.get("inputDataFieldName", "data"))
    about = {"name": p.get("name") or name, "mimeType": media_type}
    made = await call.ask("POST", **upload_request(about["name"], _parent(p), content, media_type))
    url, query = f"/drive/v3/files/{part(made['id'])}", {"addParents": _parent(p)} | _SHARED_TOO
    if p.get("operation") == "createFromText":
        return {"id": (await call.ask("PATCH", url, params=query, json=about))["id"]}
    # Only this second reply has all the fields, such as the file's link.
    return await call.ask("PATCH", url, params=query | {"fields": "*"}, json=about | {"originalFilename": name})


@DRIVE.writes("file.move", "fileId driveId folderId")
async def move(call: Call, p: Json) -> Any:
    url = f"/drive/v3/files/{part(p['fileId'])}"
    parents = (await call.ask("GET", url, params={"fields": "parents"} | _SHARED_TOO)).get("parents", [])
    return await call.ask(
        "PATCH", url, params={"addParents": _parent(p), "removeParents": ",".join(parents)} | _SHARED_TOO
    )


@DOCS.reads("document.get", "documentURL simple")
async def document(call: Call, p: Json) -> Any:
    id = part({"mode": "url" if "/" in p["documentURL"] else "id", "value": p["documentURL"]}, r"/d/([\w-]+)")
    found = await call.ask("GET", f"/v1/documents/{id}")
    pieces = (each for block in found["body"]["content"] for each in block.get("paragraph", {}).get("elements", ()))
    text = "".join(each.get("textRun", {}).get("content", "") for each in pieces)
    return {"documentId": id, "content": text} if p.get("simple", True) else found


def _events(p: Json) -> str:
    return f"/calendar/v3/calendars/{part(unquote(picked(p.get('calendar'))))}/events"


def _moment(text: Any, zone: str, keeps_offset: bool = False) -> str:
    moment = dt.datetime.fromisoformat(str(text).strip())
    if moment.tzinfo and keeps_offset:
        return str(text).strip()
    return f"{moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone)).astimezone(dt.UTC):%Y-%m-%dT%H:%M:%SZ}"


_OF_EVENTS = same("description location summary visibility id guestsCanInviteOthers guestsCanModify") | {
    "color": "colorId",
    "showMeAs": "transparency",
}
_IN_QUERY = same("maxAttendees sendUpdates")


@CALENDAR.writes(
    "event.create",
    "calendar start end useDefaultReminders remindersUi"
    + under("additionalFields", [*_OF_EVENTS, *_IN_QUERY, "attendees", "conferenceDataUi", "allday=no"]),
)
async def create_event(call: Call, p: Json) -> Any:
    more, now = p.get("additionalFields", {}), dt.datetime.now(dt.UTC)
    times = {"start": p.get("start") or now, "end": p.get("end") or now + dt.timedelta(hours=1)}
    event: Json = {name: {"dateTime": _moment(its, call.zone), "timeZone": call.zone} for name, its in times.items()}
    query = renamed(more, _IN_QUERY)
    if "attendees" in more:
        event["attendees"] = [{"email": each} for several in more["attendees"] for each in listed(several)]
    if not p.get("useDefaultReminders", True):
        event["reminders"] = {"useDefault": False} | renamed(p.get("remindersUi", {}), {"remindersValues": "overrides"})
    if kind := more.get("conferenceDataUi", {}).get("conferenceDataValues", {}).get("conferenceSolution"):
        asked = {"requestId": call.step.idempotency_key, "conferenceSolution": {"type": kind}}
        event["conferenceData"], query["conferenceDataVersion"] = {"createRequest": asked}, 1
    return await call.ask("POST", _events(p), params=query, json=event | {"recurrence": []} | renamed(more, _OF_EVENTS))


_FILTERS = same("iCalUID maxAttendees orderBy showDeleted showHiddenInvitations singleEvents fields") | {"query": "q"}


@CALENDAR.reads(
    "event.getAll",
    "calendar returnAll limit timeMin timeMax"
    + under("options", [*_FILTERS, "timeMin", "timeMax", "updatedMin", "timeZone", "recurringEventHandling=expand"]),
)
async def events(call: Call, p: Json) -> list[Json]:
    options, now = p.get("options", {}), dt.datetime.now(ZoneInfo(call.zone))
    zone, query = picked(options.get("timeZone")), renamed(options, _FILTERS)
    if call.version >= 1.3:
        options = {"timeMin": now.isoformat(), "timeMax": (now + dt.timedelta(weeks=1)).isoformat()} | p | options
        query["singleEvents"] = True
    times = renamed(options, same("timeMin timeMax updatedMin"))
    query |= {name: _moment(its, zone or call.zone, True) for name, its in times.items()} | {"timeZone": zone}
    if p.get("returnAll"):
        found = await call.pages(_events(p), "items", "nextPageToken", "pageToken", query | {"maxResults": 100})
    else:
        found = (await call.ask("GET", _events(p), params=query | {"maxResults": p.get("limit", 50)}))["items"]
    for event in (each for each in found if each.get("recurrence") and call.version < 1.3):
        coming = {"timeMin": now.isoformat(), "maxResults": 1}
        for it in (await call.ask("GET", f"{_events(p)}/{part(event['id'])}/instances", params=coming))["items"]:
            event["nextOccurrence"] = {"start": it["start"], "end": it["end"]}
    return list(found)


@CALENDAR.writes("event.delete", "calendar eventId options.sendUpdates")
async def delete_event(call: Call, p: Json) -> Json:
    # n8n offers sendUpdates and never sends it, so guests are not told.
    await call.ask("DELETE", f"{_events(p)}/{part(p['eventId'])}")
    return {"success": True}
