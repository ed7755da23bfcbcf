"""What a workflow gives, changes outside, lacks and has not yet shown."""

from sayso.assistant.effects import is_outward
from sayso.assistant.gaps import OPEN_QUESTIONS
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.readback.sentences import GAP, sentence, shown
from sayso.flow.declaration import Catalog
from sayso.flow.editing import Json, nodes_of
from sayso.text import Text

NOT_RUN = Text("It has not been run.", "尚未运行过。")


def effects(catalog: Catalog, document: Json) -> list[str]:
    found = [sentence(catalog, node) for node in nodes_of(document) if is_outward(catalog, node)]
    if any(node["type"].startswith(("browser_", "desktop_", "android_")) for node in nodes_of(document)):
        from sayso.service.browser.pages import PERMISSION

        found.append(str(PERMISSION))
    return found


def outputs(catalog: Catalog, document: Json) -> list[str]:
    files = [
        shown(node.get("props", {}).get("path", str(type.label)))
        for node in nodes_of(document)
        if (type := catalog.get(node["type"])) and type.output.kind == "file" and type.family != "start"
    ]
    has_result = any(node["type"] == "output" for node in document["nodes"])
    return files or [str(Text("The result, shown with the run", "结果（显示在运行记录中）"))] * has_result


def missing(document: Json) -> list[Text]:
    """What the marked gaps ask for."""
    nodes = [node for node in document["nodes"] if node["id"] != OPEN_QUESTIONS and node["type"] != "table_query"]
    return [
        Text(f"I need {what}.", f"请提供：{what}。")
        for what in dict.fromkeys(GAP.findall(compact(nodes).replace('\\"', '"')))
    ]


def unverified(catalog: Catalog, document: Json) -> list[Text]:
    """What passing the checker does not show."""
    found = [NOT_RUN]
    for node in nodes_of(document):
        words, type = sentence(catalog, node), catalog.get(node["type"])
        if node["type"] == "trigger_schedule":
            found.append(Text("The schedule stays off until you turn it on.", "定时需要你手动开启后才会生效。"))
        elif is_outward(catalog, node):
            found.append(
                Text(f"Not tried, and a rehearsal will not try it: {words}", f"未经尝试，演练也不会执行：{words}")
            )
        elif node["type"] == "http_request":
            found.append(
                Text(
                    f"The reply may differ from what later steps expect: {words}",
                    f"返回内容可能与后续步骤的预期不同：{words}",
                )
            )
        elif type and type.family == "models":
            found.append(Text(f"A model's answer can be wrong: {words}", f"模型的回答可能有误：{words}"))
    if not document.get("checks"):
        found.append(Text("No check tests the result.", "没有用于核对结果的检查。"))
    return found
