"""The files that a question shows, to download or to read on the page."""

from pathlib import Path

from pydantic import BaseModel, Field

from sayso.errors import NotFoundError, StepError
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.store import mirror, questions
from sayso.store.files import files_root
from sayso.text import Text

_SHOWN_CHARACTERS = 100_000


class AttachmentPreview(BaseModel):
    pages: int = Field(default=0, description="How many pictures there are of it.")
    text: str | None = None


def path_of(space: Workspace, run_id: str, question_id: str, index: int) -> Path:
    for asked in questions.with_ids(space.store, [question_id]):
        if asked.run_id == run_id and index < len(asked.question.files):
            mirror.pull(space.settings, run_id)
            if (path := files_root(space.settings) / asked.question.files[index][0]).is_file():
                return path
    message = Text(
        "There is no such file. It may have been moved or deleted since.", "没有这个文件，它可能已被移动或删除。"
    )
    raise NotFoundError("FILE_NOT_FOUND", message)


def preview(path: Path) -> AttachmentPreview:
    """Empty for a file that can only be downloaded."""
    from sayso.drivers.documents import pages, reading

    try:
        if path.suffix.lower() in reading.IMAGES:
            return AttachmentPreview(pages=1)
        if path.suffix.lower() == ".pdf":
            return AttachmentPreview(pages=pages.count(path))
        text = "\n\n".join(section.text for section in reading.read(path))
    except StepError:
        return AttachmentPreview()
    return AttachmentPreview(text=text) if len(text) <= _SHOWN_CHARACTERS else AttachmentPreview()


def picture(path: Path, number: int) -> bytes:
    """PNG or JPEG, drawn anew, so that nothing in a stranger's file runs in the approver's browser."""
    from sayso.drivers import pictures
    from sayso.drivers.documents import pages

    with as_refusal():
        return pages.picture(path, number) if path.suffix.lower() == ".pdf" else pictures.for_model(path)
