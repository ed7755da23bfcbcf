"""The child process. It reads its settings from a line of input, prints its address, and ends when input closes.

It is run by path and imports nothing of Sayso, so that it starts at once.
"""

import json
import os
import sys
import threading

# llama.cpp would keep 8 GB of earlier prompts.
PROMPT_CACHE_MIB = 2048


def _threads() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Two threads on one core are slower than one.
    return usable if usable <= 4 else max(4, usable // 2)


def _end_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    # Standard output carries the address alone, whatever llama.cpp prints.
    to_parent = os.dup(1)
    os.dup2(2, 1)
    import xllamacpp  # type: ignore[import-untyped]

    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.api_keys = [settings["key"]]
    params.n_ctx = settings["context"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    if not any("GPU" in device["type"].name for device in xllamacpp.get_device_info()):
        # On a processor, flash attention halves the speed of writing.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cache_ram_mib = PROMPT_CACHE_MIB
    params.ui = params.endpoint_slots = params.warmup = params.cors_credentials = False
    params.cors_origins = "localhost"
    params.verbosity = 1
    # Fitting layers to a graphics card loads the model once more, and the context is given anyway.
    params.fit_params = False
    if settings["embedding"]:
        params.embedding = True
        params.n_batch = params.n_ubatch = settings["context"]
    server = xllamacpp.Server(params)
    os.write(to_parent, f"{server.listening_address}\n".encode())
    watcher.join()


if __name__ == "__main__":
    main()
