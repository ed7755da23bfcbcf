"""Which model to offer someone who has none."""

from sayso.errors import StepError
from sayso.models.builtin import weights
from sayso.models.messages import Download
from sayso.text import Text

DEFAULT = "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
SECOND = "HuggingFaceTB/SmolLM3-3B"


def offer() -> Download:
    """Qwen, which knows Chinese; SmolLM3 if the hub refuses that. Raises StepError if it gives neither."""
    try:
        return _offer(DEFAULT, "Qwen3 4B Instruct", Text("It knows Chinese and English.", "它支持中文和英文。"))
    except StepError:
        remark = Text(
            "The hub would not give Qwen, the usual choice. This one is smaller, and weaker in Chinese.",
            "模型库未能提供默认的 Qwen。这个模型更小，中文能力较弱。",
        )
        return _offer(SECOND, "SmolLM3 3B", remark)


def _offer(model: str, title: str, remark: Text) -> Download:
    if weights.is_cached(model):
        cause = Text(f"{title} is already on this machine.", f"本机已有 {title}。")
        return Download(model, 0, cause + remark + Text("Use it?", "要使用它吗？"))
    from sayso.models.builtin import hub

    size = hub.locate(model).size
    cause = Text(
        f"Sayso can run {title} on this machine, after a download of {hub.in_words(size)}.",
        f"Sayso 可以在本机运行 {title}，需要先下载 {hub.in_words(size)}。",
    )
    return Download(model, size, cause + remark + Text("Download it?", "要下载吗？"))
