"""A table drawn as a picture."""

import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import rcsetup, ticker
from matplotlib.figure import Figure

from sayso.drivers.fonts import fonts_for
from sayso.drivers.tables.operands import Operands
from sayso.drivers.tables.session import Session
from sayso.drivers.tables.writing import display_width
from sayso.errors import StepError
from sayso.flow.values import Table
from sayso.text import Text

MAX_POINTS = {"bar": 100, "line": 20_000, "pie": 20}

_COLOURS = [
    "#2f6fde",
    "#f08c2e",
    "#2a9d78",
    "#d1495b",
    "#8367c7",
    "#e3b505",
    "#3bb2d0",
    "#8d6e63",
    "#e07aa8",
    "#7f8c9a",
]
_MOST_TICKS = 12
# Matplotlib's settings belong to the whole process.
_drawing = threading.Lock()


@dataclass
class _Data:
    labels: list[str]
    series: dict[str, list[float]]


def draw(table: Table, kind: str, label_column: str, value_columns: Sequence[str], title: str, path: Path) -> None:
    if table.count > MAX_POINTS[kind]:
        message = Text(
            f"This kind of chart shows at most {MAX_POINTS[kind]:,} rows, and the table has {table.count:,}. "
            "Group it, or keep the top few, first.",
            f"这种图表最多显示 {MAX_POINTS[kind]:,} 行，而表格有 {table.count:,} 行。请先汇总，或只保留前几名。",
        )
        raise StepError("TOO_LARGE", message)
    data = _data(table, label_column, value_columns)
    settings: Any = {
        "font.family": ["DejaVu Sans", *fonts_for("".join([title, *data.labels, *data.series, str(_NO_DATA)]))],
        "text.parse_math": False,
        "axes.prop_cycle": rcsetup.cycler("color", _COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#b8bfc7",
        "axes.axisbelow": True,
        "grid.color": "#e6e9ed",
    }
    with _drawing, matplotlib.rc_context(settings), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(8, 4.5), dpi=150, layout="constrained")
        axes = figure.subplots()
        if not table.count or (
            kind == "pie" and not any(v for values in data.series.values() for v in values if v == v)
        ):
            axes.axis("off")
            axes.text(0.5, 0.5, str(_NO_DATA), ha="center", color="#7f8c9a")
        elif kind == "pie":
            _pie(axes, data)
        else:
            marks = _bars(axes, data) if kind == "bar" else _lines(axes, data)
            figure.legend(marks, list(data.series), loc="outside lower center", ncols=min(len(marks), 4), frameon=False)
        if title:
            figure.suptitle(title, fontsize=14, wrap=True)
        figure.savefig(path)


_NO_DATA = Text("No data", "没有数据")


def _data(table: Table, label_column: str, value_columns: Sequence[str]) -> _Data:
    if not table.columns:
        return _Data([], {})
    with Session(table.path) as session:
        it = Operands(session, table)
        values = ", ".join(f"coalesce({it.number(name)}::DOUBLE, 'NaN')" for name in value_columns)
        rows = session.fetch(f"SELECT coalesce({it.text(label_column)}, '–'), {values} FROM {it.source}")
    labels = [" ".join(row[0].split()) for row in rows]
    return _Data(
        [label if len(label) <= 40 else label[:39] + "…" for label in labels],
        {name: [row[position] for row in rows] for position, name in enumerate(value_columns, 1)},
    )


def _figure(value: float, _: object = None) -> str:
    if value != value:
        return ""
    return f"{value:.3g}" if abs(value) < 1 else f"{value:,.2f}".rstrip("0").rstrip(".")


def _bars(axes: Any, data: _Data) -> list[Any]:
    count, width = len(data.labels), 0.75 / len(data.series)
    # Labels that would collide side by side are given a line each.
    is_sideways = count * (max(map(display_width, data.labels)) + 1) > 80
    if is_sideways:
        axes.figure.set_figheight(max(4.5, min(30, 1.2 + count * max(0.26, 0.16 * len(data.series)))))
        axes.set_ylim(count - 0.4, -0.6)
    marks = []
    for position, values in enumerate(data.series.values()):
        places = [index + (position - (len(data.series) - 1) / 2) * width for index in range(count)]
        marks.append((axes.barh if is_sideways else axes.bar)(places, values, width))
        if is_sideways or count * len(data.series) <= 14:
            axes.bar_label(marks[-1], list(map(_figure, values)), padding=2, fontsize=8)
    names, amounts = (axes.yaxis, axes.xaxis) if is_sideways else (axes.xaxis, axes.yaxis)
    names.set_ticks(range(count), data.labels)
    amounts.set_major_formatter(ticker.FuncFormatter(_figure))
    amounts.grid(True)
    axes.margins(**{"x" if is_sideways else "y": 0.12})
    return marks


def _lines(axes: Any, data: _Data) -> list[Any]:
    count = len(data.labels)
    marks = [axes.plot(values, marker="o" if count <= 40 else None, markersize=4)[0] for values in data.series.values()]
    every = -(-count // _MOST_TICKS)
    shown = data.labels[::every]
    slant = {"rotation": 30, "ha": "right"} if len(shown) * (max(map(display_width, shown)) + 1) > 80 else {}
    axes.set_xticks(range(0, count, every), shown, **slant)
    axes.yaxis.set_major_formatter(ticker.FuncFormatter(_figure))
    axes.yaxis.grid(True)
    return marks


def _pie(axes: Any, data: _Data) -> None:
    values = [value if value == value else 0 for value in next(iter(data.series.values()))]
    if len(data.series) > 1 or min(values) < 0:
        message = Text(
            "A pie shows one column, with no negative values. Use a bar chart.",
            "饼图只能显示一列数据，且不能有负数。请改用柱状图。",
        )
        raise StepError("BAD_PROP", message)
    colours = [(colour, alpha) for alpha in (1, 0.45) for colour in _COLOURS]
    wedges = axes.pie(values, colors=colours, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})[0]
    shares = [f"{label}  {value / sum(values):.1%}" for label, value in zip(data.labels, values, strict=True)]
    axes.figure.legend(wedges, shares, loc="outside right center", frameon=False, fontsize=9)
