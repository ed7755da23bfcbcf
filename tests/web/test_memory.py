from playwright.sync_api import expect

from sayso.service.settings import memory


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_a_sheet_is_imported_and_its_rows_are_edited(space, page):
    def choose(content):
        page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()})
        press(page, "Import")

    memory.set_cursor(space, "orders", 7)
    page.goto("/memory")
    press(page, "Edit orders")
    page.get_by_label("Value").fill("3")
    press(page, "Save")
    press(page, "Import a sheet")
    page.get_by_label("Name", exact=True).fill("供应商")
    choose("no,name,limit\n007,Li,100\n007,Wu,5\n")
    expect(page.get_by_text("Two rows have no = 007")).to_be_visible()
    choose("no,name,limit\n007,Li,100\n008,Wu,5\n")
    expect(page.get_by_role("link", name="供应商")).to_be_visible()
    page.get_by_role("link", name="供应商").click()
    press(page, "Edit 007")
    page.get_by_label("limit").fill("250.5")
    press(page, "Save")
    press(page, "Add a row")
    for number in ("008", "009"):
        page.get_by_label("no", exact=True).fill(number)
        press(page, "Save")
    expect(page.get_by_role("cell", name="009", exact=True)).to_be_visible()
    press(page, "Delete 008")
    press(page, "Delete")
    expect(page.get_by_text("Rows: 2")).to_be_visible()
    assert memory.page(space, "供应商").rows == [{"no": "007", "name": "Li", "limit": 250.5}, {"no": "009"}]
    assert memory.overview(space).cursors == {"orders": 3}
