"""What stands between a proposal and the request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sayso.assistant.outline import gap
from sayso.flow.editing import Json
from sayso.text import Text

Part = Literal["query", "steps"]

# The node that keeps a draft with open questions from being saved or run.
OPEN_QUESTIONS = "open_questions"


@dataclass(frozen=True)
class Gap:
    # Said to the person. Its English also goes back to the model, unless there is a `fault`.
    text: Text
    fault: str = ""
    # What has to be proposed again: the query, or the steps round it. None if only the person can help.
    part: Part | None = "query"
    # Code only cannot see that the request is met. The person, or a capable model, may say that it is.
    is_doubt: bool = False
    # A word of the team's, whose meaning would close the gap.
    term: str | None = None

    @property
    def for_a_model(self) -> str:
        return self.fault or self.text.en


def unused(phrase: str, remedy: str = "", part: Part | None = "query") -> Gap:
    words = Text(f'I see no step for "{phrase}". How should it count?', f"没有步骤对应“{phrase}”。应该怎么处理它？")
    return Gap(words, f'That ignores "{phrase}". {remedy}'.strip(), part, is_doubt=True)


def marked(document: Json, questions: Iterable[Text | str]) -> Json:
    """The document with exactly these questions in it as gaps."""
    values = {f"question_{number}": each for number, each in enumerate(dict.fromkeys(map(gap, questions)), 1)}
    holder = {"id": OPEN_QUESTIONS, "type": "set_var", "props": {"values": values}}
    nodes = [node for node in document["nodes"] if node["id"] != OPEN_QUESTIONS]
    return document | {"nodes": nodes + [holder] * bool(values)}
