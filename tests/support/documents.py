"""Small documents, made for the tests."""


def write_pdf(path, *pages):
    """Each page is text, in Chinese or English, set in a font that every PDF reader knows."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", font]
    for page in pages:
        shown = " ".join(f"<{line.encode('utf-16-be').hex()}> Tj T*" for line in page.splitlines())
        stream = f"BT /F 10 Tf 14 TL 30 800 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    return _write_objects(path, objects)


def write_form(path, name="", amount="", paid="Off", team="", notes=""):
    """A PDF form with three boxes for text, one to tick and a list."""

    def field(title, rect, value, kind="/FT/Tx"):
        value = value if "/Btn" in kind else f"<feff{value.encode('utf-16-be').hex()}>"
        return f"<</Type/Annot/Subtype/Widget{kind}/T({title})/V{value}/F 4/P 3 0 R/Rect[{rect}]/MK<</BC[0]>>>>"

    labels = {"Name:": "50 780", "Amount:": "300 780", "Paid": "70 750", "Team:": "300 750", "Notes": "50 720"}
    stream = " ".join(
        f"BT /F 12 Tf {at} Td ({label}) Tj ET" for label, at in (labels | {"Thank you": "50 620"}).items()
    )
    fields, fonts = "[7 0 R 8 0 R 9 0 R 10 0 R 11 0 R]", "<</Font<</F 5 0 R>>>>"
    tick = "2 2 8 8 re f"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields{fields}/DA(/F 12 Tf 0 g)/DR{fonts}>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{fonts}/Contents 4 0 R/Annots{fields}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Subtype/Form/BBox[0 0 12 12]/Length {len(tick)}>>\nstream\n{tick}\nendstream",
        field("name", "100 775 280 795", name),
        field("amount", "360 775 480 795", amount, "/FT/Tx/Q 2/MaxLen 9"),
        field("paid", "50 748 62 760", f"/{paid}", f"/FT/Btn/AS/{paid}/AP<</N<</Yes 6 0 R>>>>"),
        field("team", "360 745 480 765", team, "/FT/Ch/Ff 131072/Opt[[(s)(Sales)][(f)(Finance)]]"),
        field("notes", "50 650 480 712", notes, "/FT/Tx/Ff 4096/TU(Your remarks)"),
    ]
    return _write_objects(path, objects)


def _write_objects(path, objects):
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    path.write_bytes(
        f"{body}{index}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()
    )
    return path


def write_scan(path, text):
    """A picture of the text, as a PDF or an image by the path's suffix."""
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (900, 300), "white")
    ImageDraw.Draw(picture).text((40, 100), text, fill="black", font_size=48)
    picture.save(path)
    return path


def pages_of(path):
    """The text of each page of a PDF, with single spaces."""
    from sayso.drivers.documents.reading import read

    return [" ".join(section.text.split()) for section in read(path, "never")]
