"""Help pages and complaints about a command line. Typer's own are in English only."""

from typing import Any

import typer
from pydantic import ValidationError
from typer.core import TyperCommand, TyperGroup

from sayso.errors import RequestError
from sayso.flow.explain import explain
from sayso.text import Text, suggest

# The order of `sayso --help`. A command that is not named here comes last.
_SECTIONS = {
    Text("Start here", "入门"): "serve chat draft doctor",
    Text("Workflows", "工作流"): "check save workflows nodes schedule export import",
    Text("Runs", "运行"): "run runs trace answer pause resume stop undo",
    Text("What workflows use", "工作流用到的资源"): "model secret connection channel mailbox database knowledge tool "
    "memory skill agent system browser",
    Text("Publishing and evaluation", "发布与评测"): "publish unpublish publication key eval evaluation data-set",
    Text("Looking after Sayso", "运维"): "user audit worker autostart backup restore prune move-to-postgres",
}
_LAST_WORDS = Text(
    "Plain `sayso` starts the app. `sayso COMMAND --help` says more, and `sayso --version` gives the version.",
    "直接运行 sayso 即可启动网页应用。\n\n用 sayso 命令 --help 查看详情，用 sayso --version 查看版本。",
)


class HelpfulCommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        arguments = [param for param in self.params if param.param_type_name == "argument"]
        options = [param for param in self.params if param not in arguments]
        sections = {
            Text("Arguments", "参数"): [(_name(each), _meaning(each)) for each in arguments if _meaning(each)],
            Text("Options", "选项"): [(_with_value(each), _meaning(each)) for each in options],
        }
        usage = [*map(_in_usage, arguments), *(_with_value(each) for each in options if each.required), "[OPTIONS]"]
        _write_page(formatter, ctx, " ".join(usage), sections)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        try:
            extra = " ".join(super().parse_args(ctx, args))
        except typer.TyperException as error:
            raise _bad_usage(ctx, _complaint(error, self.params)) from None
        if extra:
            complaint = Text(
                f'"{extra}" was not expected. A value needs its option before it, and quotes if it has spaces.',
                f"多出了“{extra}”。值的前面要写选项名，含空格时要加引号。",
            )
            raise _bad_usage(ctx, complaint)
        return []


class HelpfulGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        rows = {name: _first_sentence(command.help or "") for name, command in self.commands.items()}
        sections = {
            heading: [(name, rows.pop(name)) for name in names.split()]
            for heading, names in ({} if ctx.parent else _SECTIONS).items()
        }
        last = Text("Commands", "命令") if ctx.parent else Text("Other", "其他")
        _write_page(formatter, ctx, "COMMAND", sections | {last: list(rows.items())})
        if not ctx.parent:
            formatter.write_paragraph()
            formatter.write_text(str(_LAST_WORDS))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            complaint = Text(f'There is no command "{args[0]}".', f"没有“{args[0]}”这个命令。")
            raise _bad_usage(ctx, complaint + suggest(args[0], self.commands))
        return super().parse_args(ctx, args or ["--help"])


def _write_page(formatter: Any, ctx: Any, usage: str, sections: dict[Text, list[tuple[str, str]]]) -> None:
    formatter.write_usage(ctx.command_path, usage, prefix=str(Text("Usage: ", "用法：")))
    ctx.command.format_help_text(ctx, formatter)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(str(heading)):
                formatter.write_dl(rows)


def _first_sentence(about: str) -> str:
    return about.partition(". ")[0].partition("。")[0].removesuffix(".")


def _name(param: Any) -> str:
    return str(param.metavar or param.name.upper()) if param.param_type_name == "argument" else str(param.opts[0])


def _choices(param: Any) -> str:
    return "|".join(param.type_descriptor.choices or ())


def _in_usage(argument: Any) -> str:
    name = _choices(argument) or _name(argument) + ("" if argument.nargs == 1 else "...")
    return name if argument.required else f"[{name}]"


def _with_value(option: Any) -> str:
    if option.is_flag:
        return " / ".join([*option.opts, *option.secondary_opts])
    return f"{_name(option)} {option.metavar or _choices(option) or option.name.upper()}"


def _meaning(param: Any) -> str:
    notes = [param.envvar] if param.envvar else []
    if param.default and not isinstance(param.default, bool):
        notes.append(str(Text(f"default: {param.default}", f"默认：{param.default}")))
    return " ".join([param.help or "", *(f"[{note}]" for note in notes)]).strip()


def _complaint(error: typer.TyperException, params: list[Any]) -> Text:
    if isinstance(error, typer.BadParameter) and error.param:
        name, choices = _name(error.param), _choices(error.param)
        if not error.message:
            return Text(f"{name} is missing.", f"缺少 {name}。")
        if choices:
            return Text(f"{name} is one of {choices}.", f"{name} 的可选值为 {choices}。")
        if isinstance(error.__cause__, ValidationError):
            return explain(error.__cause__.errors()[0] | {"loc": (name,)})
    elif name := getattr(error, "option_name", ""):
        options = {each: param for param in params for each in (*param.opts, *param.secondary_opts) if each[0] == "-"}
        if name not in options:
            return Text(f'There is no option "{name}".', f"没有“{name}”这个选项。") + suggest(name, options)
        return Text(f"Write it as {_with_value(options[name])}.", f"请写成 {_with_value(options[name])}。")
    return Text.plain(error.format_message())


def _bad_usage(ctx: Any, complaint: Text) -> RequestError:
    command = f"{ctx.command_path} --help"
    return RequestError("BAD_USAGE", complaint + Text(f"See: {command}", f"参见：{command}"))
