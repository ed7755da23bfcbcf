"""A user's picture in a form that every model's server takes."""

import io
import math
from pathlib import Path

from PIL import Image, ImageOps

from sayso.errors import StepError
from sayso.text import Text

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MAX_PIXELS = 120_000_000
# Within what the providers accept. The limit is on the area, so that a long receipt stays legible.
_SENT_PIXELS = 4_000_000
_SENT_SIDE = 8000
_SENT_BYTES = 3_500_000


def for_model(path: Path) -> bytes:
    """PNG or JPEG: upright, on white, and without the camera's notes on where it was taken."""
    try:
        with Image.open(path, formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            # A phone's JPEG may hold a preview as a second frame.
            is_photo = opened.format in ("JPEG", "MPO")
            if not is_photo and getattr(opened, "n_frames", 1) > 1:
                reason = Text("it has several pages or frames. Save each by itself.", "它有多页或多帧，请分别保存。")
                raise _refused(path, reason)
            picture = _on_white(_shrunk(ImageOps.exif_transpose(opened)))
    except Image.DecompressionBombError:
        megapixels = MAX_PIXELS // 1_000_000
        reason = Text(f"it has over {megapixels} megapixels. Make it smaller.", f"超过 {megapixels} 百万像素，请缩小。")
        raise _refused(path, reason, "TOO_LARGE") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        reason = Text(
            'it is damaged, or is not a PNG, JPEG, WebP, GIF, BMP or TIFF picture. For a PDF, use "Read a document".',
            "文件已损坏，或不是 PNG、JPEG、WebP、GIF、BMP、TIFF 图片。PDF 请使用“读取文档”。",
        )
        raise _refused(path, reason) from None
    if not is_photo and len(exact := _encoded(picture, "PNG")) <= _SENT_BYTES:
        return exact
    return _encoded(picture, "JPEG")


def _refused(path: Path, reason: Text, code: str = "BAD_FILE") -> StepError:
    return StepError(code, Text(f'Cannot show "{path.name}" to the model:', f"无法把“{path.name}”交给模型：") + reason)


def _shrunk(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):
        # Converting 16-bit grey would clip it to white.
        picture = picture.convert("I").point(lambda level: level / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    scale = min(1, math.sqrt(_SENT_PIXELS / (picture.width * picture.height)), _SENT_SIDE / max(picture.size))
    return picture.resize((max(1, int(picture.width * scale)), max(1, int(picture.height * scale))))


def _on_white(picture: Image.Image) -> Image.Image:
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return paper


def _encoded(picture: Image.Image, format: str) -> bytes:
    picture.save(encoded := io.BytesIO(), format, quality=88)
    return encoded.getvalue()
