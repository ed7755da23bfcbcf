"""A small back office for the browser examples: a sign-in, paged orders, an entry form and a team's messages.

It listens on this machine only and keeps everything in memory. Under /zh/ it speaks Chinese.
"""

import datetime as dt
import json
import random
import re
import secrets
import threading
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

USER, PASSWORD = "demo", "demo-password"
PAGE_SIZE = 10
REGIONS = ("North", "South", "East", "West")

_STYLE = """body{font:15px/1.5 system-ui,sans-serif;margin:0;color:#1f2933;background:#f5f7fa}
nav{background:#243b53;color:#fff;padding:12px 32px;display:flex;gap:24px}nav a{color:#d9e2ec}
main{max-width:760px;margin:24px auto;padding:8px 32px 24px;background:#fff;border-radius:8px}
table{border-collapse:collapse;width:100%;margin:16px 0}
td,th{border-bottom:1px solid #d9e2ec;padding:6px;text-align:left}
label{display:block;margin:10px 0 2px}input,select,button{font:inherit;padding:6px 10px}button{margin-top:14px}
[role=status]{background:#e3f9e5;padding:8px 12px}[role=alert]{background:#ffe3e3;padding:8px 12px}"""


def orders_on(day: dt.date) -> list[tuple[str, str, str]]:
    """Made up, and the same whenever they are asked for: number, region and amount."""
    dice = random.Random(day.toordinal())
    return [
        (f"SO-{day:%m%d}-{number:02}", dice.choice(REGIONS), f"{dice.randint(900, 250_000) / 100:,.2f}")
        for number in range(1, dice.randint(23, 38))
    ]


class BackOffice(ThreadingHTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sessions: set[str] = set()
        # The form takes a duplicate without a murmur, as many real ones do.
        self.records: list[dict[str, str]] = []
        self.messages: list[str] = []

    def __enter__(self) -> "BackOffice":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """A browser that goes away mid-request is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: BackOffice

    def _(self, en: str, zh: str) -> str:
        return zh if self.path.startswith("/zh") else en

    def _serve(self) -> None:
        address = urlsplit(self.path)
        page, query = address.path.removeprefix("/zh").strip("/"), dict(parse_qsl(address.query))
        content = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        form = dict(parse_qsl(content.decode(errors="replace"))) if self.command == "POST" else None
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("office")
        if page.startswith("robot/"):
            self._robot(page, content)
        elif page == "login":
            self._login(form)
        elif not cookie or cookie.value not in self.server.sessions:
            self._go("login")
        elif page == "entry":
            self._entry(form, query)
        elif page == "records":
            self._records(query.get("reference"))
        elif page == "messages":
            self._page(self._("Messages", "消息"), "".join(f"<pre>{escape(it)}</pre>" for it in self.server.messages))
        elif page == "orders":
            self._orders(query)
        else:
            self._go("orders")

    do_GET = do_POST = _serve

    def _login(self, form: dict[str, str] | None) -> None:
        if form and (form.get("user"), form.get("password")) == (USER, PASSWORD):
            self.server.sessions.add(session := secrets.token_hex())
            self._go("orders", {"Set-Cookie": f"office={session}; Path=/; HttpOnly; SameSite=Lax"})
            return
        wrong = f"<p role=alert>{self._('Wrong user or password.', '用户名或密码错误。')}</p>" * (form is not None)
        boxes = _box("user", self._("User", "用户名")) + _box("password", self._("Password", "密码"), "type=password")
        title = self._("Sign in", "登录")
        self._page(title, f"{wrong}<form method=post>{boxes}<br><button>{title}</button></form>")

    def _orders(self, query: dict[str, str]) -> None:
        try:
            day, number = dt.date.fromisoformat(query["date"]), max(1, int(query.get("page", 1)))
        except (KeyError, ValueError):
            day, number = dt.date.today(), 1
        orders, end = orders_on(day), number * PAGE_SIZE
        search = _box("date", self._("Date", "日期"), f"type=date value={day}")
        table = _table(self._("Order,Region,Amount", "订单号,地区,金额"), orders[end - PAGE_SIZE : end])
        following = f'<a href="?date={day}&page={number + 1}">{self._("Next", "下一页")}</a>' * (end < len(orders))
        found = f"<p>{self._('Orders found', '订单数')}: <span id=found>{len(orders)}</span></p>"
        button = f"<button>{self._('Search', '查询')}</button>"
        self._page(self._("Orders", "订单"), f"<form>{search} {button}</form>{found}{table}{following}")

    def _entry(self, form: dict[str, str] | None, query: dict[str, str]) -> None:
        if form is not None:
            self.server.records.append(
                {name: form.get(name, "") for name in ("reference", "customer", "region", "amount")}
            )
            self._go("entry?" + urlencode({"saved": form.get("reference", "")}))
            return
        options = "".join(f"<option>{region}</option>" for region in REGIONS)
        id = f"f{secrets.randbelow(10**6):06}"
        fields = [
            _box("reference", self._("Reference", "单号"), "required"),
            _box("customer", self._("Customer", "客户"), "required"),
            _box("amount", self._("Amount", "金额"), "required"),
            f"<label for={id}>{self._('Region', '地区')}</label><select id={id} name=region>{options}</select>",
        ]
        random.shuffle(fields)
        moved = "".join(f'<div style="margin-left:{random.randrange(300)}px">{field}</div>' for field in fields)
        saved = f"<p role=status>{self._('Saved', '已保存')} {escape(query['saved'])}</p>" if "saved" in query else ""
        button = f"<button>{self._('Save', '保存')}</button>"
        self._page(self._("New record", "新建记录"), f"{saved}<form method=post action=entry>{moved}{button}</form>")

    def _records(self, reference: str | None) -> None:
        rows = [tuple(each.values()) for each in self.server.records if reference in (None, each["reference"])]
        count = f"<p>{self._('Records found', '记录数')}: <span id=found>{len(rows)}</span></p>"
        table = _table(self._("Reference,Customer,Region,Amount", "单号,客户,地区,金额"), rows)
        self._page(self._("Records", "记录"), count + table)

    def _robot(self, page: str, content: bytes) -> None:
        """Takes what a WeCom group robot would."""
        reply: dict[str, Any] = {"errcode": 0, "errmsg": "ok"}
        if page.endswith("upload_media"):
            name = re.search(rb'filename="([^"]*)"', content)
            reply["media_id"] = name[1].decode(errors="replace") if name else "file"
        else:
            message = json.loads(content)
            body = message[message["msgtype"]]
            self.server.messages.append(body.get("content") or f"📎 {body['media_id']}")
        self._send(200, json.dumps(reply), {"Content-Type": "application/json"})

    def _page(self, title: str, content: str) -> None:
        names = self._("Orders,New record,Records,Messages", "订单,新建记录,记录,消息").split(",")
        pages = zip(("orders", "entry", "records", "messages"), names, strict=True)
        links = "".join(f"<a href={page}>{name}</a>" for page, name in pages)
        head = f'<!doctype html><title>{title}</title><link rel=icon href="data:,"><style>{_STYLE}</style>'
        nav = f"<nav><b>{self._('Demo back office', '演示后台')}</b>{links}</nav>"
        self._send(
            200, f"{head}{nav}<main><h1>{title}</h1>{content}</main>", {"Content-Type": "text/html; charset=utf-8"}
        )

    def _go(self, page: str, headers: dict[str, str] | None = None) -> None:
        self._send(303, "", {"Location": self._("/", "/zh/") + page} | (headers or {}))

    def _send(self, status: int, text: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(text.encode()))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        pass


def _box(name: str, label: str, attributes: str = "") -> str:
    id = f"f{secrets.randbelow(10**6):06}"
    return f"<label for={id}>{label}</label><input id={id} name={name} {attributes}>"


def _table(header: str, rows: list[Any]) -> str:
    head = "".join(f"<th>{name}</th>" for name in header.split(","))
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
