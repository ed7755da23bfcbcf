"""Commands. Each counts only as the whole message, so that "Run it on the first of the month" runs nothing."""

import re
from typing import NamedTuple

from sayso.assistant.conversation.turn import stale
from sayso.assistant.words import pattern
from sayso.text import Text

_YES = r"y|yes|yep|yeah|ok|okay|sure|right|correct|that's right|fine|是|是的|对|对的|好|好的|可以|没错|嗯|行"
_LEAD = rf"(?:(?:{_YES}|now|please|good|great|then|just|can you|could you|请|现在|那)[,，.。 ]*)*"
_IT = r"(?: (?:it|this|that|(?P<workflow>the workflow)))?"
_ON_A_FILE = r"(?: (?:on|with) (?:this|these|the(?: attached| same| new)?) (?:files?|one|sample))?"
_VALUES = r"""(?: (?:with )?(?P<values>(?:(?u:\w)+ *= *(?:"[^"]*"|\S+)[ ,]*)+)|[:：] *(?P<text>(?s:.+)))?"""
_RUN_ENDING = rf"(?: again| now)*{_ON_A_FILE}(?: again| now)*"
_IN_CHINESE = r"(?:用这[个份些]文件)?再?(?:{})(?:一[下次遍]|它|这个文件)?"
_COMMANDS = {
    "yes": _YES,
    "confirm": (
        r"(?:i )?confirm(?:ed)?(?: it| the plan| this)?(?: (?:version |v)?(?P<version>\d+))?"
        r"|确认(?:方案)?(?:第 ?(?P<version_zh>\d+) ?版)?"
    ),
    "go ahead": r"go ahead|looks good|sounds good|build it|do it|没问题|就这样",
    "accept": r"(?:accept|apply)(?: it| the change)?|接受|应用",
    "no": r"n|no|nope|不|不是|不对",
    "decline": r"reject(?: it)?|cancel(?: it)?|never mind|forget it|不要|不用|拒绝|取消|算了",
    "use it": r"use (?:it|that)(?: one)?|就?用它|就?用这个",
    "new one": r"(?:no, )?(?:make|plan|build) a new one|new|新建一个",
    "undo": r"undo(?: it| that)?|撤销",
    "save": r"save(?: it)?|保存",
    "remember": r"remember (?:it|that)|记住它?",
    "continue": r"continue(?: it| the run)?|继续(?:运行)?",
    "run": rf"(?:(?:confirm and )?(?:run|execute|start|try){_IT}{_RUN_ENDING}"
    rf"|(?:确认并)?{_IN_CHINESE.format('运行|执行|跑')}){_VALUES}",
    "rehearse": rf"(?:(?:rehearse|(?:do a )?dry[- ]run){_IT}{_RUN_ENDING}"
    rf"|{_IN_CHINESE.format('演练|试运行')}){_VALUES}",
    "diagnose": (
        r"why did (?:it|that|the run) fail|what went wrong|diagnose(?: it)?|find the cause|(?:fix|mend|repair) it"
        r"|为什么会?失败了?|哪里出错了?|查找原因|修复它?"
    ),
    "keep": r"(?:make|turn|save|keep) (?:that|this|it) (?:(?:as|into) )?a workflow|(?:把它)?(?:做成|保存为)工作流",
    "help": r"hi|hello|hey|help|thanks?(?: you)?|what can you do|你好|您好|帮助|谢谢|你能做什么",
    "run named": rf"(?:run |运行 ?)[\"“]?(?P<name>.+?)[\"”]?{_RUN_ENDING}{_VALUES}",
    "back to": r"(?:(?:go )?back to |回到 ?)[\"“]?(?P<name>.+?)[\"”]?",
}
_VALUE = re.compile(r'(\w+) *= *(?:"([^"]*)"|(\S*[^\s,]))')
_END = r"(?:,? please)?[.!?。！？吧 ]*"


class Command(NamedTuple):
    kind: str
    # What it came with: a plan's version, a workflow's name, or a run's values or text.
    given: dict[str, str]


def command_in(message: str) -> Command | None:
    for kind, source in _COMMANDS.items():
        if found := pattern(f"{_LEAD if kind != 'yes' else ''}(?:{source}){_END}").fullmatch(message):
            given = {name.removesuffix("_zh"): value for name, value in found.groupdict().items() if value}
            return Command(kind, given)
    return None


def rest_after_keeping(message: str) -> str | None:
    """What follows "make that a workflow", which is a change to make on the way."""
    found = pattern(rf"{_LEAD}(?:{_COMMANDS['keep']})\W+(.+)").fullmatch(message)
    return found[1] if found else None


def values_in(text: str) -> dict[str, str]:
    """Any other word is refused, since the run would go ahead without it."""
    if re.sub(r"(?i)\b(?:and|with|use|please)\b|\W", "", _VALUE.sub("", text)):
        message = Text(
            'Nothing was run. Give each input as name=value, or as name="several words".',
            '没有运行。请按“名称=值”给出各项输入；值中有空格时，请写成 名称="值"。',
        )
        raise stale(message)
    return {name: quoted or bare for name, quoted, bare in _VALUE.findall(text)}
