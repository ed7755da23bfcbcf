"""Commands for whoever looks after an installation."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.output import show
from sayso.text import Text

_CARRIED_OVER = ("SAYSO_", "HF_", "AWS_", "OTEL_", "OLLAMA_", "SSL_CERT_")


@app.command("doctor", "Look the installation over, and say how to mend it.", "检查安装情况，并给出解决办法。")
def doctor(as_json: AsJson = False) -> int:
    from sayso.service.admin.doctor import examine

    findings = examine(workspace())
    marks = {"ok": "✓", "note": "–", "problem": "✗"}
    show(as_json, findings, *(f"{marks[finding.state]} {finding.message}" for finding in findings))
    return int(any(finding.state == "problem" for finding in findings))


@app.command(
    "backup",
    "Write everything to one zip file. It holds the secret key, so keep it safe.",
    "把全部数据备份为一个 zip 文件。其中含有主密钥，请妥善保管。",
)
def backup(file: Path, as_json: AsJson = False) -> None:
    from sayso.service.admin import backups

    backups.back_up(workspace(), file)
    words = Text(
        f"Wrote {file}. It holds the secret key: keep it safe.", f"已写入 {file}。其中包含主密钥，请妥善保管。"
    )
    show(as_json, {"file": str(file)}, words)


@app.command("restore", "Restore a backup into an empty data folder or database.", "把备份恢复到空的数据目录或数据库。")
def restore(file: Path, as_json: AsJson = False) -> None:
    from sayso.service.admin import backups

    paused = backups.restore(workspace(), file)
    restored = Text("Restored.", "已恢复。")
    warning = Text(
        f"Unfinished runs are paused ({paused}). What they did after the backup is not recorded: look before resuming.",
        f"未结束的 {paused} 个运行已暂停。备份之后它们做过的事没有记录，请核实后再继续。",
    )
    show(as_json, {"paused_runs": paused}, restored + warning if paused else restored)


@app.command(
    "prune",
    "Remove old runs, with their traces and files. Business keys are kept.",
    "删除旧的运行及其记录和文件。业务键会保留。",
)
def prune(
    days: Annotated[
        int, option("Keep runs that ended within this many days.", "保留最近多少天内结束的运行。", min=0, max=10**5)
    ],
    as_json: AsJson = False,
) -> None:
    from sayso.service.admin import retention

    removed = retention.prune(workspace(), days)
    show(as_json, {"removed": removed}, Text(f"Runs removed: {removed}.", f"已删除 {removed} 个运行。"))


@app.command(
    "move-to-postgres", "Move the data into an empty PostgreSQL database.", "把数据迁移到空的 PostgreSQL 数据库。"
)
def move_to_postgres(
    url: Annotated[
        str, argument("Like postgresql://user:password@host/name", "如 postgresql://user:password@host/name")
    ],
    as_json: AsJson = False,
) -> None:
    from sayso.service.admin import backups

    rows = backups.move_to_postgres(workspace(), url)
    words = Text(
        f"Moved {rows:,} rows. Set SAYSO_DATABASE_URL, and give other machines secret.key as SAYSO_SECRET_KEY.",
        f"已迁移 {rows:,} 行。请设置 SAYSO_DATABASE_URL，并把 secret.key 的内容作为 SAYSO_SECRET_KEY 提供给其他机器。",
    )
    show(as_json, {"rows": rows}, words)


@app.command(
    "autostart",
    "Start Sayso at login. It gets the settings that are in force now, so that schedules outlive a restart.",
    "登录时自动启动 Sayso。沿用当前的设置，让定时任务在重启后继续。",
)
def autostart(switch: Literal["on", "off"], as_json: AsJson = False) -> None:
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
