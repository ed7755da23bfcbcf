"""Commands on models."""

from typing import Annotated, Literal

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import agrees, ask_if_in_use, explained, read_secret, split_pairs
from sayso.cli.output import REMOVED, SAVED, in_columns, see, show, try_it
from sayso.cli.progress import Meter
from sayso.errors import RequestError, StepError
from sayso.text import Text, suggest

model = app.group("model", "Set up the language models.", "设置语言模型。")


@model.command(
    "setup", "Use a model on this machine, or download the built-in one.", "使用本机已有的模型，或下载内置模型。"
)
def set_up(
    yes: Annotated[
        bool, option("Take the built-in model without asking.", "不询问，直接使用内置模型。", "--yes")
    ] = False,
    as_json: AsJson = False,
) -> None:
    name = (None if yes else _take_one_found_here()) or _take_the_built_in_one(yes)
    later = Text("Nothing was changed. A provider's model can be added too.", "未作更改。也可以添加服务商的模型。")
    words = Text(f'Saved as "{name}".', f"已保存为“{name}”。") if name else later + see("model add")
    show(as_json, {"name": name}, words)


def _take_one_found_here() -> str | None:
    import asyncio

    from sayso.models import discovery, selection
    from sayso.service.settings import models

    for profile in asyncio.run(discovery.on_this_machine()):
        spec = f"{profile.provider}:{profile.model}"
        question = Text(f"Found {spec} here. Use it?", f"在本机找到了 {spec}。要使用它吗？")
        if profile.purpose == "chat" and agrees(question):
            name = selection.BUILTIN_NAME if profile.provider == "local" else profile.provider
            return models.save(workspace(), name, profile).name
    return None


def _take_the_built_in_one(yes: bool) -> str | None:
    from sayso.models import selection
    from sayso.models.builtin import offers, weights

    offer = offers.offer()
    if not (offer and (yes or agrees(offer.words))):
        return None
    with Meter() as meter:
        weights.fetch(offer.model, meter.model)
    return selection.keep_builtin(workspace().store, offer.model).name


@model.command(
    "add", "Add or replace a profile. The first becomes the default.", "添加或替换模型。第一个会成为默认模型。"
)
def add_model(
    name: Annotated[str, argument("What you will call it.", "自己取的名称。")],
    spec: Annotated[
        str,
        argument(
            "Such as ollama:qwen3. With --url, the model's name is enough.",
            "如 ollama:qwen3。给出 --url 时，只写模型名即可。",
            metavar="PROVIDER:MODEL",
        ),
    ],
    url: Annotated[str, option("The endpoint's address.", "模型服务的地址。")] = "",
    key: Annotated[bool, option("Ask for its key.", "提示输入密钥。", "--key")] = False,
    settings: Annotated[
        list[str] | None,
        option(
            "Such as local_only=true or purpose=embedding.",
            "如 local_only=true 或 purpose=embedding。",
            "--set",
            metavar="NAME=VALUE",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.models import profiles
    from sayso.service.settings import models

    given = dict(split_pairs(settings))
    for unknown in given.keys() - profiles.Profile.model_fields.keys():
        cause = Text(f'There is no setting "{unknown}".', f"没有“{unknown}”这项设置。")
        raise RequestError("BAD_INPUT", cause + suggest(unknown, profiles.Profile.model_fields))
    try:
        with explained():
            profile = profiles.Profile.model_validate(profiles.parse(spec, url).model_dump() | given)
    except StepError as error:
        raise RequestError("BAD_INPUT", error.message) from None
    view = models.save(workspace(), name, profile, read_secret(Text("Key", "密钥")) if key else None)
    show(as_json, view, SAVED + try_it("model", name))


@model.command("list", "List the models that can be named, with their roles.", "列出可用的模型及其用途。")
def list_models(as_json: AsJson = False) -> None:
    from sayso.service.settings import models

    found = models.settings(workspace())
    roles = found.routing.roles | {"default": found.default}
    listed = in_columns(
        [
            view.name,
            f"{view.profile.provider}:{view.profile.model}",
            Text("local", "本地") if view.is_local else Text("cloud", "云端"),
            ", ".join(role for role in roles if roles[role] == view.name),
        ]
        for view in found.models
    )
    if fallbacks := ", ".join(found.routing.fallbacks or ()):
        listed += str(Text(f"\nFallbacks: {fallbacks}", f"\n备用模型：{fallbacks}"))
    none = Text("No model is set up. Run: sayso model setup", "还没有设置模型。请运行：sayso model setup")
    show(as_json, found, found.problem or listed or none)


@model.command("test", "Ask a model something small.", "向模型提一个小问题，看它是否可用。")
def try_model(
    name: Annotated[str | None, argument("The default model, if not given.", "不填则测试默认模型。")] = None,
    as_json: AsJson = False,
) -> int:
    import asyncio

    from sayso.service.settings import models

    with Meter() as meter:
        outcome = asyncio.run(models.test(workspace(), name, meter.model))
    show(as_json, outcome, outcome.message)
    return 0 if outcome.passed else 1


@model.command("use", "Give a role to a model.", "为模型指定用途。")
def use_model(
    name: Annotated[str | None, argument("Leave it out to clear the role.", "不填则清除这项用途。")] = None,
    role: Annotated[
        Literal["default", "assistant", "judge", "strong", "embedding"], option("What it is for.", "用途。")
    ] = "default",
    as_json: AsJson = False,
) -> None:
    from sayso.models import profiles
    from sayso.service.settings import models

    routing = profiles.routing(workspace().store)
    roles = {each: its for each, its in (routing.roles | {role: name}).items() if its}
    changed = models.route(workspace(), routing.model_copy(update={"roles": roles}))
    overruled = Text("While SAYSO_MODEL is set, it names the default.", "设置了 SAYSO_MODEL 时，默认模型以它为准。")
    show(as_json, changed, SAVED + overruled if role == "default" and profiles.named_in_environment() else SAVED)


@model.command("fallback", "Say which models stand in on a rate limit or an outage.", "指定限流或故障时的备用模型。")
def set_fallbacks(
    names: Annotated[
        list[str] | None,
        argument("In the order to try them. None means no fallback.", "按尝试的顺序排列。不填表示不用备用模型。"),
    ] = None,
    automatic: Annotated[
        bool, option("Try the other models, clouds first.", "自动尝试其他模型，云端的优先。", "--auto")
    ] = False,
    as_json: AsJson = False,
) -> None:
    from sayso.models import profiles
    from sayso.service.settings import models

    if automatic and names:
        raise RequestError("BAD_INPUT", Text("Give either names or --auto.", "名称和 --auto 只能给出一种。"))
    routing = profiles.routing(workspace().store).model_copy(update={"fallbacks": None if automatic else names or []})
    show(as_json, models.route(workspace(), routing), SAVED)


@model.command(
    "download",
    "Fetch a model for the built-in runtime. It prints where the GGUF file is.",
    "为内置运行时下载模型。完成后输出 GGUF 文件的位置。",
)
def download_model(
    source: Annotated[str, argument("A name on the hub, or a path.", "Hugging Face 上的名称，或本机路径。")],
    as_json: AsJson = False,
) -> None:
    from sayso.models.builtin import weights

    with Meter() as meter:
        path = weights.fetch(source.removeprefix("local:"), meter.model)
    show(as_json, {"path": str(path)}, str(path))


@model.command("remove", "Remove a profile and its key.", "删除模型及其密钥。")
def remove_model(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import models

    ask_if_in_use("model", name)
    models.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
