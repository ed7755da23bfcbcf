"""Files from a browser or a script."""

from fastapi import UploadFile

from sayso.api.deps import Space
from sayso.api.routing import api_router
from sayso.service.runs import uploads
from sayso.service.runs.uploads import Upload

router = api_router("files")


@router.post("/uploads", status_code=201)
def upload_file(file: UploadFile, space: Space) -> Upload:
    """Keep a file of up to 1,000 MB for 30 days. Its id stands for it in a run's input or a conversation."""
    return uploads.keep(space, file.filename or "", file.file)
