"""Painting over parts of a picture."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

Box = tuple[float, float, float, float]


def save_without(image: Any, boxes: Iterable[Box], path: Path) -> None:
    """`image` is Pillow's, and each box is left, top, right and bottom."""
    from PIL import ImageDraw

    image = image.convert("RGB")
    for box in boxes:
        ImageDraw.Draw(image).rectangle(box, fill="#333")
    image.save(path)
