"""A model hub on loopback, and a checkpoint with SmolLM2's or SmolLM3's layout and random weights."""

import contextlib
import hashlib
import json
from functools import cache
from itertools import product

import pytest

from tests.support.remote import Call, Remote, Reply, _Handler


class _HubHandler(_Handler):
    def do_HEAD(self):
        self.server.calls.append(Call("HEAD", self.path, {}, self.headers, b""))
        file = self.server.routes.get(self.path)
        self.send_response(200 if file else 403)
        for name, value in (file.headers if file else {"Content-Length": 0}).items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):
            self.end_headers()


class Hub(Remote):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _HubHandler

    def publish(self, repository, files):
        self.routes[f"/api/models/{repository}"] = {
            "id": repository,
            "siblings": [{"rfilename": name} for name in files],
        }
        for name, content in files.items():
            digest = hashlib.sha256(content).hexdigest()
            headers = {"ETag": f'"{digest}"', "X-Repo-Commit": "0" * 40, "Content-Length": len(content)}
            self.routes[f"/{repository}/resolve/main/{name}"] = Reply(content, headers=headers)


@pytest.fixture
def hub(home, tmp_path, monkeypatch):
    """The mirror in HF_ENDPOINT, with empty caches. It refuses what was not published."""
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("SAYSO_MODEL_CACHE", str(tmp_path / "models"))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        yield server


@cache
def tiny_checkpoint(model_type="llama"):
    import numpy as np
    from safetensors.numpy import save

    size, width = {"llama": 49152, "smollm3": 128256}[model_type], 32
    # Byte-level BPE spells each byte as a printable character.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in [*printable, *range(256, 256 + 256 - len(printable))]]
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokens = [*special, *letters, "ab", *map("".join, product("abcdefghijklmnopqrs", repeat=4))][:size]
    random = np.random.default_rng(0)
    square = ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj"]
    square += ["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
    shapes = {"embed_tokens": (size, width), "norm": (width,)}
    shapes |= {f"layers.0.{name}": (width, width) for name in square}
    shapes |= {f"layers.0.{name}_layernorm": (width,) for name in ("input", "post_attention")}
    texts = {
        "config.json": {
            "model_type": model_type,
            "vocab_size": size,
            "num_hidden_layers": 1,
            "max_position_embeddings": 8192,
            "hidden_size": width,
            "intermediate_size": width,
            "num_attention_heads": 1,
            "num_key_value_heads": 1,
            "rope_theta": 10_000,
            "rms_norm_eps": 1e-5,
            "bos_token_id": 1,
            "eos_token_id": 2,
        },
        "tokenizer.json": {
            "model": {"vocab": {token: index for index, token in enumerate(tokens)}, "merges": ["a b"]},
            "added_tokens": [{"content": token, "id": id, "special": True} for id, token in enumerate(special)],
        },
        "tokenizer_config.json": {
            "chat_template": "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
            "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
        },
    }
    tensors = {
        f"model.{name}.weight": random.normal(0, 0.1, shape).astype(np.float16) for name, shape in shapes.items()
    }
    files = {"model.safetensors": save(tensors)}
    if model_type == "smollm3":
        files = {"chat_template.jinja": texts["tokenizer_config.json"].pop("chat_template").encode()}
        for part in (1, 2):
            files[f"model-0000{part}-of-00002.safetensors"] = save(dict(list(tensors.items())[part - 1 :: 2]))
    return {name: json.dumps(text).encode() for name, text in texts.items()} | files
