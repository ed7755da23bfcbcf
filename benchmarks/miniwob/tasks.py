"""One workflow body for each kind of MiniWoB++ task, of browser nodes and `foreach` alone.

Each takes what it needs from the instruction, `q`, with a template. No model and no script is involved.
"""

from itertools import count, pairwise

_numbers = count(1)


def line(*steps):
    """Steps are (type, props) or (type, props, id)."""
    nodes = [
        {"id": step[2] if step[2:] else f"step_{next(_numbers)}", "type": step[0], "props": step[1]} for step in steps
    ]
    return {"nodes": nodes, "edges": [{"from": a["id"], "to": b["id"]} for a, b in pairwise(nodes)]}


def click(selector):
    return "browser_click", {"selector": selector}


def fill(selector, text):
    return "browser_input", {"selector": selector, "input_value": text}


def read(selector, id):
    return "browser_read", {"selector": selector}, id


def choose(option):
    return "browser_select", {"selector": "#area select", "option": option}


def tick(name):
    return "browser_check", {"selector": f'#area label:text-is("{name}") input'}


def quoted(number=0):
    return f"(q | split('\"'))[{2 * number + 1}]"


def between(start, end):
    return f"((q | split('{start}', 1))[1] | split('{end}'))[0]"


def put(expression):
    return "{{ " + expression + " }}"


SUBMIT = click('#area >> role=button[name="Submit"]')
NAMED = between("Select ", " and click Submit")
DIALOG_BUTTON = put(f"{quoted()} | replace('x', 'Close')")

TASKS = {
    "click-test": [click("#area >> role=button")],
    "click-test-2": [click('role=button[name="ONE"]')],
    "click-button": [click(f'#area >> role=button[name="{put(quoted())}"] >> nth=0')],
    "click-button-sequence": [click('role=button[name="ONE"]'), click('role=button[name="TWO"]')],
    "click-link": [click(f'.alink:text-is("{put(quoted())}") >> nth=0')],
    "click-checkboxes": [
        (
            "foreach",
            {
                "items": put(f"{NAMED} | split(', ') | reject('eq', 'nothing') | list"),
                "as": "box",
                "body": line(tick(put("box"))),
            },
        ),
        SUBMIT,
    ],
    "click-option": [tick(put(NAMED)), SUBMIT],
    "click-dialog": [click(".ui-dialog-titlebar-close")],
    "click-dialog-2": [click(f'role=dialog >> role=button[name="{DIALOG_BUTTON}"]')],
    "click-tab": [click(f'role=link[name="{put(between("Click on ", "."))}"]')],
    "click-collapsible": [
        click("#area h3 >> nth=0"),
        ("browser_wait", {"selector": ".ui-accordion-content-active"}),
        SUBMIT,
    ],
    "click-scroll-list": [choose(put(between("Select ", " from the scroll") + " | split(', ') | list")), SUBMIT],
    "choose-list": [choose(put(between("Select ", " from the list"))), SUBMIT],
    "enter-text": [fill("#tt", put(quoted())), SUBMIT],
    "enter-text-2": [fill("#tt", put(f"{quoted()} | upper if 'upper' in q else {quoted()} | lower")), SUBMIT],
    "enter-password": [fill("#password", put(quoted())), fill("#verify", put(quoted())), SUBMIT],
    "enter-date": [fill("#tt", "{{ q[12:16] }}-{{ q[6:8] }}-{{ q[9:11] }}"), SUBMIT],
    "login-user": [fill("#username", put(quoted())), fill("#password", put(quoted(1))), click("#subbtn")],
    "focus-text": [click("#tt")],
    "focus-text-2": [click("#tt{{ q[15] }}")],
    "copy-paste": [read("#area textarea", "text"), fill("#area input", put("text")), SUBMIT],
    "scroll-text": [read("#text-area", "text"), fill("#answer-input", put("text | split | last | trim('.')")), SUBMIT],
    "read-table": [
        read(f'td:text-is("{put(between("value of ", " into"))}") + td', "cell"),
        fill("#tt", put("cell")),
        SUBMIT,
    ],
    "use-spinner": [fill("#spinner", put(between("Select ", " with"))), SUBMIT],
}
