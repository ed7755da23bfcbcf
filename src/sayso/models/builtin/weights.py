"""From a hub name or a path to a GGUF file on this machine, downloading and converting once."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs
from filelock import FileLock

from sayso.models.failures import unavailable
from sayso.models.messages import OnProgress
from sayso.text import Text


def cache_folder() -> Path:
    """Outside the data folder: every home shares it, and no backup needs it."""
    chosen = os.environ.get("SAYSO_MODEL_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("sayso", appauthor=False) / "models"


def _cached(model: str) -> Path:
    return cache_folder() / f"{quote(model.replace('/', '--'), safe='')}.gguf"


def cached_models() -> list[str]:
    return sorted(unquote(path.stem).replace("--", "/") for path in cache_folder().glob("*--*.gguf"))


def is_cached(model: str) -> bool:
    return _cached(model).exists()


def fetch(model: str, report: OnProgress) -> Path:
    """`model` is a GGUF file, a checkpoint's folder, or on the hub: OWNER/NAME, with :QUANTISATION or /FILE.gguf."""
    path = Path(model).expanduser()
    try:
        if path.is_file():
            return _gguf(path)
        if path.is_dir():
            return _from_folder(path.resolve(), report)
        if path.anchor or model.startswith((".", "~")) or "/" not in model or "\\" in model:
            raise unavailable(
                Text(
                    f'There is no file or folder "{model}". Give a GGUF file, or a hub name such as OWNER/NAME.',
                    f"找不到文件或文件夹“{model}”。请提供 GGUF 文件，或形如 OWNER/NAME 的模型库名称。",
                )
            )
        if not (target := _cached(model)).exists():
            from sayso.models.builtin import hub

            with _making(target):
                if not target.exists():
                    hub.fetch(model, target, report)
        return target
    except OSError as error:
        raise unavailable(
            Text(
                f'The model "{model}" could not be read or stored ({error}). '
                "Free some space, or set SAYSO_MODEL_CACHE to another folder.",
                f"无法读取或保存模型“{model}”（{error}）。请腾出空间，或把 SAYSO_MODEL_CACHE 设为别的文件夹。",
            )
        ) from None


def _making(target: Path) -> FileLock:
    target.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(target.with_suffix(".lock"))


def _gguf(path: Path) -> Path:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise unavailable(
                Text(
                    f"{path} is not a GGUF file. Give one, or the folder of a SmolLM2 or SmolLM3 checkpoint.",
                    f"{path} 不是 GGUF 文件。请提供 GGUF 文件，或 SmolLM2、SmolLM3 检查点所在的文件夹。",
                )
            )
    return path.resolve()


def _from_folder(folder: Path, report: OnProgress) -> Path:
    checkpoint = min(folder.glob("model*.safetensors"), default=None)
    if checkpoint is None:
        if len(files := list(folder.glob("*.gguf"))) == 1:
            return _gguf(files[0])
        raise unavailable(
            Text(
                f"{folder} has no model.safetensors, and not exactly one GGUF file. Name the file itself.",
                f"{folder} 中没有 model.safetensors，GGUF 文件也不是恰好一个。请直接指明文件。",
            )
        )
    stat = checkpoint.stat()
    digest = hashlib.sha256(f"{folder} {stat.st_size} {stat.st_mtime_ns}".encode()).hexdigest()[:16]
    if not (target := cache_folder() / f"converted-{digest}.gguf").exists():
        from sayso.models.builtin.convert import convert

        with _making(target):
            if not target.exists():
                convert(folder, target, report)
    return target
