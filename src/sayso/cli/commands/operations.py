"""Commands for whoever looks after an installation."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.service.workspace import Workspace
from sayso.text import Text

_CARRIED_OVER = ("SAYSO_", "HF_", "AWS_", "OTEL_", "OLLAMA_", "SSL_CERT_")


@app.command()
def worker(
    labels: Annotated[
        list[str] | None, typer.Option("--label", help="Also take the steps meant for this worker, such as desktop.")
    ] = None,
) -> None:
    """Run workflows and schedules, without the web app."""
    from sayso import logs
    from sayso.service.duties import serving

    logs.configure()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Workspace(serves=True, labels=tuple(labels or ())) as space, serving(space):
        while True:
            time.sleep(3600)


@app.command()
def doctor(as_json: AsJson = False) -> int:
    """Look the installation over, and say how to mend what is wrong."""
    from sayso.service.doctor import examine

    findings = examine(workspace())
    marks = {"ok": "✓", "note": "–", "problem": "✗"}
    lines = "\n".join(f"{marks[finding.state]} {finding.message}" for finding in findings)
    show(as_json, [finding.model_dump() for finding in findings], lines)
    return int(any(finding.state == "problem" for finding in findings))


@app.command()
def backup(file: Path, as_json: AsJson = False) -> None:
    """Write everything to one zip file. It holds the secret key, so keep it safe."""
    from sayso.service import backups

    backups.back_up(workspace(), file)
    words = Text(
        f"Wrote {file}. It holds the secret key: keep it safe.", f"已写入 {file}。其中包含主密钥，请妥善保管。"
    )
    show(as_json, {"file": str(file)}, words)


@app.command()
def restore(file: Path, as_json: AsJson = False) -> None:
    """Restore a backup into an empty data folder or database."""
    from sayso.service import backups

    paused = backups.restore(workspace(), file)
    warning = Text(
        f"Unfinished runs are paused ({paused}). What they did after the backup is not recorded: look before resuming.",
        f"未结束的 {paused} 个运行已暂停。备份之后它们做过的事没有记录，请核实后再继续。",
    )
    show(as_json, {"paused_runs": paused}, Text("Restored.", "已恢复。") + (warning if paused else Text("", "")))


@app.command()
def prune(
    days: Annotated[int, typer.Option(min=0, help="Keep runs that ended within this many days.")],
    as_json: AsJson = False,
) -> None:
    """Remove old runs, with their traces and files. Business keys are kept."""
    from sayso.service import retention

    removed = retention.prune(workspace(), days)
    show(as_json, {"removed": removed}, Text(f"Runs removed: {removed}.", f"已删除 {removed} 个运行。"))


@app.command()
def move_to_postgres(url: str, as_json: AsJson = False) -> None:
    """Move this data folder's SQLite database into an empty PostgreSQL database."""
    from sayso.service import backups

    rows = backups.move_to_postgres(workspace(), url)
    words = Text(
        f"Moved {rows:,} rows. Set SAYSO_DATABASE_URL, and give other machines secret.key as SAYSO_SECRET_KEY.",
        f"已迁移 {rows:,} 行。请设置 SAYSO_DATABASE_URL，并把 secret.key 的内容作为 SAYSO_SECRET_KEY 提供给其他机器。",
    )
    show(as_json, {"rows": rows}, words)


@app.command()
def autostart(switch: Literal["on", "off"], as_json: AsJson = False) -> None:
    """Start Sayso at login with the settings that are in force now, so that schedules outlive a restart."""
    from sayso.drivers import autostart

    if switch == "off":
        autostart.turn_off()
        show(as_json, {"file": None}, Text("Sayso will not start at login.", "登录时不再自动启动 Sayso。"))
        return
    settings = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_CARRIED_OVER) or name.upper().endswith(("_API_KEY", "_PROXY")) or name in ("PATH", "LANG")
    }
    settings["SAYSO_HOME"] = str(workspace().settings.home)
    file = autostart.turn_on([sys.executable, "-m", "sayso", "serve", "--no-browser"], settings)
    show(
        as_json,
        {"file": str(file)},
        Text(f"Sayso starts at your next login: {file}", f"下次登录时将自动启动 Sayso：{file}"),
    )
