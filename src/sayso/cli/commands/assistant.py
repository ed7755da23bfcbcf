"""Commands that talk to the assistant."""

from pathlib import Path
from typing import Annotated, Literal

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import is_path, read_document
from sayso.cli.output import print_json, say, show
from sayso.cli.progress import Meter

Files = Annotated[
    list[Path] | None,
    option("Attach a file. Repeat it for several.", "附上文件，可重复多次。", "--file", metavar="FILE"),
]
InHouse = Annotated[bool, option("Ask only local models.", "只使用本地模型，数据不出内网。", "--in-house")]


@app.command(
    "draft",
    "Print a checked workflow for a request. It saves nothing, runs nothing and asks nothing.",
    "根据需求输出检查过的工作流。不保存、不运行，也不提问。",
)
def draft(
    text: Annotated[str, argument("The job, in English or Chinese.", "要做的事，中英文均可。")],
    files: Files = None,
    edit: Annotated[str | None, option("The workflow to change.", "要修改的工作流。", metavar="FILE_OR_NAME")] = None,
    in_house: InHouse = False,
    as_json: AsJson = False,
) -> int:
    import asyncio

    from sayso.assistant import drafting
    from sayso.assistant.readback.lines import step_lines
    from sayso.flow.diff import diff
    from sayso.service import library, runs

    space, before = workspace(), None
    if edit:
        before = read_document(Path(edit)) if is_path(edit) else library.read(space, edit).document
    attached = [runs.local_file(path) for path in files or []]
    with Meter() as meter:
        hooks = meter.hooks(asks=False)
        drafted = asyncio.run(drafting.draft(space, text, attached, editing=before, hooks=hooks, local_only=in_house))
    print_json(drafted.document)
    changes = [change.sentence for change in diff(before, drafted.document, space.catalog)] if before else []
    for line in [*step_lines(drafted.steps), *changes, *drafted.notes, *drafted.problems]:
        say(str(line), err=True)
    return 2 if drafted.problems else 0


@app.command("chat", "Talk to Sayso in the terminal.", "在终端里和 Sayso 对话。")
def chat(
    files: Files = None,
    resume: Annotated[bool, option("Go on with the latest conversation.", "继续上一次对话。", "--resume")] = False,
    in_house: InHouse = False,
) -> None:
    from sayso.cli.chat import converse

    converse(files or [], resume, in_house)


@app.command("score-drafts", "Measure how often your model's drafts are right.", "测量你的模型起草工作流的正确率。")
def score_drafts(
    language: Annotated[
        Literal["en", "zh"] | None, option("Only requests in this one.", "只用这种语言的需求。")
    ] = None,
    only: Annotated[
        str | None, option("A slice of the requests, such as 0:10.", "只用一部分需求，如 0:10。", metavar="FROM:TO")
    ] = None,
    requests: Annotated[
        Path | None,
        option("Your own, in the format of the built-in set.", "你自己的需求，格式同内置的测试集。", metavar="FILE"),
    ] = None,
    one_shot: Annotated[
        bool, option("The baseline: one JSON reply, three repairs.", "基线：一次生成 JSON，最多修三次。", "--one-shot")
    ] = False,
    as_json: AsJson = False,
) -> None:
    from sayso.assistant.measuring import scoring

    scores = []
    for score in scoring.score(workspace(), scoring.load(requests, language, only or ":"), one_shot=one_shot):
        scores.append(score)
        say(f"{score.verdict:8} {score.seconds:5.1f} s  {score.request}", err=as_json)
    show(as_json, [vars(score) | {"verdict": score.verdict} for score in scores], scoring.summary(scores))
