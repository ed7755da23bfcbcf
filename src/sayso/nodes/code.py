"""Running a workflow's own code as part of a step."""

from typing import Any

from sayso.nodes.step import Step


async def run_code(step: Step, language: str, code: str, ctx: dict[str, Any], seconds: float | None = None) -> Any:
    """`ctx` has `input` and `vars`. The engine enforces the step's time; `seconds` is a backstop."""
    from sayso.drivers.sandbox import run
    from sayso.drivers.workers.shares import SANDBOXES
    from sayso.drivers.workers.threads import in_thread

    seconds = min(seconds or step.timeout_s or 0, run.LONGEST_S) + 1
    async with step.turn(SANDBOXES):
        if language == "python":
            return await in_thread(run.python, code, ctx, seconds)
        reply = await in_thread(run.javascript, code, ctx, seconds)
    return await step.read_apart(len(reply), run.value_in, reply)
