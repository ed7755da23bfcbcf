"""Commands that talk to the assistant."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.cli.app import AsJson, app, print_json, read_document, say, show, workspace
from sayso.text import Text

Files = Annotated[list[Path] | None, typer.Option("--file", help="Attach a file. Repeat it for several.")]

system = typer.Typer(help="The address book of systems that people call by name.", no_args_is_help=True)
app.add_typer(system, name="system")


@app.command()
def draft(
    text: str,
    files: Files = None,
    edit: Annotated[str | None, typer.Option(metavar="WORKFLOW", help="A file or a saved name to change.")] = None,
    as_json: AsJson = False,
) -> int:
    """Print a checked workflow for a request. Saves nothing, runs nothing and asks nothing."""
    import asyncio

    from sayso.assistant import drafting
    from sayso.cli.chat import terminal_hooks
    from sayso.flow.diff import diff
    from sayso.service import runs, workflows
    from sayso.store.workflows import document

    space, before = workspace(), None
    if edit and (Path(edit).is_file() or Path(edit).name != edit):
        before = read_document(Path(edit))
    elif edit:
        before = document(space.store, workflows.pin_saved(space, edit).digest)
    attached = [runs.local_file(path) for path in files or []]
    with terminal_hooks(asks=False) as hooks:
        drafted = asyncio.run(drafting.draft(space, text, attached, editing=before, hooks=hooks))
    print_json(drafted.document)
    changes = [change.sentence for change in diff(before, drafted.document, space.catalog)] if before else []
    for line in [*changes, *drafted.notes, *drafted.problems]:
        say(str(line), err=True)
    return 2 if drafted.problems else 0


@app.command()
def chat(
    files: Files = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the latest conversation.")] = False,
) -> None:
    """Talk to Sayso in the terminal."""
    from sayso.cli.chat import converse

    converse(files or [], resume)


@app.command("score-drafts")
def score_drafts(
    language: Annotated[str | None, typer.Option(help="Only en, or only zh.")] = None,
    only: Annotated[str, typer.Option(metavar="FROM:TO", help="A slice of the requests, such as 0:10.")] = ":",
    requests: Annotated[Path | None, typer.Option(help="Your own requests, in the format of the built-in set.")] = None,
    one_shot: Annotated[bool, typer.Option("--one-shot", help="The baseline: one JSON reply, three repairs.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure how often your model's drafts are right, by running them."""
    from sayso.assistant.measuring import scoring

    cases = scoring.load(requests, language, only)
    scores = []
    for score in scoring.score(workspace(), cases, one_shot=one_shot):
        scores.append(score)
        say(f"{score.outcome:8} {score.seconds:5.1f} s  {score.request}", err=as_json)
    show(as_json, [vars(score) for score in scores], scoring.summary(scores))


@system.command("add")
def add_system(
    name: str,
    url: str,
    aliases: Annotated[list[str] | None, typer.Option("--alias", help="Another name for it. Repeat it.")] = None,
    description: str = "",
    as_json: AsJson = False,
) -> None:
    """Add a system, or change one."""
    from sayso.service import systems

    saved = systems.save(workspace(), name, url, aliases or [], description)
    show(as_json, saved.model_dump(), Text(f'Saved "{saved.name}".', f"已保存“{saved.name}”。"))


@system.command("list")
def list_systems(as_json: AsJson = False) -> None:
    """List the systems."""
    from sayso.service import systems

    found = systems.listed(workspace())
    lines = "\n".join(f"{' / '.join([each.name, *each.aliases])}  {each.url}" for each in found)
    show(as_json, [each.model_dump() for each in found], lines or Text("No systems yet.", "还没有登记系统。"))


@system.command("remove")
def remove_system(name: str, as_json: AsJson = False) -> None:
    """Remove a system."""
    from sayso.service import systems

    systems.remove(workspace(), name)
    show(as_json, {"name": name}, Text(f'Removed "{name}".', f"已删除“{name}”。"))
