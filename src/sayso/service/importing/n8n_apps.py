"""n8n's app nodes, and its calls of other workflows."""

import re
import shlex
from typing import Any

from sayso.nodes.n8n import apps
from sayso.service.importing.n8n_code import EXPRESSION
from sayso.service.importing.n8n_work import Around, Work, credential_of, one_of, refuse_others
from sayso.service.importing.translation import NO_EQUAL, Node, UntranslatableError, literal, plain_name, unsupported
from sayso.text import Text

OWN_ID = "={{$workflow.id}}"
_OF_EVERY_APP = "resource operation authentication descriptionType toolDescription"
_ONLY_READS = re.compile(r"\s*(select|with)\b(?!.*\b(insert|update|delete|into|merge)\b)", re.IGNORECASE | re.DOTALL)


def app_work(kind: str, node: Node, parameters: dict[str, Any]) -> Work:
    if (app := apps().get(kind)) is None:
        raise UntranslatableError(NO_EQUAL)
    if not app.versions[0] <= (version := node.get("typeVersion", 1)) <= app.versions[1]:
        raise unsupported(f"version {version}")
    resource = parameters.get("resource", next(iter(app.usual)))
    name = f"{resource}.{parameters.get('operation', app.usual.get(resource, ''))}"
    if (operation := app.operations.get(name)) is None:
        raise unsupported(name.strip(".").replace(".", ": "))
    refuse_others(parameters, f"{operation.takes} {_OF_EVERY_APP}")
    if kind == "emailSend" and "cid:" in parameters.get("html", ""):
        raise unsupported("cid:")
    if kind == "postgres" and "query" in parameters:
        name, parameters = _with_bound_values(parameters)
    marks = {"together": operation.together, "first": version < operation.each_from}
    marks["blanks"] = kind == "googleSheets" and name.lower().endswith("update")
    work = action(f"{kind}.{name}", version, parameters | {mark: True for mark, holds in marks.items() if holds})
    assert work.acts
    if app.needs:
        work.acts["props"][app.needs] = target = credential_of(node)
    if app.setup:
        command = f"sayso connection add {shlex.quote(target)} {app.setup}"
        work.notes.append(Text(f"Add a connection: {command}", f"请添加连接：{command}"))
    if kind in ("markdown", "html") or name == ".pdf":
        work.notes.append(
            Text(
                f'"{node["name"]}" uses another converter, so its spacing may differ. Look at a result.',
                f"“{node['name']}”改用了别的转换器，空格和换行可能不同。请核对一次结果。",
            )
        )
    return work


def action(does: str, version: float, parameters: dict[str, Any]) -> Work:
    props = {"does": does, "version": version, "items": "{{ item['items'] }}"}
    return Work("action", parameters, {"type": "n8n_action", "props": props})


def _with_bound_values(parameters: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    query = str(parameters["query"]).removeprefix("=")
    name = "database.query" if _ONLY_READS.match(query) else "database.executeQuery"
    pieces = EXPRESSION.split(query.strip())
    if pieces[::2] == ["", ""]:
        return name, {"query": f"={query.strip()}"}
    given = str(parameters.get("options", {}).get("queryReplacement", ""))
    replacements = [f"={{{{{each}}}}}" for each in EXPRESSION.findall(given)] if given.startswith("=") else []
    if replacements and EXPRESSION.sub("", given).strip("=, \n"):
        raise unsupported("queryReplacement")
    if re.search(r"\$\d+:\w|;\s*\S", "".join(pieces[::2])):
        raise unsupported("query")

    def bound(text: str) -> str:
        return re.sub(r"\$(\d+)", lambda found: f"{{{{ replaced[{int(found[1]) - 1}] }}}}", literal(text))

    return name, {
        "template": "".join(f"{{{{ given[{at // 2}] }}}}" if at % 2 else bound(each) for at, each in enumerate(pieces)),
        "values": [f"={{{{{each}}}}}" for each in pieces[1::2]],
        "replacements": replacements or [each.strip() for each in given.removeprefix("=").split(",") if each],
    }


def id_called(parameters: dict[str, Any]) -> str:
    chosen = parameters.get("workflowId", "")
    return "".join(str(chosen.get("value") if isinstance(chosen, dict) else chosen).split())


def workflow_called(parameters: dict[str, Any], around: Around) -> str:
    one_of(parameters, "source", "database")
    chosen = parameters.get("workflowId")
    name = plain_name(chosen.get("cachedResultName"), 100) if isinstance(chosen, dict) else ""
    if found := around.workflows.get(id_called(parameters)) or around.workflows.get(name):
        return found
    name = name or id_called(parameters)
    raise UntranslatableError(
        Text(
            f'It calls the workflow "{name}". Import that first, and then this one again.',
            f"它调用了工作流“{name}”。请先导入那个工作流，再重新导入这一个。",
        )
    )


def sub_workflow(parameters: dict[str, Any], around: Around) -> Work:
    refuse_others(parameters, "source workflowId workflowInputs mode options.waitForSubWorkflow=True")
    props = {"workflow": workflow_called(parameters, around), "inputs": {"items": "{{ item['items'] }}"}}
    own = {"workflowInputs": parameters.get("workflowInputs"), "together": parameters.get("mode") != "each"}
    return Work("workflow", own, {"type": "subflow", "props": props})
