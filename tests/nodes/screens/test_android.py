"""Against a stand-in for uiautomator2's device. No real device has been tried."""

from types import SimpleNamespace
from unittest.mock import create_autospec
from xml.sax.saxutils import quoteattr

import pytest
import uiautomator2
from PIL import Image

from sayso.store import secrets
from tests.support.flows import gives, line, step
from tests.support.pages import codes

APP = "com.example.erp"
OPEN = step("open", "android_open", package=APP)
SEND = step("send", "android_tap", selector="提交", timeout_s=2)


class Phone:
    """One screen: a box, a button and a result. Calls are held to the real class's signatures."""

    def __init__(self):
        self.hint, self.text, self.is_focused, self.sent, self.drops_tap = "单号", "", False, [], False
        self.device = device = create_autospec(uiautomator2.Device, instance=True)
        device.serial, device.info = "A1", {"screenOn": True}
        device.app_list.return_value, device.app_current.return_value = [APP], {"package": APP}
        device.dump_hierarchy.side_effect, device.shell.side_effect = self._hierarchy, self._shell
        device.screenshot.side_effect = lambda: Image.new("RGB", (400, 400), "white")
        device.side_effect = lambda focused: SimpleNamespace(set_text=lambda text: setattr(self, "text", text))

    def _hierarchy(self):
        return f"""<hierarchy><node class="android.widget.EditText" resource-id="{APP}:id/number" hint="{self.hint}"
            text={quoteattr(self.text or self.hint)} focused="{str(self.is_focused).lower()}" bounds="[0,0][400,100]"/>
          <node class="android.widget.Button" text="提交" enabled="true" bounds="[0,100][400,200]"/>
          <node class="android.widget.TextView" resource-id="{APP}:id/count" text="已提交 {len(self.sent)} 笔"
            bounds="[0,200][400,300]"/></hierarchy>"""

    def _shell(self, command):
        if command == ["input", "tap", "200", "50"]:
            self.is_focused = True
        elif command == ["input", "tap", "200", "150"]:
            self.sent.append(self.text)
            if self.drops_tap:
                raise ConnectionResetError("unplugged")
        return SimpleNamespace(exit_code=0, output="")


@pytest.fixture
def phone(monkeypatch):
    phone = Phone()
    monkeypatch.setattr(uiautomator2, "connect", lambda serial: phone.device)
    return phone


def test_an_app_is_opened_filled_in_and_read(space, run, phone):
    secrets.put(space.store, "number", "A-1")
    flow = line(
        OPEN,
        step("type", "android_input", selector=f"@{APP}:id/number", input_value="{{ secrets.number }}"),
        step("swipe", "android_swipe"),
        SEND,
        step("read", "android_read", selector="//android.widget.TextView"),
        step("back", "android_press"),
        step("picture", "android_screenshot"),
        gives("{{ read }}"),
    )
    result = run(flow, consent=True)
    assert (result.errors, result.output, phone.sent) == ([], "已提交 1 笔", ["A-1"])
    phone.device.swipe.assert_called_once_with(0.5, 0.75, 0.5, 0.25, duration=0.1)
    phone.device.shell.assert_called_with(["input", "keyevent", "KEYCODE_BACK"])
    picture = Image.open(result.artifacts.files[0])
    assert (picture.getpixel((200, 50)), picture.getpixel((200, 350))) == ((0x33,) * 3, (255,) * 3)


def test_a_tap_without_an_answer_is_settled_by_verify_or_a_person(run, phone):
    phone.drops_tap = True
    verify = {"type": "android_read", "props": {"selector": f"@{APP}:id/count"}, "expect": "'1' in result"}
    assert run(line(OPEN, SEND | {"verify": verify}), consent=True).status == "success"
    assert codes(run(line(OPEN, SEND), consent=True)) == ["OUTCOME_UNKNOWN"]
    assert len(phone.sent) == 2


def test_a_text_message_code_goes_to_a_person(run, answer, phone):
    phone.hint = "短信验证码"
    asking = run(line(OPEN, SEND), consent=True)
    assert (codes(asking), phone.sent) == (["CAPTCHA_NEED_HUMAN"], [])
    phone.text = "482913"
    assert (answer(asking, "done").status, phone.sent) == ("success", ["482913"])


def test_the_preflight(run, phone):
    assert codes(run(line(step("open", "android_open", package="com.example.other")))) == ["APP_NOT_FOUND"]
    phone.device.info = {"screenOn": False}
    assert codes(run(line(OPEN))) == ["DEVICE_NOT_READY"]


def test_a_form_that_a_person_sent_with_the_code_is_not_tapped_again(run, answer, phone):
    phone.text, shown = "A-1", phone._hierarchy
    code = '<node class="android.widget.EditText" hint="短信验证码" text="短信验证码" bounds="[0,300][400,400]"/>'
    phone.device.dump_hierarchy.side_effect = lambda: shown().replace("</hierarchy>", f"{code}</hierarchy>")
    asking = run(line(OPEN, SEND), consent=True)
    assert codes(asking) == ["CAPTCHA_NEED_HUMAN"]
    phone.text, phone.sent, code = "", ["A-1"], ""
    assert (codes(answer(asking, "done")), phone.sent) == (["OUTCOME_UNKNOWN"], ["A-1"])
