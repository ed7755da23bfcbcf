"""What starts a workflow without a person. Nothing fires until `sayso schedule on`."""

from typing import Annotated, Literal, TypedDict, cast

from pydantic import AfterValidator

from sayso.flow.cron import Cron
from sayso.flow.document import Filled, TimeZone
from sayso.flow.inputs import MAIL_INPUTS
from sayso.flow.props import Fixed
from sayso.nodes import File, Props, Step, Text, node, prop


def _cron(text: str) -> str:
    Cron.parse(text)
    return text


def _country(code: str) -> str:
    import holidays

    if code not in holidays.list_supported_countries():
        raise ValueError(Text('give a country code, such as "CN"', "请填写国家代码，例如“CN”"))
    return code


class ScheduleProps(Props):
    cron: Annotated[str, Fixed, AfterValidator(_cron)] = prop("When", "时间", widget="cron")
    timezone: Annotated[TimeZone | None, Fixed] = prop("Time zone", "时区", None, widget="timezone")
    working_days: Annotated[Annotated[str, AfterValidator(_country)] | None, Fixed] = prop(
        "Working days only",
        "仅工作日",
        None,
        help=Text(
            "The country whose holidays count, such as CN. Leave the weekday as * to include make-up days.",
            "按哪个国家的节假日，例如 CN。星期填 * 才能包含调休上班日。",
        ),
    )
    on_day_off: Annotated[Literal["skip", "previous", "next"], Fixed] = prop(
        "On a day off",
        "遇到休息日",
        "skip",
        help=Text("Applies with Working days only.", "设置了“仅工作日”时生效。"),
        choices={
            "skip": Text("Skip the run", "跳过"),
            "previous": Text("Run on the working day before", "提前到上一个工作日"),
            "next": Text("Run on the next working day", "顺延到下一个工作日"),
        },
    )
    missed: Annotated[Literal["latest", "skip"], Fixed] = prop(
        "If times were missed",
        "错过时间时",
        "latest",
        choices={"latest": Text("Run the latest once", "补跑最近一次"), "skip": Text("Skip them", "跳过")},
    )
    overlap: Annotated[Literal["skip", "allow"], Fixed] = prop(
        "If the last run has not ended",
        "上次运行尚未结束时",
        "skip",
        choices={"skip": Text("Skip this time", "跳过本次"), "allow": Text("Run anyway", "照常运行")},
    )


@node(
    "trigger_schedule",
    label=Text("On a schedule", "定时"),
    summary=Text("Start at set times.", "在设定的时间自动开始。"),
    family="start",
    keywords="cron daily weekly every timer 每天 每周 每月 定时器",
    pure=True,
    example={"cron": "0 10 * * *"},
)
def trigger_schedule(props: ScheduleProps, step: Step) -> str:
    return str(step.lookup("run")["due_at"])


class WatchProps(Props):
    folder: Annotated[Filled, Fixed] = prop(
        "Folder", "文件夹", help=Text("It has to be within SAYSO_FOLDERS.", "必须位于 SAYSO_FOLDERS 之内。")
    )
    pattern: Annotated[Filled, Fixed] = prop("File names", "文件名", "*", help=Text("Such as *.xlsx", "例如 *.xlsx"))


@node(
    "trigger_file",
    label=Text("When a file arrives", "收到文件时"),
    summary=Text("Start when a file appears in a folder.", "文件夹中出现新文件时自动开始。"),
    family="start",
    keywords="watch folder new file 监控 文件夹 新文件",
    pure=True,
    example={"folder": "/srv/inbox", "pattern": "*.xlsx"},
)
def trigger_file(props: WatchProps, step: Step) -> File:
    file: File = step.lookup("input")["file"]
    return file


class MailWatchProps(Props):
    mailbox: Annotated[Filled, Fixed] = prop("Mailbox", "邮箱", names="mailbox")
    folder: Annotated[str, Fixed] = prop("Folder", "文件夹", "INBOX", pattern=r"^[^\r\n\x00]+$")
    sender: Annotated[str, Fixed] = prop("Sender contains", "发件人包含", "")
    subject: Annotated[str, Fixed] = prop("Subject contains", "主题包含", "")


class Arrived(TypedDict):
    sender: str
    sender_name: str
    subject: str
    text: str
    date: str
    attachments: list[File]


@node(
    "trigger_mail",
    label=Text("When mail arrives", "收到邮件时"),
    summary=Text("Start for each mail that arrives in a mailbox.", "邮箱每收到一封邮件就自动开始。"),
    family="start",
    keywords="imap inbox email incoming 新邮件 收件箱 来信",
    pure=True,
    example={"mailbox": "invoices", "subject": "Invoice"},
)
def trigger_mail(props: MailWatchProps, step: Step) -> Arrived:
    return cast(Arrived, {name: step.lookup("input")[name] for name in MAIL_INPUTS})
