"""Rows that are not data, files that lack a column, and the warnings on a figure that they would make wrong."""

import pytest

from sayso.drivers.tables import stored
from tests.support.flows import gives, line, step


def csv(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "count", "total"),
    [
        ("Area,Rep,n / East,Al,10 / East,Bo,25 / East Total,,35 / West,Cy,5 / West Total,,5 / Grand Total,,40", 3, 40),
        ("部门,姓名,n / 一部,甲,10 / 一部,乙,25 / ,一部小计,35 / 二部,丙,5 / ,二部小计,5 / ,合 计,40", 3, 40),
        ("部门,姓名,n / 一部,甲,10 / 一部,乙,25 / 一部 汇总,,35 / 二部,丙,5 / 二部 汇总,,5 / 总计,,40", 3, 40),
        ("部门,姓名,n / 一部,甲,10 / 一部,乙,25 / 一部,小计,35 / 二部,丙,5 / 二部,小计,5", 3, 40),
        ("Region,Rep,n / East,Ann,10 / East,Bo,25 / Total for East,,35 / West,Cy,5 / Subtotal - West,,5", 3, 40),
        ("No,Item,n / 1,Pen,10 / 2,Pad,25 / 3,Ink,5 / ,,40", 3, 40),
        ("Item,n / Pen,10.25 / Pad,25.5 / Ink,5.01 / Altogether,40.76", 3, 40.76),
        ("Item,n / Pen,10 / Pad,25 / TOTAL (USD):,35", 2, 35),
        ("Item,n / Total,35 / Pen,10 / Pad,25", 2, 35),
        ("Item,n / East total,35 / Pen,10 / Pad,25 / West total,7 / Pen,3 / Pad,4", 4, 42),
        ("Item,n / Pen,10 / Pad,26 / Total,36 / Average,18", 2, 36),
        ('Item,n / Pen,"$1,010.00" / Pad,($25.00) / Total,$985.00', 2, 985),
        ("Item;n / Stift;1.010,50 / Block;25,00 / Summe;1.035,50", 2, 1035.5),
        ("Day,Text,n / ,Opening balance,100 / 2026-03-01,Rent,-20 / 2026-03-02,Fee,-5 / ,Closing balance,75", 2, -25),
        ("Day,Text,n / 2026-03-01,Balance b/f,100 / 2026-03-01,Rent,-20 / 2026-03-31,Balance c/f,80", 1, -20),
        ("日,摘要,n / 2026-03-01,租,20 / 2026-03-02,水费,5 / 2026-03-31,本月合计,25 / 2026-03-31,本年累计,90", 2, 25),
        ("品名,数量,n / 笔,1,10 / 纸,2,25 / 合计（大写）,叁拾伍元整,35 / 制表人：张三,审核：李四,", 2, 35),
        ("品名,数量,n / 笔,1,10 / 纸,2,25 /  / 备注：以上金额含税,, / 1、按月结算,,", 2, 35),
        ("Item,Weight,n / ,kg,EUR / Pen,1,10 / Pad,2,25", 2, 35),
        ("时间,单号,n / `2026-03-01,`A1,`10.00 / `2026-03-02,`A2,`2.50 / 总单数,总金额 / `2,`12.50", 2, 12.5),
        ("#账号：[2088] / #起始日期：[2026年03月01日] / #----列表---- / 流水号,备注,n / 2026A\t,甲,10 / 2026B\t,乙,5"
         " / #----列表结束---- / #收入合计：2笔，共15元 / #导出时间：[2026年04月01日]", 2, 15),
        ("Id,Name,n / 1,Pen,10 / 2,Pad,25 / Total: 2 records,,35 / Report generated on 1 April 2026", 2, 35),
    ],
)  # fmt: skip
def test_rows_that_are_not_data_are_left_out(reading, text, count, total):
    table = reading(csv(text), skip_totals=True).table
    assert (table.count, stored.total(table, "n")) == (count, total)


@pytest.mark.parametrize(
    "text",
    [
        "Customer,n / Alder,10 / Total Fitness,25 / Birch,4",
        "Customer,City,n / Alder,Rome,10 / Total,Paris,25 / Birch,Oslo,4",
        "Customer,n / Alder,10 / Birch,20 / Cedar,30",
        "Customer,City,n / Alder,Rome,10 / Birch,Oslo,20 / Cedar,,30 / Elm,Bonn,7",
        "Customer,City,n / Alder,Rome,12.35 / Birch,Oslo,12.35 / Cedar,,24.7 / Elm,Bonn,7",
        "Id,Floor,Lift,Rent / 11,2,1,70 / 14,3,,80 / 19,2,,65 / 23,4,1, / 27,1,1,90 / 30,2,1,75",
        "Id,Tenant,Keys / 11,Alder,1 / 14,Birch,2 / 19,,3 / 23,Elm,1",
        "Product,n / Soap,4 / Colgate Total,4 / Brush,3",
        "部门,n / 会计,10 / 设计,20 / 总务,30 / 审计,4",
        "部门,n / 财务部,10 / 人事部,20 / 总经办,30",
        "Day,Text,n / 2026-03-01,Rent,20 / 2026-03-02,Total,5 / 2026-03-03,Balance payment,25",
        "Name,Team,n / Ann,A,1 / Bo,A,2 / Max,, / Cy,,",
        "Day,Text,n / 2026-03-01,Rent,20 / ,Fee,5 / 2026-03-02,Tax,4 / ,Tip,1",
    ],
)
def test_data_that_looks_like_a_total_stays(reading, text):
    assert reading(csv(text), skip_totals=True).table.count == text.count(" / ")


def test_a_total_that_does_not_add_up_is_said(reading):
    [*_, note] = reading(csv("Item,n / Pen,10 / Pad,25 / Total,36"), skip_totals=True).notes
    assert "not the sum of the rows above it: Total 36" in note.en


@pytest.fixture
def warned(run, folder):
    """Read files as `t`, take the steps, and give the last one's output and the warnings by code."""

    def warned(files, *steps, value="{{ it.rows }}", **props):
        for name, text in files.items():
            (folder / name).write_text(csv(text), encoding="utf-8")
        read = step("t", "excel_read", path=[str(folder / name) for name in files], **props)
        result = run(line(read, *steps, gives(value)))
        assert result.success, result.errors
        return result.output, {each.code: each.message for each in result.warnings if each.code != "NOTICE"}

    return warned


def summed(table="t", column="n"):
    return step("it", "table_group", table=f"{{{{ {table} }}}}", by=[], column=column)


WITH_TOTAL = {"a.csv": "Item,n / Pen,10 / Pad,25 / Total,35"}
NORTH_AND_SOUTH = {"north.csv": "Item,n / Pen,10", "south.csv": "Item,Betrag / Pen,5"}


@pytest.mark.parametrize(
    "steps",
    [
        [summed()],
        [step("it", "table_query", tables={"t": "{{ t }}"}, sql="SELECT sum(n) FROM t")],
        [step("it", "table_sort", table="{{ t }}", column="n", descending=True, limit=1)],
        [step("it", "table_compute", table="{{ t }}", name="share", column="n", operation="percent_of")],
        [step("p", "table_pick", table="{{ t }}", rename={"n": "m", "Item": "What"}), summed("p", "m")],
        [step("c", "table_compute", table="{{ t }}", name="m", formula="n * 2"), summed("c", "m")],
        [step("c", "table_compute", table="{{ t }}", name="m", column="n", operation="add", value=1), summed("c", "m")],
    ],
)
def test_a_figure_that_would_be_wrong_warns(warned, steps):
    assert "Total 35" in warned(WITH_TOTAL, *steps)[1]["TOTAL_ROW"]
    assert "south.csv" in warned(NORTH_AND_SOUTH, *steps)[1]["INCOMPLETE_COLUMN"]


def test_a_total_that_was_taken_out_gives_no_warning(warned):
    kept = step("f", "table_filter", table="{{ t }}", column="Item", operator="not_equals", value="Total")
    assert warned(WITH_TOTAL, kept, summed("f")) == warned(WITH_TOTAL, summed(), skip_totals=True) == ([{"n": 35}], {})


def test_the_suggested_aliases_mend_a_merge(warned):
    assert '"aliases" to {"n": ["Betrag"]}' in warned(NORTH_AND_SOUTH, summed())[1]["INCOMPLETE_COLUMN"]
    assert warned(NORTH_AND_SOUTH, summed(), aliases={"n": "betrag"}) == ([{"n": 15}], {})
    renamed = step("p", "table_pick", table="{{ t }}", rename={"Betrag": "n"})
    assert warned(NORTH_AND_SOUTH, renamed, summed("p")) == ([{"n": 15}], {})


def test_spaces_case_and_brackets_do_not_split_a_column(warned):
    files = {"a.csv": "品名,金额(RMB) / 笔,10", "b.csv": "品 名,金额 （rmb） / 纸,5"}
    assert warned(files, summed(column="金额(RMB)")) == ([{"金额(RMB)": 15}], {})


def test_appended_tables_warn_and_take_aliases(warned):
    def appended(**props):
        both = step("both", "table_append", tables=["{{ t }}", [{"Item": "Ink", "Value": 2}]], **props)
        return warned({"a.csv": "Item,n / Pen,10"}, both, summed("both"))

    assert '{"n": ["Value"]}' in appended()[1]["INCOMPLETE_COLUMN"]
    assert appended(aliases={"n": ["Value"]}) == ([{"n": 12}], {})


def test_columns_that_disagree_are_not_given_one_name(one):
    [error] = one("table_pick", table=[{"net": 10, "gross": 12}], rename={"net": "n", "gross": "n"}).errors
    assert "10 / 12" in error.message


def test_a_total_in_a_template_warns_too(warned):
    assert warned(WITH_TOTAL, value="{{ t | total('n') }}")[1].keys() == {"TOTAL_ROW"}
    assert warned(NORTH_AND_SOUTH, value="{{ t | total('n') }}")[1].keys() == {"INCOMPLETE_COLUMN"}
