import time
from pathlib import Path

import pytest
from PIL import Image

from sayso.service import runs
from sayso.service.browser import browser_profiles, pages
from sayso.service.runs import traces
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step
from tests.support.pages import clicks, codes, opens, reads, types
from tests.support.processes import eventually
from tests.support.remote import Reply

EVERYTHING = """<title>All</title><form onsubmit="return false">
<label>Name <input id=who></label><input id=day type=date><label><input id=urgent type=checkbox> Urgent</label>
<select id=region><option value=n>North</option></select><input id=file type=file hidden>
<div role=combobox id=unit onclick="units.hidden = false">Unit</div>
<ul id=units hidden><li role=option onclick="unit.textContent = 'kg'; units.hidden = true">kg</ul>
<button hidden class=go>Go</button><button class=go type=button onclick="
  said.textContent = confirm('Sure?') + ' ' + [who.value, day.value, urgent.checked, region.value, unit.textContent,
  file.files[0].name, window.key, window.hovered, scrollY > 0]">Go</button></form>
<p id=menu onmouseover="window.hovered = 'hovered'">Menu</p><p id=said></p>
<a id=export href=/export>Export</a><a id=other href=/other target=_blank>Other</a>
<iframe id=inner srcdoc="<p>inside</p>"></iframe><div style="height:3000px"></div>
<div id=spinner style="position:fixed;inset:0">Wait</div><script>
who.onkeydown = event => window.key = event.key;
setTimeout(() => { spinner.remove(); region.add(new Option('华南', 's')) }, 700);
document.querySelectorAll('.go')[1].style = 'position:fixed;top:0;right:0'</script>"""


def test_every_kind_of_step_on_a_slow_page(run, remote, tmp_path):
    attachment = {"Content-Disposition": 'attachment; filename="../orders.csv"'}
    remote.routes |= {"/": EVERYTHING, "/other": "<h1>Elsewhere</h1>", "/export": Reply(b"a,b", headers=attachment)}
    (tmp_path / "bill.txt").write_text("bill")
    flow = line(
        asks_for(file="file"),
        opens(remote.url + "/", video=True),
        step("region", "browser_select", selector="#region", option="华南"),
        types('role=textbox[name="Name"]', "张三 <b>"),
        types("#day", "2026-03-01", id="day"),
        step("key", "browser_press", selector="#who", keys="End"),
        step("urgent", "browser_check", selector='role=checkbox[name="Urgent"]'),
        step("unit", "browser_select", selector="#unit", option="kg"),
        step("upload", "browser_upload", selector="#file", files="{{ input.file }}"),
        step("hover", "browser_hover", selector="#menu"),
        step("scroll", "browser_scroll"),
        step("sure", "browser_dialog"),
        clicks(".go"),
        reads("#said"),
        reads("#export", id="link", attribute="href"),
        step("got", "browser_download", selector="#export"),
        step("pdf", "browser_screenshot", path="page.pdf"),
        step("enter", "browser_frame", selector="#inner"),
        reads("p", id="framed"),
        step("leave", "browser_frame"),
        clicks("#other", id="popup", effect="read"),
        step("tab", "browser_tab"),
        step("arrived", "browser_wait", url_contains="/other"),
        reads("h1", id="heading"),
        gives("{{ [open.title, read, link, framed, heading] }}"),
    )
    result = run(flow, {"file": tmp_path / "bill.txt"}, consent=True)
    said = "true 张三 <b>,2026-03-01,true,s,kg,bill.txt,End,hovered,true"
    assert (result.errors, result.output) == ([], ["All", said, "/export", "inside", "Elsewhere"])
    download, pdf = map(Path, result.artifacts.files)
    assert (download.read_bytes(), download.parent.name, pdf.read_bytes()[:4]) == (b"a,b", "out", b"%PDF")
    assert [Path(path).stem.rpartition("-")[2] for path in result.artifacts.screenshots] == ["before", "after"]
    assert Path(result.artifacts.video_path).stat().st_size > 1000


PAGED = """<table><thead><tr><th rowspan=2>Code<th colspan=2>Sales<tr><th>Q1<th>Q2</thead><tbody id=rows></tbody>
<tfoot><tr><td>Total<td>9<td>9</table><button id=more>下一页</button><script>
let page = 0;
const load = () => setTimeout(() => {
  page++; more.disabled = page === 3;
  rows.innerHTML = `<tr><td>00${page}<td>1,20${page}.50<td>${page}`;
}, 300);
load(); more.onclick = () => { rows.innerHTML = "<tr><td colspan=3>加载中…"; load() }</script>"""


def test_a_table_is_read_across_pages_and_a_stale_next_drops_no_rows(run, remote):
    remote.routes["/"] = PAGED
    flow = line(
        opens(remote.url + "/"),
        step("table", "browser_read_table", selector="table", next="#more"),
        opens(remote.url + "/", id="again"),
        step("list", "browser_read_list", selector="#rows td:first-child:not([colspan])", next="#more", max_pages=2),
        opens(remote.url + "/", id="changed"),
        step("stale", "browser_read_table", selector="table", next="#gone", on_error="continue"),
        gives("{{ [table.rows, list] }}"),
    )
    result = run(flow)
    rows = [{"Code": f"00{n}", "Sales Q1": 1200.5 + n, "Sales Q2": n} for n in (1, 2, 3)]
    assert result.output == [rows, ["001", "002"]]
    assert "There is a next page" in result.warnings[0].message


def test_each_way_of_not_being_ready_is_named_and_nothing_is_clicked(run, remote):
    remote.routes["/"] = """<form method=post action=/pay><button id=off disabled>A</button><input maxlength=3>
    <button class=twin>B</button><button class=twin>C</button><select><option>North</select>
    <button id=asks onclick="return confirm('Really?')">E</button>
    <p style="position:relative"><button id=under>D</button><b style="position:absolute;inset:0">Cookies</b></form>"""
    lenient = {"on_error": "continue", "timeout_s": 0.3}
    result = run(
        line(
            opens(remote.url + "/"),
            *(clicks(it, id=f"c{n}", **lenient) for n, it in enumerate(["#off", ".twin", "#under", "a[["])),
            types("input", "1234", **lenient),
            step("choose", "browser_select", selector="select", option="Nort", **lenient),
            clicks("#asks", on_error="continue"),
        ),
        consent=True,
    )
    expected = ["disabled", "matches 2", 'covered by "Cookies"', "no selector", "3 characters", '"North"?', "Really?"]
    assert [words for words, fault in zip(expected, result.warnings, strict=True) if words not in fault.message] == []
    assert not remote.calls_to("/pay")


def test_a_button_is_clicked_on_the_part_that_shows(run, remote):
    remote.routes["/"] = """<button style="width:100px" onclick="this.textContent = 'Clicked'">Go</button>
    <b style="position:fixed;inset:0;left:30px">Banner</b>"""
    flow = line(opens(remote.url + "/"), clicks("button"), reads("button"), gives("{{ read }}"))
    assert run(flow, consent=True).output == "Clicked"


def test_a_changed_page_stops_and_a_selector_is_proposed(space, run, remote):
    remote.routes["/"] = "<h1>Orders</h1><form method=post><button>Save order</button><button>Print</button></form>"
    flow = line(opens(remote.url + "/"), clicks('role=button[name="Save"]', timeout_s=0.5))
    result = run(flow, consent=True)
    assert codes(result) == ["UI_NOT_READY"] and "Orders" in result.message and result.artifacts.screenshots
    repair = pages.propose_repair(space, result.run_id)
    assert repair.document["nodes"][1]["props"] == {"selector": 'role=button[name="Save order"]'}
    assert [call.method for call in remote.calls_to("/")] == ["GET"]


def test_a_renamed_button_with_a_rival_is_left_to_a_person_to_choose(space, run, remote):
    remote.routes["/"] = "<a href=/help>Help</a><form><button>Save as draft</button><button>Submit</button></form>"
    result = run(line(opens(remote.url + "/"), clicks('role=button[name="Save"]', timeout_s=0.5)), consent=True)
    choices = pages.repair_choices(space, result.run_id)
    assert [each.name for each in choices.candidates if each.box] == ["Save as draft", "Submit", "Help"]
    assert choices.picture in result.artifacts.screenshots
    assert (choices.likeliest, pages.propose_repair(space, result.run_id)) == (None, None)


def test_a_typed_secret_is_in_no_picture_and_no_file(space, run, remote, home):
    secrets.put(space.store, "key", "tangerine-sesame")
    remote.routes["/"] = """<input id=box style="position:fixed;left:0;top:0;width:200px;height:50px">
    <p id=echo style="position:fixed;left:0;top:100px;margin:0;width:200px;height:50px"></p>
    <button style="margin:300px" onclick="echo.textContent = 'Key ' + box.value">Go</button>"""
    flow = line(opens(remote.url + "/"), types("#box", "{{ secrets.key }}"), clicks("button"), reads("#echo"))
    result = run(flow, consent=True)
    after = Image.open(result.artifacts.screenshots[1]).convert("L")
    assert max(after.getpixel((150, 25)), after.getpixel((150, 125))) < 80 < after.getpixel((600, 600))
    assert traces.trace(space, result.run_id)[-1].output == "Key ••••••"
    assert not [path for path in home.rglob("*") if path.is_file() and b"tangerine" in path.read_bytes()]


def test_a_profile_keeps_its_login_and_serves_one_run_at_a_time(space, start, run, remote):
    def whoami(call):
        return f"<p>{call.headers.get('Cookie')} <script>document.write(localStorage.token)</script>"

    def login(call):
        time.sleep(1)
        return Reply("<script>localStorage.token = 'T'</script>", headers={"Set-Cookie": "sid=7"})

    def asking(**profile):
        return line(opens(remote.url + "/", **profile), reads("p"), gives("{{ read }}"))

    remote.routes |= {"/": whoami, "/login": login}
    start(line(opens(remote.url + "/login", profile="shop")))
    eventually(lambda: remote.calls)
    assert run(asking(profile="shop")).output == "sid=7 T"
    assert run(asking()).output == "None undefined"
    assert [(view.name, view.sites) for view in browser_profiles.views(space)] == [("shop", ["127.0.0.1"])]


def test_the_human_pace_types_key_by_key_and_moves_the_pointer(run, remote, monkeypatch):
    monkeypatch.setenv("SAYSO_PACE", "0.3-0.4")
    remote.routes[
        "/"
    ] = """<form action=/sent><input id=box></form><button id=go style="margin:1500px 300px">Go</button>
    <p id=seen></p><script>const log = {keys: 0, moves: 0, wheel: 0}; let typed;
    oninput = () => { log.keys++; typed = performance.now() };
    onmousemove = () => log.moves++; onwheel = () => log.wheel++;
    go.onclick = () => seen.textContent =
      [box.value, log.keys, log.moves > 10, log.wheel > 3, performance.now() - typed > 300]
    </script>"""
    flow = line(opens(remote.url + "/"), types("#box", "a中\nb"), clicks("#go"), reads("#seen"), gives("{{ read }}"))
    assert run(flow, consent=True).output == "a中 b,4,true,true,true"
    assert not remote.calls_to("/sent")


def test_a_wait_can_be_stopped(space, start, remote):
    remote.routes["/"] = "<p>Nothing yet"
    id = start(line(opens(remote.url + "/"), reads("#never", timeout_s=3000)))
    eventually(lambda: "Reading #never" in [each.progress for each in traces.trace(space, id)])
    runs.stop(space, id)
    assert runs.wait(space, id).status == "stopped"


def test_a_redirect_is_held_to_the_allow_list(run, remote, monkeypatch):
    monkeypatch.setenv("SAYSO_ALLOWED_HOSTS", "localhost")
    remote.routes["/"] = Reply("", 302, {"Location": remote.url + "/private"})
    assert codes(run(line(opens(remote.url.replace("127.0.0.1", "localhost") + "/")))) == ["ADDRESS_REFUSED"]
    assert remote.calls_to("/") and not remote.calls_to("/private")


@pytest.mark.parametrize(
    ("name", "value", "code"), [("SAYSO_BROWSER", "no-such", "MISSING_BROWSER"), ("SAYSO_PACE", "quick", "BAD_SETTING")]
)
def test_the_preflight_names_the_setting(run, remote, monkeypatch, name, value, code):
    monkeypatch.setenv(name, value)
    result = run(line(opens(remote.url)))
    assert codes(result) == [code] and name in result.message
