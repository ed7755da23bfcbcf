"""Files that an outside system hands to a run, under names of its choosing."""

import re
from pathlib import PurePosixPath

from sayso.flow.values import File
from sayso.store.files import RunFiles


def keep_received(files: RunFiles, name: str, content: bytes) -> File:
    """Each gets a folder of its own, so two of one name both survive."""
    safe = PurePosixPath(re.sub(r'[\x00-\x1f<>:"|?*]', "_", name.replace("\\", "/")).strip(". /") or "file")
    path = files.scratch("") / (safe.stem[:60] + safe.suffix[:12])
    path.parent.mkdir()
    path.write_bytes(content)
    return File.at(path)
