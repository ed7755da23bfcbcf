"""Word and Excel files as PDF, through an office program that is installed."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from sayso.errors import StepError
from sayso.text import Text

OnCancel = Callable[[Callable[[], object]], None]

WORD = (".docx", ".doc", ".rtf", ".odt")
EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
# A file may link to others on this machine, which must not end up in the PDF.
_SETTINGS = (
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Writer/Content/Update", "Link", "2"),
    ("Calc/Content/Update", "Link", "1"),
)
_PLACES = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")
# Macros are off, links are not followed, and a wrong password makes a locked file fail where it would ask for one.
_WITH_OFFICE = """$ErrorActionPreference = 'Stop'
$app = New-Object -ComObject "$env:SAYSO_APP.Application"
try {
  $app.AutomationSecurity = 3; $app.DisplayAlerts = 0
  if ($env:SAYSO_APP -eq 'Word') {
    $file = $app.Documents.Open($env:SAYSO_FROM, $false, $true, $false, '-')
    $file.ExportAsFixedFormat($env:SAYSO_TO, 17)
  } else {
    $file = $app.Workbooks.Open($env:SAYSO_FROM, 0, $true, 5, '-')
    $file.ExportAsFixedFormat(0, $env:SAYSO_TO)
  }
  $file.Close(0)
} finally { $app.Quit() }"""
# A second LibreOffice with the same profile would hand its work to the first and report nothing.
_one_at_a_time = threading.Lock()


def libreoffice() -> str | None:
    return shutil.which("soffice", path=os.pathsep.join([os.environ.get("PATH", ""), *_PLACES]))


def _has_office(app: str) -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CLASSES_ROOT, f"{app}.Application"):
            return True
    return False


@cache
def _profile() -> TemporaryDirectory[str]:
    """Not the person's own, whose LibreOffice may be open. It is slow to make, so it lasts as long as the process."""
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    Path(folder.name, "user").mkdir()
    Path(folder.name, "user", "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return folder


def _command(app: str, copy: Path, name: str) -> list[str]:
    if program := libreoffice():
        options = [f"-env:UserInstallation={Path(_profile().name).as_uri()}", "--headless", "--norestore"]
        return [program, *options, "--convert-to", "pdf", "--outdir", str(copy.parent), str(copy)]
    if _has_office(app):
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", _WITH_OFFICE]
    message = Text(
        f'Making a PDF of "{name}" needs LibreOffice, which is free, or Microsoft {app} on Windows. '
        "Install one on the machine that runs Sayso.",
        f"把“{name}”转为 PDF 需要 LibreOffice（免费），或 Windows 上的 Microsoft {app}。"
        "请在运行 Sayso 的电脑上安装其中之一。",
    )
    raise StepError("MISSING_PROGRAM", message)


def to_pdf(source: Path, target: Path, on_cancel: OnCancel, name: str) -> None:
    """`name` is what the person calls the source."""
    with source.open("rb") as file:
        # LibreOffice would print anything else as plain text.
        if source.suffix.lower() not in (*WORD, *EXCEL) or not file.read(5).startswith(_SIGNATURES):
            raise _not_convertible(name)
    app = "Word" if source.suffix.lower() in WORD else "Excel"
    cancelled = threading.Event()
    on_cancel(cancelled.set)
    with _one_at_a_time, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy, made = Path(shutil.copyfile(source, Path(folder, f"file{source.suffix}"))), Path(folder, "file.pdf")
        settings = os.environ | {"SAYSO_APP": app, "SAYSO_FROM": str(copy), "SAYSO_TO": str(made)}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            _command(app, copy, name), env=settings, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        ) as process:
            while process.poll() is None:
                if cancelled.wait(0.05):
                    _end(process)
                    raise _not_convertible(name)
        if not made.is_file():
            raise _not_convertible(name)
        shutil.copyfile(made, target)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """The command is a launcher, so its children must go too."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        os.killpg(process.pid, signal.SIGKILL)


def _not_convertible(name: str) -> StepError:
    message = Text(
        f'"{name}" could not be made into a PDF. Give a Word or Excel file that opens without a password.',
        f"无法把“{name}”转为 PDF。请提供无需密码即可打开的 Word 或 Excel 文件。",
    )
    return StepError("BAD_FILE", message)
