"""What every reader of documents gives."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sayso.errors import StepError
from sayso.text import Text

Ocr = Literal["auto", "always", "never"]

# A PDF's font often names a character by the radical that looks the same. Unicode equates only the older ones.
_RADICALS = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳⾭",
    "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟青",
)
_LOOK_ALIKES = re.compile("[\u2e80-\u2fd5\uf900-\ufaff\ufb00-\ufb06]")


@dataclass(frozen=True)
class Section:
    text: str
    page: int | None = None
    heading: str | None = None
    # A scanned page, which only OCR could have read.
    is_unread: bool = False


def unreadable(path: Path, reason: Text, code: str = "BAD_FILE") -> StepError:
    return StepError(code, Text(f'Cannot read "{path.name}":', f"无法读取“{path.name}”：") + reason)


def tidy(text: str) -> str:
    """The text as a person would type it."""
    if "\u2f3e" in text:
        # This one radical stands for both the simplified character and the traditional one.
        is_simplified = len(text.encode("gb2312", "ignore")) >= len(text.encode("big5", "ignore"))
        text = text.replace("\u2f3e", "户" if is_simplified else "戶")
    text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0].translate(_RADICALS)), text)
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufeff\ufffe]", "", re.sub("\r\n?|\f", "\n", text)).strip()
