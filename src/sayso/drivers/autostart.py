"""Has the system start Sayso when the user logs in."""

import os
import plistlib
import sys
from collections.abc import Mapping
from pathlib import Path

import platformdirs

_LABEL = "sayso.serve"


def _systemd_word(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'


def _systemd(command: list[str], environment: Mapping[str, str]) -> bytes:
    lines = [
        "[Unit]",
        "Description=Sayso",
        "[Service]",
        "ExecStart=" + " ".join(_systemd_word(word).replace("$", "$$") for word in command),
        *(f"Environment={_systemd_word(f'{name}={value}')}" for name, value in environment.items()),
        "Restart=on-failure",
        # Only Sayso is told to stop, so that its browser outlives the steps that it is finishing.
        "KillMode=mixed",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join([*lines, ""]).encode()


def _launchd(command: list[str], environment: Mapping[str, str]) -> bytes:
    agent = {"Label": _LABEL, "ProgramArguments": command, "EnvironmentVariables": dict(environment)}
    return plistlib.dumps(agent | {"RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}})


def _batch(command: list[str], environment: Mapping[str, str]) -> bytes:
    lines = [
        "@echo off",
        "chcp 65001 >nul",
        *(f'set "{name}={value}"' for name, value in environment.items()),
        'start "Sayso" /min ' + " ".join(f'"{word}"' for word in command),
    ]
    return "\r\n".join([*lines, ""]).replace("%", "%%").encode()


def _paths(system: str) -> list[Path]:
    """The file, and for systemd the link that enables it."""
    if system == "darwin":
        return [Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"]
    if system == "win32":
        return [Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Startup/Sayso.cmd")]
    units = platformdirs.user_config_path() / "systemd/user"
    return [units / "sayso.service", units / "default.target.wants/sayso.service"]


def turn_on(command: list[str], environment: Mapping[str, str], system: str = sys.platform) -> Path:
    turn_off(system)
    file, *links = _paths(system)
    file.parent.mkdir(parents=True, exist_ok=True)
    # The settings may include keys.
    file.touch(mode=0o600)
    file.write_bytes({"darwin": _launchd, "win32": _batch}.get(system, _systemd)(command, environment))
    for link in links:
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(file)
    return file


def turn_off(system: str = sys.platform) -> None:
    for path in _paths(system):
        path.unlink(missing_ok=True)


def is_on() -> bool:
    return _paths(sys.platform)[0].exists()
