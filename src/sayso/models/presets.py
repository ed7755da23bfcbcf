"""What Sayso knows about each provider."""

from dataclasses import dataclass
from typing import Literal

from sayso.text import Text

Provider = Literal[
    "openai", "anthropic", "deepseek", "qwen", "gemini", "azure", "bedrock", "ollama", "vllm", "compatible", "local"
]
Structured = Literal["schema", "json", "plain"]
Thinking = Literal["off", "low", "medium", "high"]


@dataclass(frozen=True)
class Preset:
    label: Text
    url: str = ""
    protocol: Literal["openai", "anthropic", "gemini", "bedrock", "ollama"] = "openai"
    # Used when only the key variable is set.
    model: str = ""
    key_variable: str = ""
    url_variable: str = ""
    structured: Structured = "schema"


PRESETS: dict[Provider, Preset] = {
    "openai": Preset(
        Text.plain("OpenAI"),
        "https://api.openai.com/v1",
        model="gpt-6-luna",
        key_variable="OPENAI_API_KEY",
        url_variable="OPENAI_BASE_URL",
    ),
    "anthropic": Preset(
        Text.plain("Anthropic"),
        "https://api.anthropic.com",
        protocol="anthropic",
        model="claude-sonnet-5-5",
        key_variable="ANTHROPIC_API_KEY",
        url_variable="ANTHROPIC_BASE_URL",
    ),
    "deepseek": Preset(
        Text.plain("DeepSeek"),
        "https://api.deepseek.com",
        model="deepseek-flash",
        key_variable="DEEPSEEK_API_KEY",
        url_variable="DEEPSEEK_BASE_URL",
        structured="json",
    ),
    "qwen": Preset(
        Text("Qwen (DashScope)", "通义千问（百炼）"),
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        model="qwen-plus",
        key_variable="DASHSCOPE_API_KEY",
        url_variable="DASHSCOPE_BASE_URL",
    ),
    # These three have no default model: a key that is set for another program must not make them a fallback.
    "gemini": Preset(
        Text.plain("Google Gemini"),
        "https://generativelanguage.googleapis.com",
        protocol="gemini",
        key_variable="GEMINI_API_KEY",
        url_variable="GEMINI_BASE_URL",
    ),
    "azure": Preset(
        Text.plain("Azure OpenAI"), key_variable="AZURE_OPENAI_API_KEY", url_variable="AZURE_OPENAI_ENDPOINT"
    ),
    "bedrock": Preset(
        Text.plain("Amazon Bedrock"),
        "https://bedrock-runtime.us-east-1.amazonaws.com",
        protocol="bedrock",
        key_variable="AWS_BEARER_TOKEN_BEDROCK",
        url_variable="BEDROCK_BASE_URL",
    ),
    "ollama": Preset(Text.plain("Ollama"), "http://127.0.0.1:11434", protocol="ollama", url_variable="OLLAMA_HOST"),
    "vllm": Preset(Text.plain("vLLM"), "http://127.0.0.1:8000/v1", url_variable="VLLM_BASE_URL"),
    "compatible": Preset(Text("OpenAI-compatible endpoint", "OpenAI 兼容接口")),
    "local": Preset(Text("Built-in", "内置模型")),
}
