"""Pydantic's findings, said in both languages with a remedy."""

from collections.abc import Iterable

from pydantic_core import ErrorDetails

from sayso.text import Text, suggest

_WORDING = {
    "string_type": Text("give text", "请填写文本"),
    "string_too_short": Text("it cannot be empty", "不能为空"),
    "string_too_long": Text("use at most {max_length} characters", "最多 {max_length} 个字符"),
    "string_pattern_mismatch": Text("it has to match {pattern}", "格式须符合 {pattern}"),
    "int_type": Text("give a whole number", "请填写整数"),
    "float_type": Text("give a number", "请填写数字"),
    "bool_type": Text("give true or false", "请填写 true 或 false"),
    "list_type": Text("give a list", "请填写列表"),
    "dict_type": Text("give an object", "请填写对象"),
    "too_short": Text("give at least {min_length}", "至少需要 {min_length} 项"),
    "too_long": Text("give at most {max_length}", "最多 {max_length} 项"),
    "greater_than": Text("give more than {gt}", "必须大于 {gt}"),
    "greater_than_equal": Text("give at least {ge}", "不能小于 {ge}"),
    "less_than": Text("give less than {lt}", "必须小于 {lt}"),
    "less_than_equal": Text("give at most {le}", "不能大于 {le}"),
    "literal_error": Text("choose {expected}", "可选值为 {expected}"),
}
_SAME_AS = {
    "int_parsing": "int_type",
    "int_from_float": "int_type",
    "float_parsing": "float_type",
    "finite_number": "float_type",
    "bool_parsing": "bool_type",
    "model_type": "dict_type",
    "enum": "literal_error",
}


def explain(error: ErrorDetails, keys: Iterable[str] = ()) -> Text:
    """`keys` are the names that would have been right, for an unknown one."""
    place = ".".join(str(part) for part in error["loc"] if "[" not in str(part))
    if error["type"] == "missing":
        return Text(f'"{place}" is missing. Add it.', f"缺少“{place}”，请补上。")
    if error["type"] == "extra_forbidden":
        return Text(f'There is no setting "{place}".', f"没有“{place}”这一项。") + suggest(place, keys)
    context = error.get("ctx", {})
    wording = _WORDING.get(_SAME_AS.get(error["type"], error["type"]))
    if wording:
        reason = Text(wording.en.format(**context), wording.zh.format(**context).replace(" or ", " 或 "))
    elif isinstance(cause := context.get("error"), ValueError) and isinstance(cause.args[0], Text):
        reason = cause.args[0]
    else:
        reason = Text.plain(error["msg"].removeprefix("Value error, "))
    en = reason.en if reason.en.endswith((".", "?")) else reason.en + "."
    zh = reason.zh if reason.zh.endswith(("。", "？")) else reason.zh + "。"
    return Text(f'"{place}" is not valid: {en}', f"“{place}”无效：{zh}") if place else Text(en[:1].upper() + en[1:], zh)
