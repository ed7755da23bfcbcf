"""Screens that Sayso must not work through: challenges, sign-in walls, rate limits and warnings.

A page that only mentions such a thing is none of them. So words count at once only where they are the whole
of a heading or stand in an alert, and otherwise only on a short screen where the wanted element never came.
"""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from sayso.drivers.screens.screen import Action, Sight
from sayso.text import Text

_SHORT_SCREEN = 500
# How much else a heading may say and still be about the phrase, as in "429 Too Many Requests".
_HEADING_SLACK = 10


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_CODE_FIELD = _any_of(
    r"captcha|one.?time.?(code|pass)|(?<![a-z])(t?otp|2fa|mfa|yzm|vcode)(?![a-z])",
    r"(verif(y|ication)|sms|authenticat(ion|or)|\d.digit).?code",
    r"验证码|驗證碼|动态(口令|密码|码)|短信校验码",
)
_CHALLENGE_DEMAND = _any_of(
    r"(verify|confirm|prove) (that )?you( are|['’]re) (a )?(human|not a robot)|I['’]?m not a robot|are you a robot",
    r"(enter|type) the (\S+ ){0,3}(code|characters|letters|text) (that )?(we|sent|shown|you see|from your|in the)",
    r"(enter|type) (the|your) (\d.digit|one.time|verification|sms) (\w+ )?(code|password)",
    r"(complete|solve) the (captcha|security check|puzzle)|(drag|slide) (the slider|to verify)",
    r"(insert|touch|tap|plug in) your (usb |security |hardware )+(key|token)|(scan|verify) your (face|fingerprint)",
    r"(use|verify with) your (face|fingerprint)|touch the fingerprint sensor|look (at|into) the camera",
    r"请(输入|填写).{0,12}(验证码|动态口令)|请(先)?(完成|进行|通过).{0,6}(验证|人脸识别|刷脸|指纹识别)",
    r"(拖动|按住).{0,4}滑块|向右滑动.{0,6}验证|请依次点击|请(验证|按压).{0,2}指纹|请.{0,6}(正对|对准).{0,4}(摄像头|屏幕|框)",
    r"请插入.{0,6}(U\s?盾|U\s?Key|USB\s?Key|密钥|证书)",
)
_CHALLENGE_HEADING = _any_of(
    _CHALLENGE_DEMAND.pattern,
    r"^(security check|human verification|captcha|(two|2).(factor|step) (authentication|verification))$",
    r"^(face|facial|fingerprint|identity) (verification|check|recognition)( required)?$|^verify your identity$",
    r"^(安全|人机|短信|人脸|指纹|身份|滑块|二次|刷脸)(验证|识别|核验)$",
)
_SIGN_IN_DEMAND = _any_of(
    r"(session|login|sign.in) (has )?(expired|timed out)|(log|sign) ?in again|you('ve| have) been (logged|signed) out",
    r"(log|sign) ?in to continue|(登录|会话)(状态|信息)?已?(过期|失效|超时)|请(重新|先|扫码)登录",
)
_SIGN_IN = _any_of(r"(log|sign).?(in|on)|登\s?[录錄陆]")
_SIGN_OUT = _any_of(r"(log|sign).?(out|off)|退出|注销|登出")
_SIGN_IN_PATH = _any_of(r"/((log|sign)[_-]?(in|on)|sso|authorize)\b")
_SIGN_IN_SELECTOR = _any_of(_SIGN_IN.pattern, r"user|pass|pwd|account|e-?mail|用户|账[号户]|密码")
_OTHER_WAY_IN = _any_of(r"password|密码|cancel|取消|cookie")
_RATE_LIMIT = _any_of(
    r"too many (requests|attempts)|rate limit (exceeded|reached)|(being|been|are) rate.limited",
    r"(访问|操作|请求|提交)(过于|太过?)?频繁(.请稍后[再重]试)?|(访问|请求)频率(过高|过快|超限)",
)
_ACCOUNT_WARNING = _any_of(
    r"(your )?account (has been |is |was )?(temporarily )?(suspended|locked|disabled|banned|restricted)",
    r"(unusual|suspicious) activity (was |has been )?(detected|on your account)",
    r"(您的)?[账帐][号户](存在|出现|已被?|被)?(异常|风险|冻结|封禁|锁定|停用|限制)",
)
_DENIED = _any_of(
    r"(access|permission) (is )?denied|403 forbidden|^forbidden$",
    r"you (do not|don['’]t) have (permission|access)( to \w+ this \w+)?",
    r"(没有|无)(访问|操作)?权限|无权(访问|操作|查看)|权限不足|(拒绝|禁止)访问|访问被拒绝",
)


@dataclass(frozen=True)
class Obstacle:
    code: str
    message: Text
    # With none, a person can clear it.
    halts: Literal["batch", "run"] | None = None
    # Otherwise it only explains an element that never came.
    is_certain: bool = True


_CHALLENGE = Text(
    "The screen asks for a check that only a person may pass, such as a captcha or a one-time code.",
    "页面要求进行只能由本人完成的验证（如验证码、短信码、人脸或 U 盾）。",
)
_LOGIN = Text("The system wants someone to sign in.", "系统要求登录，或登录已过期。")
SIGNED_OUT = Obstacle(
    "REQUIRE_LOGIN",
    Text(
        "The system answered this step by asking to sign in, so it probably did not go through.",
        "执行该步骤时系统要求重新登录，因此很可能没有提交成功。",
    ),
)
RATE_LIMITED = Obstacle(
    "RATE_LIMITED",
    Text(
        "The system says that there are too many requests, so Sayso stopped. Resume later, at a slower pace.",
        "系统提示操作过于频繁，已停止。请稍后放慢节奏再继续。",
    ),
    "batch",
)
_WARNED = Text(
    "The system shows a warning about the account, so the run stopped. Look into it before resuming.",
    "系统提示账号异常，运行已停止。请先查明原因再继续。",
)
PERMISSION_DENIED = Obstacle(
    "PERMISSION_DENIED",
    Text(
        "The system denied permission, so the run stopped. Ask its administrator for access.",
        "系统提示没有权限，运行已停止。请向该系统的管理员申请权限。",
    ),
    "run",
)


def asks_for_code(hint: str) -> bool:
    """Whether a box with this label is for a captcha or a one-time code."""
    return bool(_CODE_FIELD.search(hint))


def is_signing_in(sight: Sight) -> bool:
    """Whether the action's element belongs to a sign-in form."""
    is_beside_password = any(field.is_password and field.is_beside_target for field in sight.fields)
    return is_beside_password or bool(_SIGN_IN.search(sight.target.text))


def signs_in_or_out(sight: Sight, action: Action) -> bool:
    return is_signing_in(sight) or bool(_SIGN_OUT.search(f"{sight.target.text} {action.selector}"))


def is_sign_in_address(url: str) -> bool:
    return bool(_SIGN_IN_PATH.search(urlsplit(url).path))


def demands_sign_in(sight: Sight) -> bool:
    return _login(sight, Action("wait")) is True


def obstacle_in(sight: Sight, action: Action, is_ready: bool) -> Obstacle | None:
    """What stands in the action's way, if anything. `is_ready` says whether its element is there."""
    challenge = _challenge(sight, action, is_ready)
    if challenge:
        return Obstacle("CAPTCHA_NEED_HUMAN", _CHALLENGE)
    if sight.status == 429:
        return RATE_LIMITED
    found = [] if challenge is None else [Obstacle("CAPTCHA_NEED_HUMAN", _CHALLENGE, is_certain=False)]
    for words, stop in (
        (_ACCOUNT_WARNING, Obstacle("ACCOUNT_WARNING", _WARNED, "run")),
        (_RATE_LIMIT, RATE_LIMITED),
        (_DENIED, PERMISSION_DENIED),
    ):
        if any(map(words.search, sight.alerts)) or _is_headline(words, sight):
            return stop
        if not is_ready and _says(words, sight):
            found.append(Obstacle(stop.code, stop.message, stop.halts, is_certain=False))
    if not is_ready and (login := _login(sight, action)) is not None:
        found.insert(0 if login else len(found), Obstacle("REQUIRE_LOGIN", _LOGIN, is_certain=login))
    elif sight.status == 403 and not any(field.is_password for field in sight.fields):
        return PERMISSION_DENIED
    return found[0] if found else None


def _is_headline(words: re.Pattern[str], sight: Sight) -> bool:
    lines = [*sight.headings, sight.text.strip()] if len(sight.text) <= _SHORT_SCREEN else []
    return any((found := words.search(line)) and len(line) - len(found[0]) <= _HEADING_SLACK for line in lines)


def _says(words: re.Pattern[str], sight: Sight) -> bool:
    return len(sight.text) <= _SHORT_SCREEN and bool(words.search(f"{sight.title}\n{sight.text}"))


def _challenge(sight: Sight, action: Action, is_ready: bool) -> bool | None:
    """True if one is certainly in the way, False if perhaps, and None if not."""
    boxes = [field for field in sight.fields if asks_for_code(field.hint)]
    is_named = _is_headline(_CHALLENGE_HEADING, sight) or any(map(_CHALLENGE_DEMAND.search, sight.alerts))
    is_demanded = _says(_CHALLENGE_DEMAND, sight)
    if not boxes and (is_named or is_demanded) and len(sight.fields) == 1 and not sight.fields[0].is_password:
        boxes = sight.fields if is_named or re.search(r"code|码|^\s*$", sight.fields[0].hint, re.IGNORECASE) else []
    unfilled = [box for box in boxes if box.is_empty]
    if boxes and not unfilled:
        return None
    is_whole_screen = (is_named or (is_demanded and bool(unfilled))) and len(sight.fields) == len(boxes)
    if not is_ready:
        if unfilled or sight.has_captcha_widget or is_named:
            # On a long page it may belong to a form that nobody means to use, while the element is only slow.
            return is_named or len(sight.text) <= _SHORT_SCREEN
        return False if is_demanded else None
    if action.verb == "type":
        return any(box.is_target for box in unfilled) or None
    if action.verb in ("click", "press"):
        submits = action.verb == "press" or (sight.target.is_button and not _OTHER_WAY_IN.search(sight.target.text))
        is_guarded = sight.has_captcha_widget or is_named or any(box.is_beside_target for box in unfilled)
        return (submits and is_guarded) or None
    return (is_whole_screen and action.only_looks and action.verb != "capture") or None


def _login(sight: Sight, action: Action) -> bool | None:
    passwords = [field for field in sight.fields if field.is_password]
    if any(not field.is_empty for field in passwords):
        return None
    if _is_headline(_SIGN_IN_DEMAND, sight) or any(map(_SIGN_IN_DEMAND.search, sight.alerts)):
        return True
    if _SIGN_IN_SELECTOR.search(action.selector or "") and not action.only_looks:
        return None  # the workflow is signing in itself, and it is the form that changed
    is_demanded = _says(_SIGN_IN_DEMAND, sight)
    is_form = len(passwords) == 1 and len(sight.fields) <= 4 and len(sight.text) <= 4 * _SHORT_SCREEN
    if sight.status == 401 or (is_form and (sight.was_redirected or is_demanded)):
        return True
    return False if is_demanded or (is_form and action.only_looks and _SIGN_IN.search(sight.text)) else None
