"""Reading a document, and finding passages in knowledge bases."""

from typing import Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator

from sayso.nodes import InPath, Props, Step, Text, node, prop
from sayso.nodes.builtin.file_props import Encoding
from sayso.nodes.builtin.table_props import listed


class RetrieveProps(Props):
    knowledge: Annotated[list[str], BeforeValidator(listed)] = prop(
        "Knowledge bases", "知识库", names="knowledge", min_length=1
    )
    query: str = prop("What to look for", "查找内容", widget="textarea")
    limit: int = prop("Passages at most", "最多段落数", 5, ge=1, le=50)


class Retrieved(TypedDict):
    text: str
    passages: list[Any]
    count: int


@node(
    "retrieve",
    label=Text("Search knowledge", "检索知识库"),
    summary=Text(
        "Find the passages in a knowledge base that bear on a question, each with its source.",
        "在知识库中查找与问题相关的段落，并注明出处。",
    ),
    family="models",
    keywords="rag look up manual handbook faq 查找 搜索 手册 制度",
    example={"knowledge": ["handbook"], "query": "How are travel costs claimed?"},
)
async def retrieve(props: RetrieveProps, step: Step) -> Retrieved:
    from sayso.nodes.knowledge import as_context, search

    passages = await search(step.store, props.knowledge, props.query, props.limit, local_only=step.local_only)
    return {"text": as_context(passages), "passages": passages, "count": len(passages)}


class DocumentProps(Props):
    path: InPath = prop("Document", "文档")
    ocr: Literal["auto", "always", "never"] = prop(
        "Recognise text (OCR)",
        "文字识别（OCR）",
        "auto",
        choices={
            "auto": Text("On scanned pages", "仅扫描页"),
            "always": Text("On every page", "每一页"),
            "never": Text("Never", "不识别"),
        },
    )
    encoding: Encoding | None = prop(
        "Encoding", "编码", None, help=Text("Of a text file, such as big5", "文本文件的编码，例如 big5")
    )


class DocumentText(TypedDict):
    name: str
    text: str
    pages: list[str]
    unread_pages: list[int]


@node(
    "document_read",
    label=Text("Read a document", "读取文档"),
    summary=Text(
        "Get the text of a PDF, Word, Markdown, text or HTML file, or of a scan.",
        "取出 PDF、Word、Markdown、文本、HTML 文件或扫描件中的文字。",
    ),
    family="files",
    keywords="pdf docx word ocr scan contract invoice 合同 发票 扫描件 识别",
    timeout_s=900,
    example={"path": "{{ input.file }}"},
)
def document_read(props: DocumentProps, step: Step) -> DocumentText:
    from sayso.drivers.documents.reading import read

    path = step.files.readable(props.path)
    sections = read(path, props.ocr, props.encoding)
    text = "\n\n".join(section.text for section in sections if section.text)
    return {
        "name": path.name,
        "text": text,
        "pages": [section.text for section in sections if section.page] or [text],
        "unread_pages": [section.page or 1 for section in sections if section.is_unread],
    }
