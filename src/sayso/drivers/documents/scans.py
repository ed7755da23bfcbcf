"""The text in a picture, line by line."""

import threading
from functools import cache
from typing import Any

import numpy as np

from sayso.errors import missing_extra

_recognising = threading.Lock()
# The boxes' own slopes are right to about a degree.
_CORRECTIONS = np.linspace(-0.015, 0.015, 31)


@cache
def engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError:
        raise missing_extra("ocr") from None
    return RapidOCR(params={"Global.log_level": "critical"})


def recognised(image: Any) -> str:
    """The cells of a table's row are on one line, with tabs between, even if the paper lay askew."""
    with _recognising:
        found = engine()(image)
    if not found.txts:
        return ""
    # Each box has four corners, clockwise from the top left.
    boxes = np.asarray(found.boxes, dtype=float)
    x, y = boxes.mean(axis=1).T
    widths, rises = (boxes[:, 1] - boxes[:, 0]).T
    near = np.median(np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)) / 2

    def alignment(slope: float) -> float:
        levels = y - slope * x
        return float(np.exp(-((2 * (levels[:, None] - levels) / near) ** 2)).sum())

    levels = y - x * max((rises * widths).sum() / (widths**2).sum() + _CORRECTIONS, key=alignment)
    lines: list[list[int]] = []
    for index in np.argsort(levels).tolist():
        if lines and levels[index] - levels[lines[-1]].mean() < near:
            lines[-1].append(index)
        else:
            lines.append([index])
    return "\n".join("\t".join(found.txts[index] for index in sorted(line, key=x.item)) for line in lines)
