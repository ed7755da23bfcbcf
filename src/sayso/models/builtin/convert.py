"""Writes a SmolLM2 or SmolLM3 checkpoint as a 4-bit GGUF file."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from sayso.errors import StepError
from sayso.models.failures import unavailable
from sayso.models.messages import OnProgress, Progress
from sayso.text import Text

_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
# The files of SmolLM2 and of SmolLM3.
CHECKPOINT_LAYOUTS = (
    (*_SETTINGS, "model.safetensors"),
    (*_SETTINGS, "chat_template.jinja", "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
)

# llama.cpp's name for how text is split, by model type and size of vocabulary.
# Other checkpoints have other tokenizers, and would convert into a model that writes nonsense.
_PRE_TOKENIZERS = {("llama", 49152): "smollm", ("smollm3", 128256): "smaug-bpe"}

Weight = NDArray[np.float32]


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def _not_convertible(reason: object) -> StepError:
    return unavailable(
        Text(
            f"This is not a whole SmolLM2 or SmolLM3 checkpoint ({reason}). For any other model, give a GGUF file.",
            f"这不是完整的 SmolLM2 或 SmolLM3 检查点（{reason}）。其他模型请提供 GGUF 文件。",
        )
    )


def check_architecture(folder: Path) -> None:
    try:
        config = _read(folder, "config.json")
        if (config["model_type"], config["vocab_size"]) not in _PRE_TOKENIZERS:
            raise _not_convertible(f"model_type {config['model_type']}, vocab_size {config['vocab_size']}")
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise _not_convertible(repr(error)) from None


def convert(folder: Path, target: Path, report: OnProgress) -> None:
    """Leaves `target` whole or absent."""
    check_architecture(folder)
    partial = target.with_suffix(".partial")
    config = _read(folder, "config.json")
    out = gguf.GGUFWriter(partial, config["model_type"])
    try:
        out.add_name("SmolLM")
        _add_shape(out, config)
        _add_tokenizer(out, folder, config)
        _add_weights(out, folder, config, report)
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_tensors_to_file()
        out.close()
        partial.replace(target)
    except (FileNotFoundError, ValueError, KeyError, SafetensorError) as error:
        raise _not_convertible(repr(error)) from None
    finally:
        out.close()
        partial.unlink(missing_ok=True)


def _add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(folder, "tokenizer.json")
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added
    }
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"], config["vocab_size"]])
    out.add_token_list(tokens)
    out.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_token_merges(
        [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    )
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    template = _read(folder, "tokenizer_config.json").get("chat_template")
    out.add_chat_template(template or (folder / "chat_template.jinja").read_text(encoding="utf-8"))


def _add_weights(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any], report: OnProgress) -> None:
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    words = Text("Converting the model, which is done once…", "正在转换模型，只需转换一次…")
    with ExitStack() as opened:
        shards = [opened.enter_context(safe_open(path, "np")) for path in sorted(folder.glob("model*.safetensors"))]
        names = {name: shard for shard in shards for name in shard.keys()}  # noqa: SIM118  (not a dict)
        for done, (name, shard) in enumerate(names.items(), 1):
            weight = shard.get_tensor(name).astype(np.float32)
            if "q_proj" in name:
                weight = _interleave_rotary_halves(weight, config["num_attention_heads"])
            elif "k_proj" in name:
                weight = _interleave_rotary_halves(weight, config["num_key_value_heads"])
            if (gguf_name := gguf_names.get_name(name, try_suffixes=(".weight",))) is None:
                raise KeyError(name)
            kind = _precision(name, weight)
            out.add_tensor(gguf_name, gguf.quants.quantize(weight, kind), raw_dtype=kind)
            report(Progress("convert", done, len(names), words))


def _interleave_rotary_halves(weight: Weight, heads: int) -> Weight:
    """Transformers keeps each head's rotary pairs in two halves; llama.cpp keeps them adjacent."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _precision(name: str, weight: Weight) -> gguf.GGMLQuantizationType:
    """Norms stay exact. The embedding is also the output layer, so it keeps eight bits."""
    if weight.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType.Q8_0 if "embed" in name else gguf.GGMLQuantizationType.Q4_0
