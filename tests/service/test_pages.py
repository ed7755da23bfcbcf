from sayso.service.browser import pages
from sayso.store import secrets
from tests.support.pages import clicks, opens, types
from tests.support.remote import Reply

LOGIN = (
    "<form method=post action=/in><input name=user><input type=password aria-label=密码><button>登 录</button></form>"
)
HOME = """<h1>Orders</h1><a href=/help>Help</a><a href=/orders/7/delete>🗑</a><a href=/all.xlsx>Export</a>
<form><input type=search aria-label=Find><button>Search</button></form>
<form method=post action=/pay><select aria-label=Bank><option>North</select><button>Pay</button></form>
<table><tr><th>No.<th>Do<tr><td>A<td><button>Edit</button><tr><td>B<td><button>Edit</button></table>
<a href=?page=2>Next</a><p role=status>Key tangerine-sesame</p>
<iframe name=side srcdoc="<button>Send</button>"></iframe>"""


def test_inspection_signs_in_names_each_element_and_commits_nothing(space, remote):
    secrets.put(space.store, "password", "tangerine-sesame")
    remote.routes |= {"/": LOGIN, "/in": Reply("", 303, {"Location": "/home"}), "/home": HOME}
    view = pages.inspect_page(
        space,
        [
            opens(remote.url + "/"),
            types("[name=user]", "{{ input.who }}"),
            types("[type=password]", "{{ secrets.password }}"),
            clicks("button", effect="read"),
            clicks("text=Pay", effect="read"),
        ],
    )
    assert (view.performed, view.url, remote.calls_to("/pay")) == (4, remote.url + "/home", [])
    assert [(each.selector, each.node_type.removeprefix("browser_"), each.effect) for each in view.elements] == [
        ("role=heading", "read", None),
        ('role=link[name="Help"]', "click", "read"),
        ('role=link[name="🗑"]', "click", "irreversible"),
        ('role=link[name="Export"]', "download", None),
        ('role=searchbox[name="Find"]', "input", None),
        ('role=button[name="Search"]', "click", "read"),
        ('role=combobox[name="Bank"]', "select", None),
        ('role=button[name="Pay"]', "click", "irreversible"),
        ("role=table", "read_table", None),
        ('tr:has(:text-is("A")) >> role=button[name="Edit"]', "click", "irreversible"),
        ('tr:has(:text-is("B")) >> role=button[name="Edit"]', "click", "irreversible"),
        ('role=link[name="Next"]', "click", "read"),
        ("role=status", "read", None),
        ('iframe[name="side"] >> internal:control=enter-frame >> role=button[name="Send"]', "click", "irreversible"),
    ]
    table, pay = view.elements[8], view.elements[7]
    assert (table.columns, table.node("t")["props"]["next"]) == (["No.", "Do"], 'role=link[name="Next"]')
    assert pay.node("pay")["verify"]["type"] == "browser_read"
    assert "tangerine" not in view.model_dump_json()
