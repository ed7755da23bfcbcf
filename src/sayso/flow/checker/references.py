"""Whether what a template names exists, is upstream, and may be read from where it stands."""

import re
from collections.abc import Iterator, Mapping

from sayso.errors import Problem, StepError
from sayso.flow.checker.sites import NodeSite
from sayso.flow.shapes import Shape
from sayso.flow.templates import FUNCTIONS, Reference, may_be_missing, references
from sayso.text import Text, suggest

_GAP = re.compile(r"""gap\(\s*["'](.*?)["']\s*\)""", re.DOTALL)


def check_template(
    site: NodeSite, source: str, prop: str, *, sent: bool = False, extra: Mapping[str, Shape] | None = None
) -> Iterator[Problem]:
    try:
        named = references(source)
    except StepError as error:
        yield site.problem("BAD_PROP", error.message, prop)
        return
    for reference in named:
        if reference.root == "secrets":
            yield from _check_secret(site, reference, prop, sent)
        elif reference.root == "vars":
            name = reference.fields[0] if reference.fields else ""
            if name and not site.sees_variable(name) and not may_be_missing(name, source):
                cause = Text(
                    f'No upstream node writes "vars.{name}". Set it with set_var or publish.',
                    f"没有上游节点写入“vars.{name}”。请用 set_var 或 publish 写入。",
                )
                yield site.problem("BAD_REFERENCE", cause + site.findings.suggest(name, site.variables), prop)
        elif shape := (extra or {}).get(reference.root) or site.name(reference.root):
            yield from check_reader(site, reference.root, prop)
            yield from _check_fields(site, source, reference, shape, prop)
        elif reference.root == "gap" and (gap := _GAP.search(source)):
            yield site.problem("GAP", Text(f'Fill in "{prop}": {gap[1]}', f"请补充“{prop}”：{gap[1]}"), prop)
        elif reference.root not in FUNCTIONS:
            yield site.problem("BAD_REFERENCE", _unknown(site, reference.root), prop)


def check_reader(site: NodeSite, id: str, prop: str | None) -> Iterator[Problem]:
    source = site.source(id)
    if source and source.readers is not None and (site.is_last or site.node.id not in source.readers):
        title = site.findings.title(id)
        message = Text(
            f'The output of "{title}" is visible only to some nodes. Add this one to "Visible only to" (readers).',
            f"“{title}”的输出只对部分节点可见。请把本节点加入它的“仅对这些节点可见”（readers）。",
        )
        yield site.problem("NOT_VISIBLE", message, prop)


def _check_secret(site: NodeSite, reference: Reference, prop: str, sent: bool) -> Iterator[Problem]:
    if not sent:
        message = Text(
            f'A secret cannot be used in "{prop}". Use it only in a prop that is sent to a target, such as a header.',
            f"“{prop}”中不能使用密钥。密钥只能用于发往目标系统的属性，例如请求头。",
        )
        yield site.problem("NOT_VISIBLE", message, prop)
    elif not reference.fields:
        yield site.problem("BAD_REFERENCE", Text("Name one secret: secrets.NAME.", "请指明密钥：secrets.名称。"), prop)
    elif (stored := site.known("secret")) is not None and (name := reference.fields[0]) not in stored:
        site.findings.warnings.append(site.problem("MISSING_SECRET", secret_not_set(name), prop))


def secret_not_set(name: str) -> Text:
    return Text(
        f'The secret "{name}" is not set. Add it under Settings → Secrets, or run: sayso secret set {name}',
        f"密钥“{name}”尚未设置。请在“设置 → 密钥”中添加，或运行：sayso secret set {name}",
    )


def _check_fields(site: NodeSite, source: str, reference: Reference, shape: Shape, prop: str) -> Iterator[Problem]:
    path = reference.root
    for name in reference.fields:
        if shape.fields is None or (name not in shape.fields and may_be_missing(name, source)):
            return
        if name not in shape.fields:
            cause = Text(f'"{path}" has no field "{name}".', f"“{path}”没有字段“{name}”。")
            whole = Text(f"Use {{{{ {path} }}}} itself.", f"请直接使用 {{{{ {path} }}}}。")
            yield site.problem("BAD_REFERENCE", cause + (suggest(name, shape.fields) if shape.fields else whole), prop)
            return
        path, shape = f"{path}.{name}", shape.fields[name]


def _unknown(site: NodeSite, name: str) -> Text:
    if name in site.findings.nodes:
        title = site.findings.title(name)
        return Text(
            f'"{title}" does not run before this node. Connect it here. If it is in a loop, refer to the loop.',
            f"“{title}”不在本节点之前运行。请把它连到本节点；如果它在循环里面，请引用该循环的输出。",
        )
    if name in ("item", "index", "previous"):
        return Text(
            f'"{name}" exists only inside a foreach or loop body.', f"“{name}”只在 foreach 或 loop 的循环体内可用。"
        )
    inputs = site.name("input")
    fields = [f"input.{field}" for field in (inputs and inputs.fields) or ()]
    cause = Text(f'There is nothing called "{name}".', f"没有名为“{name}”的内容。")
    return cause + site.findings.suggest(name, lambda: site.names() + fields)
