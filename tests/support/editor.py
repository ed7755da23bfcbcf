"""The editor, as a person works it."""

from playwright.sync_api import expect


class Editor:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.side = page.get_by_role("complementary", name="Details")
        self.palette = page.get_by_role("region", name="Nodes to add")

    def put(self, document, name="flow"):
        response = self.server.http.put(f"/api/workflows/{name}", json=document)
        assert response.status_code == 200, response.text

    def open(self, document):
        self.put(document)
        self.page.goto("/workflows/flow")

    def saved(self, name="flow"):
        return self.server.http.get(f"/api/workflows/{name}").json()["document"]

    def node(self, id):
        return self.page.get_by_test_id(f"rf__node-{id}")

    def state(self, id):
        return self.node(id).locator(".ed-state")

    def field(self, label):
        return self.side.get_by_label(label, exact=True).and_(self.side.locator("input, select, textarea"))

    def press(self, name):
        self.side.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.side.get_by_role("tab", name=name).click()

    def add(self, label):
        self.palette.get_by_role("searchbox").fill(label)
        self.page.keyboard.press("Enter")

    def pick(self, field, offer):
        self.press(f"Insert a value into {field}")
        self.press(offer)

    def drag(self, start, end):
        start.hover()
        self.page.mouse.down()
        box = end.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=8)
        self.page.mouse.up()

    def save(self, version=2):
        self.page.keyboard.press("Control+s")
        self.expect_version(version)

    def save_as(self, name):
        self.page.get_by_role("button", name="Save", exact=True).click()
        self.page.get_by_role("dialog").get_by_label("Name").fill(name)
        self.page.keyboard.press("Enter")
        self.expect_version(1)
        self.page.wait_for_url("**/workflows/*")

    def expect_version(self, number):
        expect(self.page.locator(".ed-title").get_by_text(f"Version {number}")).to_be_visible()
