"""One line of a read-back. Importing this loads nothing that reads tables or SQL."""

from pydantic import BaseModel, ConfigDict

from sayso.text import Text


class PlanStep(BaseModel):
    """It is stored with a conversation, so a new field needs a default."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    text: str
    depth: int
    type: str
    # The words of the request that it answers to.
    phrases: list[str] = []
    # How many rows of the sample it keeps, or goes through.
    note: str = ""
    # What it would send first.
    payload: str = ""


def step_lines(steps: list[PlanStep]) -> list[str]:
    """As plain text."""
    lines = []
    for step in steps:
        indent, said = "  " * step.depth, ", ".join(f'"{phrase}"' for phrase in step.phrases)
        lines.append(indent + step.text + f" ({step.note})" * bool(step.note) + f"  ← {said}" * bool(said))
        lines += [f"{indent}  {Text('For example:', '例如：')} {step.payload}"] * bool(step.payload)
    return lines
