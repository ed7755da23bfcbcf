"""Fetching the built-in model in the background, so that a page can watch it, leave and come back."""

import threading
from typing import Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from sayso.errors import ConflictError, SaysoError
from sayso.models import Progress, selection
from sayso.models.builtin import offers, weights
from sayso.service.workspace import Workspace
from sayso.text import Text


class BuiltinOffer(BaseModel):
    model: str
    # In bytes; 0 if it is here already.
    size: int
    message: str


class BuiltinDownload(BaseModel):
    stage: Literal["idle", "download", "convert", "load", "done", "failed"]
    model: str | None = None
    done: int = 0
    total: int = 0
    message: str = ""


class _Job:
    def __init__(self, model: str) -> None:
        self.model = model
        self.progress = Progress("download", 0, 0, Text("Starting the download…", "正在开始下载…"))
        self.failure: Text | None = None
        self.has_ended = False

    def run(self, space: Workspace) -> None:
        try:
            weights.fetch(self.model, lambda progress: setattr(self, "progress", progress))
            selection.keep_builtin(space.store, self.model)
        except SaysoError as error:
            self.failure = error.message
        except Exception as error:  # nobody else would hear of it, and the page would wait for ever
            self.failure = Text(f"The download failed: {error!r}.", f"下载失败：{error!r}。")
        self.has_ended = True


_jobs: WeakKeyDictionary[Workspace, _Job] = WeakKeyDictionary()
_starting = threading.Lock()


def offer() -> BuiltinOffer:
    """Asks the hub for the size, unless the model is here already."""
    found = offers.offer()
    return BuiltinOffer(model=found.model, size=found.size, message=str(found.words))


def start(space: Workspace, model: str) -> BuiltinDownload:
    """When it is done, the model is kept as the built-in profile."""
    with _starting:
        job = _jobs.get(space)
        if job is None or job.has_ended:
            job = _jobs[space] = _Job(model)
            threading.Thread(target=job.run, args=(space,), name="model download", daemon=True).start()
        elif job.model != model:
            message = Text(f"{job.model} is being fetched. Wait for it to end.", f"正在获取 {job.model}，请等它完成。")
            raise ConflictError("BUSY", message)
    return state(space)


def state(space: Workspace) -> BuiltinDownload:
    if (job := _jobs.get(space)) is None:
        return BuiltinDownload(stage="idle")
    if job.has_ended:
        return BuiltinDownload(
            stage="failed" if job.failure else "done", model=job.model, message=str(job.failure or "")
        )
    now = job.progress
    return BuiltinDownload(stage=now.stage, model=job.model, done=now.done, total=now.total, message=str(now.words))
