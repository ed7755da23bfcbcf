"""Pictures in model steps."""

import base64
import io

import pytest
from PIL import Image

from tests.support.flows import asks_for, gives, line, step
from tests.support.models import failing
from tests.support.pages import codes

TOTAL = [{"name": "total", "type": "number"}]


def looking(type="agent", **props):
    asking = step("look", type, pictures=["{{ input.photo }}"], **props or {"prompt": "What is it?"})
    return line(asks_for(photo="file"), asking, gives("{{ look }}"))


def seen_by(scripted):
    (part,) = (part for part in scripted.requests[-1]["messages"][-1]["content"] if part["type"] == "image_url")
    return Image.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].partition(",")[2])))


@pytest.fixture
def photo(folder):
    def save(picture=None, name="receipt.png", **options):
        (picture or Image.new("RGB", (40, 20), "red")).save(folder / name, **options)
        return {"photo": str(folder / name)}

    return save


@pytest.mark.parametrize(
    ("type", "props", "said"),
    [
        ("agent", {"prompt": "What is it?"}, "A receipt"),
        ("extract", {"fields": TOTAL}, {"total": 12.5}),
        ("evaluate", {"text": "Red", "weights": {"faithfulness": 1}}, None),
        ("condition", {"question": "Is it signed?"}, "yes"),
    ],
)
def test_the_model_is_shown_the_picture(run, scripted, photo, type, props, said):
    scripted.say(said or dict.fromkeys(("faithfulness", "relevance", "completeness", "coherence", "harmlessness"), 1))
    flow = looking(type, **props)
    if type == "condition":
        flow["edges"][-1]["label"] = "yes"
    assert run(flow, photo()).success
    assert seen_by(scripted).getpixel((0, 0)) == (255, 0, 0)


def test_a_phones_photo_is_sent_upright_smaller_and_without_its_notes(run, scripted, photo):
    notes = Image.Exif()
    notes[0x0112], notes[0x010F] = 6, "A phone"
    scripted.say("A receipt")
    run(looking(), photo(Image.new("RGB", (4000, 2000)), "receipt.jpg", exif=notes))
    seen = seen_by(scripted)
    assert (seen.size, dict(seen.getexif())) == ((1414, 2828), {})


@pytest.mark.parametrize(
    ("picture", "level"), [(Image.new("RGBA", (9, 9)), 255), (Image.new("I;16", (9, 9), 0x8000), 128)]
)
def test_a_clear_background_is_white_and_deep_grey_stays_grey(run, scripted, photo, picture, level):
    scripted.say("A scan")
    run(looking(), photo(picture))
    assert seen_by(scripted).getpixel((0, 0)) == (level,) * 3


def test_what_cannot_be_shown_whole_is_refused(run, scripted, photo, folder):
    pages = photo(name="scan.tiff", save_all=True, append_images=[Image.new("RGB", (9, 9))])
    (folder / "invoice.pdf").write_bytes(b"%PDF-1.7")
    for given in (pages, {"photo": str(folder / "invoice.pdf")}):
        assert codes(run(looking(), given)) == ["BAD_FILE"]
    assert codes(run(looking(prompt="Who?", guardrails={"mask_personal_data": True}), photo())) == ["GUARDRAIL"]
    assert not scripted.requests


def test_a_model_that_cannot_see_says_so(run, scripted, photo):
    scripted.say(failing(400, "unknown variant `image_url`, expected `text`"))
    assert "cannot see pictures" in run(looking(), photo()).errors[0].message


def test_extracting_needs_a_source_that_its_fields_can_be_checked_against(problems):
    assert ("MISSING_PROP", "look") in problems(line(step("look", "extract", fields=TOTAL)))
    assert ("BAD_PROP", "look") in problems(looking("extract", fields=[{"name": "shop", "verbatim": True}]))
