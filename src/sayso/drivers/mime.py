"""The text in a mail or a web archive. The email package takes a label such as gb2312 at its word, and drops 喆."""

from email.header import decode_header
from email.message import Message

from sayso.drivers.charsets import decode


def header_text(raw: str) -> str:
    # The parser keeps bytes that are not ASCII as surrogates.
    text = decode(raw.encode("utf-8", "surrogateescape"))
    return "".join(
        piece if isinstance(piece, str) else decode(piece, label) if label else piece.decode("raw-unicode-escape")
        for piece, label in decode_header(text.replace("\r", "").replace("\n", ""))
    )


def header(part: Message, name: str) -> str:
    return next((header_text(str(raw)) for key, raw in part.raw_items() if key.lower() == name), "")


def file_name(part: Message) -> str:
    readable = Message()
    for key, raw in part.raw_items():
        readable[key] = decode(str(raw).encode("utf-8", "surrogateescape"))
    name = readable.get_param("filename", header="content-disposition") or readable.get_param("name") or ""
    return decode(name[2].encode("raw-unicode-escape"), name[0]) if isinstance(name, tuple) else header_text(name)


def bodies(message: Message, content_type: str) -> list[str]:
    """Each part of this type that is not an attachment."""
    return [
        decode(content, part.get_content_charset())
        for part in message.walk()
        if part.get_content_type() == content_type
        and not part.get_filename()
        and isinstance(content := part.get_payload(decode=True), bytes)
    ]
