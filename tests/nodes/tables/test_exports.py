"""What a person sees in a sheet or an export is what is read."""

import datetime as dt
import io
import quopri

import openpyxl
import pytest
import xlsxwriter
import xlwt

from sayso.drivers.tables import stored
from sayso.errors import StepError
from tests.nodes.tables.test_reading import as_xlsx
from tests.support.flows import gives, line, step


def styled(rows, formats=(), hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, format in dict(formats).items():
        book.active[place].number_format = format
    for number in hidden:
        book.active.row_dimensions[number].hidden = True
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("big5", "客戶名稱,縣市,金額\n陳大文,臺中市,120\n林小華,新竹縣,80\n"),
        ("cp1251", "Клиент,Город,Сумма\nИванов,Москва,120\nПетрова,Казань,80\n"),
        ("cp932", "得意先,住所,金額\n山田商店,東京都港区,120\nさくら,大阪市,80\n"),
        ("gbk", "Name,City,n\n" + "Ann,Leeds,120\n" * 2000 + "王伟,北京,80\n"),
        ("cp1252", "Name,City,n\n" + "Ann,Leeds,120\n" * 2000 + "Renée,Göteborg,80\n"),
        ("gbk", "Name,Country,Item\n" + "Ann,英国,WHITE HANGING HEART T-LIGHT HOLDER WITH A LONG NAME\n" * 200),
        ("gbk", "姓名,部门,金额\n陶喆,财务部,120\n王堃,销售部,80\n"),
        ("cp1252", "Kunde,Ort,Preis €\nMüller,Köln,120\nRené,Besançon,80\n"),
        ("cp1252", "Name,City,n\nJosé,Leeds,120\n"),
        ("cp1252", "Name,City,Price £\nAnn,Leeds,120\n"),
    ],
    ids=lambda value: value[:12],
)
def test_each_region_s_own_encoding(read, encoding, text):
    assert [row[:2] for row in read(text.encode(encoding))] == [row.split(",")[:2] for row in text.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_file_is_judged_by_a_sample_that_may_end_inside_a_character(read, encoding, shift):
    line = "财务部门的报销单据已经审核" * 40
    assert read(f"a{'a' * shift},n\n{f'{line},1{chr(10)}' * 1100}".encode(encoding))[-1] == [line, 1]


def test_a_guess_that_nothing_can_prove_is_said(one, folder):
    text = "姓名,部门,金额\n" + "张三,财务部,120\n李四,销售部,80\n" * 20
    for content in (text.encode() + "王五".encode()[:-1] + b",x,1\n", "Item,Price\nTea,£5.00\n".encode("cp1252")):
        (folder / "a.csv").write_bytes(content)
        assert 'set "encoding"' in one("excel_read", path=str(folder / "a.csv")).warnings[0].message


@pytest.mark.parametrize("text", ["Name,n\nAnn,1\n", "Name,n\nJosé,1\n", "姓名,n\n张三,1\n"])
def test_utf_16_with_no_mark_has_to_be_named(read, text):
    with pytest.raises(StepError, match="utf-16-le"):
        read(text.encode("utf-16-le"))


def test_zeros_that_a_format_shows(read):
    rows = [["zip", "ref", "n"], [2035, 42, 5], [60614, 7, 6]]
    formats = {"A2": "00000", "A3": "00000", "B2": '"INV-"0000', "B3": '"INV-"0000', "C2": "0.00"}
    assert read(styled(rows, formats))[1:] == [["02035", "INV-0042", 5], ["60614", "INV-0007", 6]]
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    sheet.write(0, 0, "zip")
    sheet.write(1, 0, 2035, xlwt.easyxf(num_format_str="000000"))
    book.save(out := io.BytesIO())
    assert read(out.getvalue())[1] == ["002035"]


def test_lengths_of_time_sort_and_add(run, folder):
    rows = [["who", "hours"], *([who, dt.timedelta(hours=h)] for who, h in [("a", 7.5), ("b", 141), ("c", 38.25)])]
    (folder / "a.xlsx").write_bytes(styled(rows))
    flow = line(
        step("t", "excel_read", path=str(folder / "a.xlsx")),
        step("s", "table_sort", table="{{ t }}", column="hours"),
        gives(["{{ s | map(attribute='who') | join }}", "{{ t | total('hours') }}"]),
    )
    assert run(flow).output == ["acb", 186.75]


@pytest.mark.parametrize(
    ("rows", "merged", "names"),
    [
        (
            [["Region", "Q1", None, "Q2", None], [None, "Units", "Amount", "Units", "Amount"]],
            ["A1:A2", "B1:C1", "D1:E1"],
            ["Region", "Q1 Units", "Q1 Amount", "Q2 Units", "Q2 Amount"],
        ),
        (
            [["三月工资表"], ["姓名", "应发", None, "扣款", None], [None, "工资", "奖金", "社保", "个税"]],
            ["A1:E1", "A2:A3", "B2:C2", "D2:E2"],
            ["姓名", "工资", "奖金", "社保", "个税"],
        ),
    ],
)
def test_a_header_of_two_rows(read, rows, merged, names):
    data = [["North", 1, 2, 3, 4], ["South", 5, 6, 7, 8]]
    assert read(as_xlsx([*rows, *data], merged=merged)) == [names, *data]


def test_hidden_rows_are_said_and_may_be_left_out(reading):
    book = styled([["a", "n"], ["x", 1], ["y", 2], ["z", 4]], hidden=[3])
    assert "skip_hidden" in reading(book).notes[0].en
    assert [stored.total(reading(book, skip_hidden=skip).table, "n") for skip in (False, True)] == [7, 5]


def test_formulas_that_were_never_worked_out(read, reading):
    assert read(as_xlsx([["a", "b"], [2, "=A2*3"], [5, "=SUM(A2:A3)+1"]]))[1:] == [[2, 6], [5, 8]]
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write_row(1, 0, [2, "=A2*3"])
    assert read(out.getvalue())[1] == [2, 6]
    assert "B2" in reading(as_xlsx([["a", "b"], [0, "=1/A2"], [1, "=1/A3"]])).notes[0].en
    for formula in ("=OURMACRO(A2)", "=B2+1"):
        with pytest.raises(StepError, match="formula with no saved value"):
            read(as_xlsx([["a", "b"], [2, formula]]))


@pytest.mark.parametrize(
    "text",
    [
        "id,n\n`007,`1200.50\n`008,`80\n",
        "id,n\n007\t,1200.50\t\n008\t,80\t\n",
        'id,n\n"\t007","\t1200.50"\n"\t008","\t80"\n',
        "id,n\n'007,1200.50\n'008,80\n",
        'id,n\n007,"NGN 1,200.50"\n008,NGN 80.00\n',
        'id,n\n007,"1,200.50 SEK"\n008,80.00 SEK\n',
        'id,n\n007," $1,200.50 "\n008, $80.00 \n009, $-   \n',
        "".join(f"Remark {n}: text\n" for n in range(16)) + "-----\nid,n\n007,1200.50\n008,80\n",
        "Account:,123\nHolder:,Alder\nFrom:,2026-03-01\nTo:,2026-03-31\n\nid,n,note\n007,1200.50,a\n008,80,b\n",
    ],
)
def test_exports_of_banks(read, text):
    assert [row[:2] for row in read(text)[:3]] == [["id", "n"], ["007", 1200.5], ["008", 80]]


def test_a_web_archive_named_as_a_workbook(read):
    page = "<html><table><tr><td>姓名<td>n<tr><td>陶喆<td class=a>1,200.50</table>".encode("gbk")
    archive = (
        b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
        b'Content-Transfer-Encoding: quoted-printable\r\nContent-Type: text/html; charset="gb2312"\r\n\r\n'
    )
    assert read(archive + quopri.encodestring(page) + b"\r\n--b--\r\n", "a.xls") == [["姓名", "n"], ["陶喆", 1200.5]]


def test_a_stray_nul_does_not_make_a_file_utf_16(one, folder):
    (folder / "a.csv").write_bytes("Invoice,Customer,Amount\nA-1,Müller GmbH\0,1200.50\nA-2,Birch,4\n".encode())
    assert [row["Amount"] for row in one("excel_read", path=str(folder / "a.csv")).output["rows"]] == [1200.5, 4]
