"""Which node of a workflow some words point at."""

from sayso.assistant import describing, patching
from sayso.assistant.outline import Raw, nodes_of
from sayso.assistant.reading.words import rx
from sayso.assistant.retrieval import nearest
from sayso.assistant.staged.state import Work


def meant(work: Work, document: Raw, words: str, among: list[Raw] | None = None) -> Raw | None:
    catalog = work.desk.space.catalog
    nodes = among or [node for node in nodes_of(document) if node["type"] not in ("input", "output")]
    urls = work.legend.all("U", words)
    if by_address := [node for node in nodes if node.get("props", {}).get("url") in urls]:
        return by_address[0]
    entries = {}
    for node in nodes:
        type, said = catalog.get(node["type"]), describing.sentence(catalog, node)
        about = f"{node['type']} {type.label.en} {type.label.zh} {type.keywords}" if type else ""
        if node["type"] == "http_request":
            about = (
                "post send submit push 发送 推送 提交"
                if describing.is_outward(catalog, node)
                else "get fetch download read 读取 获取"
            )
        extra = {
            "agent": "summary summarise AI 摘要",
            "message_send": "alert notification 通知",
            "excel_write": "export 导出",
        }
        entries[node["id"]] = (
            f"{node['id']} {node['id']} {node.get('name') or ''} {said} {about} {extra.get(node['type'], '')}"
        )
    found = nearest(
        rx(r"\bsign(?:ing)?[- ]?in\b|\blog(?:ging)?[- ]in\b|登录").sub("login sign", work.legend.words(words)),
        entries,
        1,
    )
    return patching.find(document, found[0])[0] if found else None
