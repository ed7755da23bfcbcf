"""The installed font that Chinese is drawn in."""

from contextlib import suppress
from functools import cache

from sayso.errors import StepError
from sayso.text import Text

_CHINESE_FONTS = (
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Hiragino Sans GB",
    "SimHei",
    "Noto Sans CJK JP",
)


def fonts_for(words: str) -> list[str]:
    if not any("\u3040" <= character <= "\u9fff" for character in words):
        return []
    if name := _chinese_font():
        return [name]
    _chinese_font.cache_clear()
    message = Text(
        "No font with Chinese characters is installed. Install one, such as the package fonts-noto-cjk.",
        "系统中没有中文字体。请安装一种，例如 fonts-noto-cjk 软件包。",
    )
    raise StepError("MISSING_FONT", message)


@cache
def _chinese_font() -> str | None:
    from matplotlib import font_manager
    from matplotlib.ft2font import FT2Font

    manager = font_manager.fontManager
    # Matplotlib's list of fonts is made once, and misses those installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    rank = {name: position for position, name in enumerate(_CHINESE_FONTS)}
    for font in sorted(manager.ttflist, key=lambda font: rank.get(font.name, len(rank))):
        with suppress(OSError, RuntimeError):
            if not font.name.startswith(("Last Resort", ".")) and FT2Font(font.fname).get_char_index(ord("图")):
                return font.name
    return None
