"""What the expressions and code in an n8n node's parameters name, and whether the sandbox has it."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.service.importing.translation import unsupported

EXPRESSION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_NAMED = re.compile(r"""\$(?:items)?\(\s*(["'`])(.+?)\1\s*[,)]|\$node\[\s*(["'`])(.+?)\3\s*\]|\$node\.(\w+)""")
_ENVIRONMENT = re.compile(r"""\$(?:env|vars)(?:\.|\[["'])(\w+)""")
_SECRET = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL", re.IGNORECASE)
_TEXT = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_FROM_MODEL = re.compile(rf"\$fromAI\(\s*({_TEXT})(?:\s*,\s*({_TEXT}))?(?:\s*,\s*({_TEXT}))?(\s*,\s*[^\s)])?", re.I)
_LACKING = re.compile(
    r"(?<![\w$])(\$(?:secrets|jmes[pP]ath|parameter|prevNode|item|position|response|request|pageCount"
    r"|getWorkflowStaticData|evaluateExpression|data|mode|workflow(?!\.name)|execution(?!\.id)|(?:env|vars)(?![.\[]))\b"
    r"|(?:Duration|Interval|Buffer|Intl|crypto|helpers)\.\w|(?:require|fetch|setTimeout|btoa|atob|getBinaryData\w*)\("
    r"|new URL|await |DateTime\.(?!now|local|utc|isDateTime|from(?:ISO|Millis|Seconds|JSDate|Format))\w+)"
    r"|(\)\.params\b|\]\.(?:parameter|runIndex)\b|\.file(?:Size|Type)\b|binary(?:\??\.\w+|\[[^\]]+\])\??\.data\b"
    r"|\.(?:toRelative\w*|setLocale|toSQL\w*|toRFC2822|toHTTP|toHuman|shiftTo|toISOWeekDate|toLocaleString)\("
    r"|\.toLocaleDateString\((?!(?:.en-US.)?\))|\.toLocaleTimeString\((?!(?:.en-US.(?:, *\{ *hour12: *\w+ *\})?)?\)))"
)
# The methods that n8n adds in expressions, less those that the sandbox has.
_ADDED_METHODS = re.compile(
    r"\.(base64\w+|compact|extract\w+|hash|is(?:Between|Domain|Email|Numeric|Url|Weekend|InLast|Dst)"
    r"|keepFieldsContaining|merge|quote|removeFieldsContaining|renameKeys|replaceSpecialChars|smartJoin"
    r"|to(?:Date|Float|DecimalNumber|WholeNumber|SentenceCase|TitleCase))\("
)
_OF_THE_RUN = re.compile(r"\$(now|today|env|vars|workflow|execution)\b|[Dd]ateTime|\.format\(")


def code_in(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from code_in(inner, name)
    elif isinstance(value, str):
        yield from [value] if key == "jsCode" else EXPRESSION.findall(value) if value.startswith("=") else ()


def names_in(parameters: Any) -> list[str]:
    found = (each[2] or each[4] or each[5] for code in code_in(parameters) for each in _NAMED.finditer(code))
    return list(dict.fromkeys(re.sub(r"\\(.)", r"\1", name) for name in found))


def environment_in(parameters: Any, *, secret: bool) -> list[str]:
    names = (name for code in code_in(parameters) for name in _ENVIRONMENT.findall(code))
    return [name for name in dict.fromkeys(names) if bool(_SECRET.search(name)) == secret]


def needs_the_run(parameters: Any) -> bool:
    """Whether it needs a time zone, the environment or the run's id."""
    return bool(_OF_THE_RUN.search(str(parameters)))


def asked_of_the_model(parameters: Any) -> dict[str, Any]:
    """The schema of a tool's arguments, from its calls of $fromAI."""
    properties, required = {}, []
    for found in (each for code in code_in(parameters) for each in _FROM_MODEL.finditer(code)):
        name, description, type = ((text or '""')[1:-1] for text in found.groups()[:3])
        kind = {"json": ["object", "array"], "number": "number", "boolean": "boolean"}.get(type.lower(), "string")
        properties[name] = {"type": kind} | ({"description": description} if description else {})
        required += [name] * (not found[4] and name not in required)
    return {"type": "object", "properties": properties, "required": required}


def refuse_what_the_sandbox_lacks(parameters: dict[str, Any], is_tool: bool = False) -> None:
    own = {name: value for name, value in parameters.items() if name != "tools"}
    for code in code_in(own):
        if found := _LACKING.search(code) or ("jsCode" not in own and _ADDED_METHODS.search(code)):
            raise unsupported(found[0].strip("( :"))
        if not is_tool and "$fromai" in code.lower():
            raise unsupported("$fromAI")
        if re.search(r"\bbinary\b", code) and re.search(r"\bdata\s*:\s*[^\s{]", code):
            raise unsupported("binary")
    if hidden := [name for name in environment_in(own, secret=True) if name not in own.get("secrets", ())]:
        raise unsupported(f"$env.{hidden[0]}")
