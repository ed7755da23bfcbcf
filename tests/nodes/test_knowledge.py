import docx
import pytest

from sayso.drivers.documents import pages
from sayso.errors import RequestError
from sayso.models.profiles import Profile
from sayso.service.settings import knowledge, models
from sayso.service.workspace import Workspace
from tests.support.documents import write_pdf, write_scan
from tests.support.flows import asks_for, gives, line, step

READING = line(asks_for(file="file"), step("it", "document_read", path="{{ input.file }}"), gives("{{ it }}"))


def fill(space, folder):
    write_pdf(folder / "制度.pdf", "员工每年享有十天年假。", "出差结束后五日内提交报\n销单据。")
    word = docx.Document()
    word.add_heading("Prices", 1)
    word.add_heading("Hardware", 2)
    table = word.add_table(2, 2)
    for cell, text in zip(
        [cell for row in table.rows for cell in row.cells], ["Item", "Price", "Router X200", "99"], strict=True
    ):
        cell.text = text
    word.save(folder / "prices.docx")
    (folder / "faq.md").write_text(
        "# Billing\n\n## Refunds\n\nWe refund within 14 days.\n\n## Cards\n\nThe card is charged monthly."
    )
    (folder / "食堂.txt").write_bytes("食堂中午十二点开饭，周五供应饺子和面条。".encode("gb18030"))
    (folder / "wifi.html").write_text(
        "<title>x</title><script>var lantern</script><h1>Wi-Fi</h1><p>Guests use&nbsp;network 5G-OPEN."
    )
    knowledge.create(space, "office")
    for path in sorted(folder.iterdir()):
        knowledge.add(space, "office", path)


def cited(space, query):
    return [passage["citation"] for passage in knowledge.search(space, "office", query)]


@pytest.fixture(params=["sqlite", "postgres"])
def office(request, folder, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("SAYSO_DATABASE_URL", request.getfixturevalue("postgres_url"))
    with Workspace() as space:
        fill(space, folder)
        yield space


def test_every_format_is_found_and_cited(office):
    assert cited(office, "年假") == ["制度.pdf, p. 1"]
    assert cited(office, "报销") == ["制度.pdf, p. 2"]
    assert cited(office, "周五吃什么？有饺子吗") == ["食堂.txt"]
    assert cited(office, "饭") == ["食堂.txt"]
    assert cited(office, "When is the order refunded?") == ["faq.md, Billing › Refunds"]
    assert cited(office, "５ｇ-open") == ["wifi.html, Wi-Fi"]
    [row] = knowledge.search(office, "office", "x200")
    assert row["citation"] == "prices.docx, Prices › Hardware"
    assert "Item: Router X200 · Price: 99" in row["text"]
    for nothing in ("lantern", "", '" OR * NEAR(', "假年"):
        assert cited(office, nothing) == []


def test_a_document_is_replaced_or_removed_whole(office, folder):
    (folder / "faq.md").write_text("Vouchers never expire.")
    knowledge.add(office, "office", folder / "faq.md")
    assert (cited(office, "refund"), cited(office, "voucher")) == ([], ["faq.md"])
    (folder / "faq.md").write_text(" ")
    with pytest.raises(RequestError, match="no text"):
        knowledge.add(office, "office", folder / "faq.md")
    assert cited(office, "voucher") == ["faq.md"]
    knowledge.remove(office, "office", "faq.md")
    assert cited(office, "voucher") == []


def test_embeddings_find_what_words_miss(office, remote):
    def embed(call):
        is_about_food = [any(word in text for word in ("饺子", "lunch")) for text in call.json["input"]]
        return {"data": [{"index": at, "embedding": [3 * it, 1 - it]} for at, it in enumerate(is_about_food)]}

    remote.routes["/v1/embeddings"] = embed
    models.save(office, "vectors", Profile(provider="vllm", model="e", url=f"{remote.url}/v1", purpose="embedding"))
    assert cited(office, "lunch") == []
    assert knowledge.embed(office, "office") == 5
    assert cited(office, "lunch") == ["食堂.txt"]
    assert cited(office, "年假")[0] == "制度.pdf, p. 1"


def test_a_local_only_workflow_sends_no_query_to_a_cloud(space, folder, remote, run):
    remote.routes["/v1/embeddings"] = lambda call: {
        "data": [{"index": at, "embedding": [1]} for at in range(len(call.json["input"]))]
    }
    cloud = Profile(provider="vllm", model="e", url=f"{remote.url}/v1", purpose="embedding", is_local=False)
    models.save(space, "vectors", cloud)
    fill(space, folder)
    remote.calls.clear()
    result = run(
        line(step("it", "retrieve", knowledge="office", query="年假"), gives("{{ it.text }}"), local_only=True)
    )
    assert result.output == "[1] 制度.pdf, p. 1\n员工每年享有十天年假。"
    assert remote.calls == []


def test_an_unknown_knowledge_base_is_an_error(space, run):
    knowledge.create(space, "office")
    [error] = run(line(step("it", "retrieve", knowledge="ofice", query="x"))).errors
    assert (error.code, 'Did you mean "office"' in error.message) == ("UNKNOWN_KNOWLEDGE", True)


def test_a_pdf_is_read_by_page(run, folder):
    found = run(READING, {"file": write_pdf(folder / "A.PDF", "第一页", "第二页")}).output
    assert (found["pages"], found["text"]) == (["第一页", "第二页"], "第一页\n\n第二页")


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.doc"])
def test_a_damaged_document_is_explained(run, folder, name):
    (folder / name).write_bytes(b"\xd0\xcf\x11\xe0 not what it says")
    assert run(READING, {"file": folder / name}).errors[0].code == "BAD_FILE"


def test_a_scan_is_read_by_ocr_or_names_the_extra(run, folder, monkeypatch):
    pytest.importorskip("rapidocr")
    scan = write_scan(folder / "scan.pdf", "Invoice 20417")
    assert "20417" in run(READING, {"file": scan}).output["text"]
    monkeypatch.setattr(pages, "find_spec", lambda _: None)
    assert run(READING, {"file": scan}).errors[0].code == "MISSING_EXTRA"
