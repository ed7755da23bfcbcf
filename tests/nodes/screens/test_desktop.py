"""On a real GTK program, in an X server and a session bus of the test's own."""

import os
import shutil
import subprocess

import pytest
from PIL import Image

from sayso.drivers.screens.desktop import is_password_box
from tests.support.flows import gives, line, step
from tests.support.processes import eventually

needs_desktop = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "dbus-daemon", "zenity"))), reason="needs Xvfb, dbus, at-spi2-core and zenity"
)


@pytest.fixture
def desktop(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], **quiet) as display:
        monkeypatch.setenv("DISPLAY", f":{display.stdout.readline().strip()}")
        with subprocess.Popen(["dbus-daemon", "--session", "--print-address"], **quiet) as bus:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
            yield
            bus.terminate()
        display.terminate()


@needs_desktop
def test_a_form_is_filled_in_and_sent_after_a_restart(cli, desktop, tmp_path, monkeypatch):
    form, sent = tmp_path / "claim", tmp_path / "sent.txt"
    form.write_text(
        "#!/bin/sh\nexec zenity --forms --title='New claim' --add-entry=Name --add-entry=Key "
        f"--add-combo=Region --combo-values='North|South' > {sent}\n"
    )
    form.chmod(0o700)
    monkeypatch.setenv("SAYSO_PROGRAMS", os.pathsep.join([str(form), "zenity"]))
    monkeypatch.setenv("SAYSO_PACE", "0.05-0.1")
    cli("secret", "set", "key", stdin="tangerine-sesame")
    flow = line(
        step("launch", "desktop_launch", program=str(form)),
        step("absent", "desktop_window", title="Old claim", timeout_s=0.3, on_error="continue"),
        step("window", "desktop_window", title="claim"),
        step("name", "desktop_input", selector="label=Name", input_value="张三"),
        step("key", "desktop_input", selector="label=Key", input_value="{{ secrets.key }}"),
        step("region", "desktop_select", selector="label=Region", option="South"),
        step("read", "desktop_read", selector="label=Name"),
        step("gone", "desktop_read", selector="button[name='Send']", timeout_s=0.3, on_error="continue"),
        step("picture", "desktop_screenshot"),
        step("ok", "desktop_click", selector="button[name='OK']"),
        gives("{{ [launch.title, read] }}"),
    )
    asking = cli("run", flow, status=3)
    assert (asking["status"], sent.read_text()) == ("confirmation_required", "")
    result = cli("answer", asking["run_id"], "confirm")
    assert result["output"] == ["New claim", "张三"]
    assert [warning["code"] for warning in result["warnings"]] == ["WINDOW_NOT_FOUND", "UI_NOT_READY"]
    assert eventually(sent.read_text) == "张三|tangerine-sesame|South\n"
    colours = {colour: count for count, colour in Image.open(result["artifacts"]["files"][0]).getcolors(100_000)}
    assert colours[0x33, 0x33, 0x33] > 2000


@needs_desktop
def test_a_sign_in_window_is_left_to_a_person(cli, desktop, monkeypatch):
    monkeypatch.setenv("SAYSO_PROGRAMS", "zenity")
    form = ["--forms", "--title=Ledger", "--text=Sign in", "--add-entry=Name", "--add-password=Key", "--timeout=30"]
    flow = line(
        step("launch", "desktop_launch", program="zenity", arguments=form),
        step("total", "desktop_read", selector="label=Total", timeout_s=0.5),
    )
    assert cli("run", flow, "--yes", status=3)["errors"][0]["code"] == "REQUIRE_LOGIN"


@pytest.mark.parametrize(
    ("raw", "label", "is_password"),
    [
        ({"ax_role": "AXTextField", "ax_subrole": "AXSecureTextField"}, "", True),
        ({"ax_role": "AXTextField", "AXValue": "Reset the password"}, "Subject", False),
        ({"control_type_id": 50004, "class_name": "PasswordBox"}, "", True),
        ({"control_type_id": 50004, "class_name": "Edit"}, "登录密码", True),
        ({"control_type_id": 50004, "class_name": "Edit", "automation_id": "txtPwd"}, "", True),
        ({"control_type_id": 50004, "class_name": "Edit"}, "User", False),
    ],
)
def test_a_password_box_as_macos_and_windows_describe_it(raw, label, is_password):
    assert is_password_box(raw, label) is is_password


def test_only_listed_programs_start(run, tmp_path):
    result = run(line(step("launch", "desktop_launch", program="touch", arguments=[str(tmp_path / "made")])))
    assert result.errors[0].code == "PROGRAM_NOT_ALLOWED" and not (tmp_path / "made").exists()
