"""Downloads from Hugging Face, or the mirror in HF_ENDPOINT. Its client honours proxies and system certificates."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm  # type: ignore[import-untyped]

from sayso.models.builtin.convert import CHECKPOINT_LAYOUTS, check_architecture, convert
from sayso.models.failures import unavailable
from sayso.models.messages import OnProgress, Progress
from sayso.text import Text

_ASK_TIMEOUT_S = 15
_REPORT_EVERY_S = 0.25
_USUAL_QUANTISATIONS = ("Q4_K_M", "Q4_0", "Q8_0")


@dataclass(frozen=True)
class Source:
    repository: str
    files: tuple[str, ...]
    # The size of each file of weights. The other files are small.
    weights: dict[str, int]

    @property
    def size(self) -> int:
        return sum(self.weights.values())


def in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _address() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


@contextmanager
def _reaching(model: str) -> Iterator[None]:
    try:
        yield
    except (
        httpx2.HTTPError,
        errors.EntryNotFoundError,
        errors.OfflineModeIsEnabled,
        errors.FileMetadataError,
        errors.HFValidationError,
    ) as error:
        response = getattr(error, "response", None)
        reason = f"HTTP {response.status_code}" if response is not None else (str(error) or type(error).__name__)[:200]
        raise unavailable(
            Text(
                f'The model hub did not give "{model}" ({reason}). Check the name, set HF_ENDPOINT to a mirror or '
                "HTTPS_PROXY to a proxy, or copy a GGUF file here and use local:PATH.",
                f"无法从模型库获取“{model}”（{reason}）。请检查名称，设置镜像站 HF_ENDPOINT 或代理 HTTPS_PROXY，"
                "也可以把 GGUF 文件拷到本机后使用“local:路径”。",
            )
        ) from None


def locate(model: str) -> Source:
    """What would be downloaded for a hub name."""
    name, _, quantisation = model.partition(":")
    *parts, file = [*name.split("/", 2), ""][:3]
    repository = "/".join(parts)
    with _reaching(model):
        if file or quantisation or "gguf" in repository.lower():
            return _measured(repository, (file or _pick_gguf(repository, quantisation),))
        whole, sharded = CHECKPOINT_LAYOUTS
        with suppress(httpx2.HTTPError, errors.EntryNotFoundError, errors.OfflineModeIsEnabled):
            return _measured(repository, whole)
        return _measured(repository, sharded)


def _measured(repository: str, files: tuple[str, ...]) -> Source:
    def size(file: str) -> int:
        if isinstance(kept := huggingface_hub.try_to_load_from_cache(repository, file), str):
            return Path(kept).stat().st_size
        url = huggingface_hub.hf_hub_url(repository, file, endpoint=_address())
        return huggingface_hub.get_hf_file_metadata(url, timeout=_ASK_TIMEOUT_S, endpoint=_address()).size or 0

    return Source(repository, files, {file: size(file) for file in files if not file.endswith((".json", ".jinja"))})


def _pick_gguf(repository: str, quantisation: str) -> str:
    listed = huggingface_hub.HfApi(_address()).model_info(repository, timeout=_ASK_TIMEOUT_S).siblings or []
    files = [each.rfilename for each in listed if each.rfilename.endswith(".gguf")]
    whole = [file for file in files if not re.search(r"mmproj|-\d{5}-of-", file)]
    for wanted in (quantisation,) if quantisation else _USUAL_QUANTISATIONS:
        for file in whole:
            if file.lower().endswith(tuple(f"{mark}{wanted.lower()}.gguf" for mark in "-._")):
                return file
    if len(whole) == 1 and not quantisation:
        return whole[0]
    raise unavailable(
        Text(
            f"Name one of the GGUF files of {repository}, as {repository}/FILE. It has: {', '.join(whole) or 'none'}.",
            f"请以 {repository}/文件名 的形式指明一个 GGUF 文件。现有：{', '.join(whole) or '无'}。",
        )
    )


def fetch(model: str, target: Path, report: OnProgress) -> None:
    """Leaves `target` whole or absent."""
    source = locate(model)
    if (free := shutil.disk_usage(target.parent).free) < source.size:
        raise OSError(f"{in_words(source.size)} needed, {in_words(free)} free")
    # A checkpoint that other programs already hold in the hub's own cache is used where it lies.
    kept = [huggingface_hub.try_to_load_from_cache(source.repository, file) for file in source.files]
    if len(source.files) > 1 and all(isinstance(path, str) for path in kept):
        convert(Path(str(kept[-1])).parent, target, report)
        return
    folder = target.with_suffix(".download")
    fetched = 0
    for file in source.files:
        with _reaching(model):
            huggingface_hub.hf_hub_download(
                source.repository,
                file,
                local_dir=folder,
                endpoint=_address(),
                tqdm_class=_bar(source, fetched, report if file in source.weights else lambda _: None),
            )
        fetched += source.weights.get(file, 0)
        if file == "config.json":
            check_architecture(folder)
    if len(source.files) > 1:
        convert(folder, target, report)
    else:
        (folder / source.files[0]).replace(target)
    shutil.rmtree(folder)


def _bar(source: Source, fetched: int, report: OnProgress) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        """Stands where the hub's client would draw its own."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self._done, self._reported_at = fetched + options.get("initial", 0), 0.0
            self.update(0)

        def update(self, n: float = 1) -> None:
            self._done += int(n)
            if self._done >= source.size or time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
                self._reported_at = time.monotonic()
                count = f"{in_words(self._done)} / {in_words(source.size)}"
                words = Text(f"Downloading {source.repository}: {count}", f"正在下载 {source.repository}：{count}")
                report(Progress("download", self._done, source.size, words))

        def update_transfer(self, n: float = 1) -> None:
            """With this method, a Xet download uses one bar and not two."""

        def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
            pass

    return Bar
