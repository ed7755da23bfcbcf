"""Each page is loaded in a real browser and judged as a step would judge it."""

import asyncio

from sayso.drivers.screens.browser.browser import Browser
from sayso.drivers.screens.obstacles import obstacle_in
from sayso.drivers.screens.screen import Action
from tests.support.flows import gives, line, step
from tests.support.pages import clicks, codes, opens, reads, types
from tests.support.remote import Reply

HUMAN, LOGIN = "CAPTCHA_NEED_HUMAN", "REQUIRE_LOGIN"
READ, CLICK, TYPE = Action("read", "#it"), Action("click", "#it", "clickable"), Action("type", "#it", "editable")
SIGN_IN = "<h1>Sign in</h1><form><input name=user><input type=password>{}<button id={}>Sign in</button></form>"

CASES = [
    (HUMAN, READ, "<h1>Verify you are human</h1><p>Complete the action below."),
    (HUMAN, READ, "<p>Enter the 6-digit code we sent to your phone</p><input name=code><button>Go</button>"),
    (HUMAN, READ, "<input autocomplete=one-time-code>"),
    (HUMAN, READ, "<div class=g-recaptcha style='height:80px'></div>"),
    (HUMAN, READ, "<p>Insert your security key and touch it."),
    (HUMAN, READ, "<input placeholder=短信验证码><button>确定</button>"),
    (HUMAN, READ, "<p>请按住滑块，拖动到最右边"),
    (HUMAN, READ, "<h2>人脸识别</h2>"),
    (HUMAN, READ, "<p>请插入U盾后继续"),
    (HUMAN, READ, Reply("<h1>Are you a robot?</h1>", 403)),
    (HUMAN, READ, "<h1 id=it>安全验证</h1><input name=captcha>"),
    (HUMAN, CLICK, SIGN_IN.format("<input placeholder=验证码>", "it")),
    (HUMAN, TYPE, SIGN_IN.format("<input id=it name=otp>", "go")),
    (None, TYPE, SIGN_IN.format("<input id=it name=company><input name=captcha>", "go")),
    (None, CLICK, SIGN_IN.format("<input name=captcha value=7KQ2>", "it")),
    (None, CLICK, "<form><button id=it>Search</button></form><form><input name=captcha></form>"),
    (None, READ, "<h1>帮助</h1><p id=it>收不到短信验证码？请检查手机号。</p>"),
    (None, READ, "<h1>Orders</h1><p>Your verification code settings are under Account. We use no captcha."),
    (None, READ, "<h1>订单</h1><p>验证码服务 订单 3 笔</p>"),
    (None, READ, "<p id=it>To sign in, enter the verification code we sent. 请输入验证码。</p><input name=q>"),
    (None, CLICK, "<label>Discount code <input></label><label>Postal code <input></label><button id=it>OK</button>"),
    (None, READ, "<h1>What to do when your account is locked</h1><p id=it>Too many requests can cause it."),
    (None, CLICK, "<button id=it>Go</button><input name=captcha hidden><input type=hidden name=otp>"),
    (None, CLICK, SIGN_IN.format("", "renamed")),
    (LOGIN, READ, SIGN_IN.format("", "go")),
    (LOGIN, CLICK, "<h1>登录已过期，请重新登录</h1>"),
    (LOGIN, CLICK, Reply("", 302, {"Location": "/login"})),
    ("RATE_LIMITED", READ, Reply("<p id=it>Slow down", 429)),
    ("RATE_LIMITED", CLICK, "<p role=alert>操作过于频繁，请稍后再试</p><button id=it>保存</button>"),
    ("ACCOUNT_WARNING", READ, "<h1>Your account has been suspended</h1>"),
    ("ACCOUNT_WARNING", READ, "<p>检测到您的账号存在异常，部分功能已暂停，请联系客服处理。"),
    ("PERMISSION_DENIED", READ, Reply("<p>No.", 403)),
    ("PERMISSION_DENIED", READ, "<h1>没有权限</h1>"),
]


def test_what_is_an_obstacle_and_what_only_mentions_one(space, remote):
    remote.routes |= {f"/{n}": page for n, (*_, page) in enumerate(CASES)} | {"/login": SIGN_IN.format("", "go")}

    async def judged():
        async with Browser.opened(space.store, "test") as browser:
            await browser.start(None)
            for n, (_, action, page) in enumerate(CASES):
                await browser.page.goto(f"{remote.url}/{n}")
                sight = await browser.look(action)
                obstacle = obstacle_in(sight, action, is_ready=bool(sight.target.visible))
                yield obstacle and obstacle.code, action, page

    async def listed():
        return [each async for each in judged()]

    assert asyncio.run(listed()) == CASES


def test_a_challenge_is_asked_about_until_it_is_gone(run, answer, remote):
    remote.routes[
        "/"
    ] = """<form method=post action=/in><input id=user><input name=captcha id=code><button>Sign in</button>
    </form><script>setInterval(async () => code.value = await (await fetch('/person')).json(), 100)</script>"""
    remote.routes |= {"/person": Reply(b'""'), "/in": "<p>Welcome"}
    flow = line(opens(remote.url + "/"), types("#user", "li"), clicks("button"), reads("p"), gives("{{ read }}"))
    first = run(flow, consent=True)
    assert (first.status, codes(first), first.steps["type"]) == ("waiting_human", [HUMAN], "done")
    second = answer(first, "done")
    assert codes(second) == [HUMAN] and second.next_actions[0].id != first.next_actions[0].id
    remote.routes["/person"] = Reply(b'"7KQ2"')
    assert answer(second, "done").output == "Welcome"
    assert [call.content for call in remote.calls_to("/in")] == [b"captcha=7KQ2"]


def test_a_rate_limit_stops_the_batch_and_resuming_sends_the_refused_item(run, resume, remote):
    def save(call):
        return Reply("<p>Later", 429) if len(remote.calls_to("/save")) == 2 else Reply("", 303, {"Location": "/"})

    remote.routes |= {"/": "<form method=post action=/save><input name=n><button>Save</button></form>", "/save": save}
    body = line(types("input", "{{ item }}"), clicks("button"))
    each = step("each", "foreach", items=[1, 2, 3], body=body, on_item_error="continue")
    stopped = run(line(opens(remote.url + "/"), each), consent=True)
    assert (stopped.status, codes(stopped), len(remote.calls_to("/save"))) == ("failed", ["RATE_LIMITED"], 2)
    assert resume(stopped).status == "success"
    assert [call.content for call in remote.calls_to("/save")] == [b"n=1", b"n=2", b"n=2", b"n=3"]
