"""A model for a running node: within the workflow's privacy and budget, and showing in its trace."""

from typing import TYPE_CHECKING, Any

from sayso.flow.props import prop
from sayso.nodes.step import Step
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.models import Model
    from sayso.models.profiles import Role

# A step on a CPU may first download the model, and then reads some fifty tokens a second.
MODEL_TIMEOUT_S = 1800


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
