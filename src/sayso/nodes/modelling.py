"""A model for a running node: within the workflow's privacy and budget, and showing in its trace."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from sayso.flow.props import InPath, prop
from sayso.nodes.step import Step
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.models import Model
    from sayso.models.profiles import Role

# A step on a CPU may first download the model, and then reads some fifty tokens a second.
MODEL_TIMEOUT_S = 1800
MAX_PICTURES = 20


def _files_in(value: Any) -> list[Any]:
    """An optional input that was left empty is no picture."""
    if isinstance(value, list):
        return [file for inner in value for file in _files_in(inner)]
    return [] if value is None else [value]


Pictures = Annotated[list[InPath], BeforeValidator(_files_in)]


def pictures_prop() -> Any:
    help = Text("Photos, scans or screenshots, for a model that can see.", "照片、扫描件或截图，需要模型支持图片。")
    return prop("Pictures", "图片", [], help=help, max_length=MAX_PICTURES)


async def load_pictures(step: Step, pictures: Pictures) -> tuple[bytes, ...]:
    if not pictures:
        return ()
    from sayso.drivers.pictures import for_model

    paths = [step.files.readable(picture) for picture in pictures]
    step.note(pictures=[path.name for path in paths])
    return await asyncio.to_thread(lambda: tuple(map(for_model, paths)))


def model_prop() -> Any:
    return prop("Model", "模型", None, names="model", help=Text("Empty uses the default.", "留空则使用默认模型。"))


def model_for(step: Step, name: str | None = None, role: "Role" = "default") -> "Model":
    from sayso.models import Usage, choose

    def spend(usage: Usage) -> None:
        step.note(model=model.answered_by, **({"price_unknown": True} if usage.unpriced_calls else {}))
        step.spend(usage.input_tokens, usage.output_tokens, usage.cost)

    model = choose(
        step.store,
        role,
        name=name,
        local_only=step.local_only,
        on_usage=spend,
        on_progress=lambda progress: step.progress(progress.words),
    )
    return model
