"""The ways in which asking a model fails."""

import re

from sayso.errors import StepError
from sayso.models.messages import Usage
from sayso.text import Text


def unavailable(message: Text, *, transient: bool = False, retry_after_s: float | None = None) -> StepError:
    """A transient one is an outage or a rate limit, which the next model in the chain may not have."""
    return StepError("MODEL_UNAVAILABLE", message, transient=transient, retry_after_s=retry_after_s)


def none_configured() -> StepError:
    return unavailable(
        Text(
            'No model is set up. Pick one under Settings, run "sayso model setup", or set SAYSO_MODEL.',
            "还没有设置模型。请在“设置”中选择，运行“sayso model setup”，或设置 SAYSO_MODEL。",
        )
    )


def too_long(name: str, said: str) -> StepError:
    return StepError(
        "PROMPT_TOO_LONG",
        Text(
            f'The prompt does not fit the context of the model "{name}" ({said}). '
            "Shorten it, split it with foreach, or use a model with a larger context.",
            f"提示词超出了模型“{name}”的上下文长度（{said}）。请缩短内容、用“逐项处理”拆分，或换用上下文更长的模型。",
        ),
    )


class RefusedError(StepError):
    """The server did not take the request as it was put. It may take a plainer one."""

    def __init__(self, name: str, said: str, usage: Usage | None = None) -> None:
        message = Text(
            f'The model "{name}" refused the request: {said}',
            f"模型“{name}”拒绝了请求：{said}",
        )
        super().__init__("MODEL_UNAVAILABLE", message)
        self.said = said.lower()
        self.usage = usage or Usage()

    @property
    def is_about_pictures(self) -> bool:
        return "image" in self.said and bool(re.search("support|unknown variant|multimodal", self.said))

    @property
    def is_about_this_schema(self) -> bool:
        return bool(re.search("invalid schema|schema_enforcement|too complex|too large|recursi|strict", self.said))


class BadReplyError(StepError):
    def __init__(self, name: str, fault: str, reply: str) -> None:
        shown = reply if len(reply) <= 300 else reply[:300] + "…"
        message = Text(
            f'The model "{name}" gave no usable answer ({fault}). It said: "{shown}". '
            "Make the prompt clearer, or use a stronger model.",
            f"模型“{name}”没有给出可用的回答（{fault}）。它的回答是：“{shown}”。请把提示写得更明确，或换用更强的模型。",
        )
        super().__init__("BAD_REPLY", message)
        self.reply = reply


class ReplyCutError(StepError):
    def __init__(self, name: str, max_tokens: int, reply: str) -> None:
        message = Text(
            f'The reply of the model "{name}" was cut off at its limit of {max_tokens:,} tokens, or by its context. '
            'Raise "max_tokens", turn its thinking off, or ask for less at once.',
            f"模型“{name}”的回答达到 {max_tokens:,} 个 token 的上限或上下文长度，被截断了。"
            "请调高“max_tokens”、关闭模型的思考，或减少一次要求的内容。",
        )
        super().__init__("REPLY_CUT", message)
        self.reply = reply
