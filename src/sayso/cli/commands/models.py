"""Commands on models."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from sayso.cli.app import AsJson, app, parse_inputs, say, show, workspace
from sayso.errors import RequestError, StepError
from sayso.flow.explain import explain
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.models.messages import OnProgress

M = TypeVar("M", bound=BaseModel)

model = typer.Typer(help="Set up the language models.", rich_markup_mode=None)
app.add_typer(model, name="model")


@contextmanager
def _progress_bar() -> Iterator["OnProgress"]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", visible=False)
        yield lambda now: bar.update(
            task, description=str(now.words), completed=now.done, total=now.total, visible=True
        )


def _validated(kind: type[M], values: dict[str, Any]) -> M:
    for name in values.keys() - kind.model_fields.keys():
        cause = Text(f'There is no setting "{name}".', f"没有“{name}”这项设置。")
        raise RequestError("BAD_INPUT", cause + suggest(name, kind.model_fields))
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0], ())) from None


@model.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models that can be named, with their roles."""
    from sayso.service import models

    found = models.settings(workspace())
    roles = found.routing.roles | {"default": found.default}
    lines = []
    for view in found.models:
        marks = [
            Text("local", "本地") if view.is_local else Text("cloud", "云端"),
            *(r for r in roles if roles[r] == view.name),
        ]
        lines.append(f"{view.name}  {view.profile.provider}:{view.profile.model}  ({', '.join(map(str, marks))})")
    if found.routing.fallbacks:
        lines.append(str(Text("Fallbacks: ", "备用模型：")) + ", ".join(found.routing.fallbacks))
    none = Text('No model is set up. Run "sayso model setup".', "还没有设置模型。请运行“sayso model setup”。")
    show(as_json, found.model_dump(), found.problem or "\n".join(lines) or none)


@model.command("add")
def add_model(
    name: str,
    spec: Annotated[str, typer.Argument(metavar="PROVIDER:MODEL", help="With --url, the model's name is enough.")],
    url: Annotated[str, typer.Option(help="The endpoint's address.")] = "",
    key: Annotated[bool, typer.Option("--key", help="Read its key from standard input.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Such as local_only=true or purpose=embedding."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add or replace a profile. The first one becomes the default."""
    from sayso.models import profiles
    from sayso.service import models

    try:
        profile = _validated(profiles.Profile, profiles.parse(spec, url).model_dump() | parse_inputs(settings))
    except StepError as error:
        raise RequestError("BAD_INPUT", error.message) from None
    typed = None
    if key:
        typed = (
            typer.prompt(str(Text("Key", "密钥")), hide_input=True, err=True)
            if sys.stdin.isatty()
            else sys.stdin.read()
        )
    view = models.save(workspace(), name, profile, typed)
    show(
        as_json,
        view.model_dump(),
        Text(f"Saved. Try it: sayso model test {name}", f"已保存。测试：sayso model test {name}"),
    )


@model.command("remove")
def remove_model(name: str, as_json: AsJson = False) -> None:
    """Remove a profile and its key."""
    from sayso.service import models

    models.remove(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))


@model.command("use")
def use_model(
    name: Annotated[str | None, typer.Argument(help="Leave it out to clear the role.")] = None,
    role: Annotated[str, typer.Option(help="default, assistant, judge, strong or embedding.")] = "default",
    as_json: AsJson = False,
) -> None:
    """Give a role to a model."""
    from sayso.models import profiles
    from sayso.service import models

    routing = profiles.routing(workspace().store).model_dump()
    routing["roles"] = {each: its for each, its in (routing["roles"] | {role: name}).items() if its}
    changed = models.route(workspace(), _validated(profiles.Routing, routing))
    overruled = Text("While SAYSO_MODEL is set, it names the default.", "设置了 SAYSO_MODEL 时，默认模型以它为准。")
    is_overruled = role == "default" and profiles.named_in_environment()
    show(as_json, changed.model_dump(), Text("Saved.", "已保存。") + (overruled if is_overruled else Text("", "")))


@model.command("fallback")
def set_fallbacks(
    names: Annotated[list[str] | None, typer.Argument(help="In the order to try them. None means no fallback.")] = None,
    automatic: Annotated[bool, typer.Option("--auto", help="Try the other models, clouds first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say which models stand in on a rate limit or an outage."""
    from sayso.models import profiles
    from sayso.service import models

    if automatic and names:
        raise RequestError("BAD_INPUT", Text("Give either names or --auto.", "名称和 --auto 只能给出一种。"))
    routing = profiles.routing(workspace().store).model_copy(update={"fallbacks": None if automatic else names or []})
    show(as_json, models.route(workspace(), routing).model_dump(), Text("Saved.", "已保存。"))


@model.command("test")
def try_model(name: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False) -> None:
    """Ask a model, or the default one, something small."""
    import asyncio

    from sayso.service import models

    with _progress_bar() as on_progress:
        outcome = asyncio.run(models.test(workspace(), name, on_progress))
    show(as_json, outcome.model_dump(), outcome.message)
    raise typer.Exit(0 if outcome.passed else 1)


@model.command("download")
def download_model(source: Annotated[str, typer.Argument(metavar="HUB_NAME_OR_PATH")], as_json: AsJson = False) -> None:
    """Fetch a model for the built-in runtime, and print where its GGUF file is."""
    from sayso.models.builtin import weights

    with _progress_bar() as on_progress:
        path = weights.fetch(source.removeprefix("local:"), on_progress)
    show(as_json, {"path": str(path)}, str(path))


@model.command("setup")
def set_up(
    yes: Annotated[bool, typer.Option("--yes", help="Take the built-in model without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Use a model that is on this machine, or download the built-in one."""
    import asyncio

    from sayso.models import discovery, selection
    from sayso.models.builtin import offers, weights
    from sayso.service import models

    def agrees(question: Text) -> bool:
        say(question, err=True)
        return typer.confirm("", prompt_suffix="", err=True)

    space, name = workspace(), None
    for profile in [] if yes else asyncio.run(discovery.on_this_machine()):
        spec = f"{profile.provider}:{profile.model}"
        if profile.purpose == "chat" and agrees(
            Text(f"Found {spec} here. Use it?", f"在本机找到了 {spec}。要使用它吗？")
        ):
            name = models.save(
                space, selection.BUILTIN_NAME if profile.provider == "local" else profile.provider, profile
            ).name
            break
    offer = None if name else offers.offer()
    if offer and (yes or agrees(offer.words)):
        with _progress_bar() as on_progress:
            weights.fetch(offer.model, on_progress)
        name = selection.keep_builtin(space.store, offer.model).name
    later = Text(
        'Nothing was changed. For a provider, see "sayso model add --help".',
        "未作更改。如需使用模型服务商，请看“sayso model add --help”。",
    )
    show(as_json, {"name": name}, Text(f'Saved as "{name}".', f"已保存为“{name}”。") if name else later)
