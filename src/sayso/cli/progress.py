"""Progress, on standard error if that is a terminal. It is cleared when the work ends."""

import sys
from typing import TYPE_CHECKING, Self

from sayso.cli.given import agrees
from sayso.text import Text

if TYPE_CHECKING:
    from sayso import models
    from sayso.assistant.inspect.context import Hooks


class Meter:
    def __init__(self) -> None:
        self.is_shown = sys.stderr.isatty()
        if self.is_shown:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            words, amount = (
                TextColumn(f"{{task.{field}}}", markup=False) for field in ("description", "fields[amount]")
            )
            columns = words, BarColumn(), amount, TimeElapsedColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._task = self._bar.add_task("", total=None, amount="")

    def show(self, words: Text | str, done: int = 0, total: int = 0, amount: str = "") -> None:
        if self.is_shown:
            self._bar.update(self._task, description=str(words), completed=done, total=total or None, amount=amount)
            self._bar.start()

    def count(self, words: str, done: int, total: int) -> None:
        self.show(words, done, total, f"{done}/{total}")

    def model(self, now: "models.Progress") -> None:
        self.show(now.words, now.done, now.total, f"{now.done / now.total:.0%}" if now.total else "")

    def hooks(self, *, asks: bool) -> "Hooks":
        """For the assistant, which may ask before it downloads a model."""
        from sayso.assistant.inspect.context import Hooks

        def consent(download: "models.Download") -> bool:
            self.clear()
            return agrees(download.words)

        return Hooks(self.show, self.model, consent if asks else None)

    def clear(self) -> None:
        if self.is_shown:
            self._bar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
