"""Files as replies: downloads, and the built web app, whose pages are every address that is no route."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from sayso.api.errors import HttpError
from sayso.text import Text

STATIC = Path(__file__).with_name("static")

# Python would ask the Windows registry, where .js is often text/plain, and a browser runs no such module.
_ASSET_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}

_files = StaticFiles(directory=STATIC, check_dir=False)


def download(path: Path) -> FileResponse:
    # What a workflow wrote is never a page of this site.
    return FileResponse(path, filename=path.name, headers={"Content-Security-Policy": "sandbox"})


def app_page(headers: dict[str, str] | None = None, status: int = 200) -> FileResponse:
    if not (STATIC / "index.html").is_file():
        message = Text(
            "The web app was not built. In Sayso's folder, run: pip install .",
            "网页应用尚未构建。请在 Sayso 的目录中运行：pip install .",
        )
        raise HttpError(404, "APP_NOT_BUILT", message)
    return FileResponse(STATIC / "index.html", status, headers, "text/html")


async def serve_app(scope: Scope, receive: Receive, send: Send) -> None:
    path = scope["path"]
    if scope["method"] not in ("GET", "HEAD") or f"{path}/".startswith("/api/"):
        raise HTTPException(404)
    if path.startswith("/assets/"):
        response: Response = await _files.get_response(_files.get_path(scope), scope)
        if media_type := _ASSET_TYPES.get(Path(path).suffix):
            response.headers["Content-Type"] = media_type
        # An asset's name holds a hash of its content.
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    else:
        response = app_page()
    await response(scope, receive, send)
