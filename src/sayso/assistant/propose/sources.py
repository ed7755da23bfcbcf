"""The steps that every proposal begins with: what starts it, and reading the attached files."""

from pathlib import PurePath

from sayso.assistant.inspect import cues
from sayso.assistant.inspect.job import Job
from sayso.assistant.outline import Ids, Step, gap, input_field, ref
from sayso.assistant.propose.moves import meant
from sayso.assistant.words import has
from sayso.flow.editing import Json
from sayso.text import Text


def triggers(job: Job, ids: Ids) -> list[Step]:
    request = job.request
    if request.schedule:
        return [Step(ids.new("schedule"), "trigger_schedule", dict(request.schedule.props))]
    if has(cues.MAIL_ARRIVES, request.rest):
        mailbox = meant(job, "mailbox") or gap(Text("the mailbox to watch", "要监控的邮箱"))
        return [Step(ids.new("mail"), "trigger_mail", {"mailbox": mailbox})]
    if has(cues.FILE_ARRIVES, request.rest) and has(r"\bfiles?\b|folder|文件", request.rest):
        named = [request.phrase(span) for span in request.file_names if not PurePath(request.phrase(span)).suffix]
        folder = named[0] if named else gap(Text("the folder to watch", "要监控的文件夹"))
        return [Step(ids.new("arrived"), "trigger_file", {"folder": folder})]
    return []


def file_fields(job: Job, started_by: list[Step]) -> list[Json]:
    """A watched folder gives the first file itself."""
    is_watched = any(step.type == "trigger_file" for step in started_by)
    return [input_field(source.input, "file") for source in job.context.sources[is_watched:]]


def table_reads(job: Job) -> list[Step]:
    """Each is named as its sample is. Those that nothing uses are dropped when the proposal is grounded."""
    return [
        Step(sheet.sample.name, "excel_read", {"path": ref(f"input.{source.input}"), **sheet.options})
        for source in job.context.sources
        for sheet in source.sheets
    ]


def ids_for(job: Job) -> Ids:
    return Ids(job.before, *(sample.name for sample in job.context.samples))
