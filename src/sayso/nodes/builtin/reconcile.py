"""Reconciling two tables."""

from collections.abc import Iterator
from typing import Annotated, Any, TypedDict

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.props import Kind
from sayso.flow.shapes import Shape, object_shape, table_shape
from sayso.nodes import Column, Step, Table, Text, node, prop
from sayso.nodes.builtin.table_props import TABLE_TIMEOUT_S, TableProps, columns_of, needs, shape_with

_COMPARED = ("amount", "date", "name", "reference")


def _other_prop(en: str, zh: str) -> Any:
    return prop(
        f"{en} in the other table",
        f"另一张表的{zh}",
        None,
        widget="other-column",
        help=Text("Empty: the same heading.", "留空则为同名列。"),
    )


class ReconcileProps(TableProps):
    other: Table = prop("Other table", "另一张表")
    amount: Column = prop("Amount", "金额列")
    other_amount: str | None = _other_prop("Amount", "金额列")
    tolerance: Annotated[float, Kind.FIGURE] = prop(
        "Amounts may differ by",
        "金额允许相差",
        0,
        ge=0,
        le=1e12,
        help=Text("Such as a bank's fee.", "例如银行手续费。"),
    )
    date: Column | None = prop("Date", "日期列", None)
    other_date: str | None = _other_prop("Date", "日期列")
    days: Annotated[int, Kind.FIGURE] = prop("Dates may differ by (days)", "日期允许相差（天）", 30, ge=0, le=36_500)
    name: Column | None = prop(
        "Name",
        "名称列",
        None,
        help=Text("The customer or payer. Spellings may differ.", "客户或付款方，写法可以不同。"),
    )
    other_name: str | None = _other_prop("Name", "名称列")
    reference: Column | None = prop(
        "Reference",
        "单号列",
        None,
        help=Text("Such as an invoice number. It may stand within a remark.", "例如发票号，可以夹在摘要或附言中。"),
    )
    other_reference: str | None = _other_prop("Reference", "单号列")
    several: bool = prop(
        "One row may settle several",
        "允许一对多",
        True,
        help=Text("One payment for several invoices, or instalments.", "一笔款付多张发票，或一张发票分几次付。"),
    )
    opposite_signs: bool = prop(
        "The signs are opposite",
        "两表正负号相反",
        False,
        help=Text("100 here is -100 there.", "这里的 100 在另一张表是 -100。"),
    )


class Reconciled(TypedDict):
    matched: Table
    doubtful: Table
    unmatched: Table
    other_unmatched: Table


def _shape(site: Site) -> Shape:
    mine, theirs = columns_of(site), columns_of(site, "other")
    both = (
        table_shape() if mine is None or theirs is None else shape_with(*mine, *theirs, "match", "difference", "reason")
    )
    left, other_left = (table_shape() if each is None else shape_with(*each, "reason") for each in (mine, theirs))
    return object_shape({"matched": both, "doubtful": both, "unmatched": left, "other_unmatched": other_left})


def _check(site: Site) -> Iterator[Problem]:
    props = site.node.props
    for name in _COMPARED:
        if props.get(other := f"other_{name}"):
            yield from needs(site, name, other)
        if column := props.get(other) or props.get(name):
            yield from site.missing_column(column, props["other"], other)


@node(
    "table_reconcile",
    label=Text("Reconcile two tables", "对账"),
    summary=Text(
        "Match payments to invoices, or a bank statement to a ledger, by amount, date, name and reference. "
        "Gives matched, doubtful and unmatched rows, each with its reason.",
        "按金额、日期、名称和单号，核对回款与发票，或银行流水与账本。给出已匹配、存疑和未匹配的行，并说明原因。",
    ),
    family="tables",
    keywords="reconciliation bank payments unpaid fuzzy tolerance 银行对账 核销 勾对 回款 流水 模糊匹配",
    timeout_s=TABLE_TIMEOUT_S,
    shape=_shape,
    check=_check,
    example={
        "table": "{{ invoices }}",
        "other": "{{ payments }}",
        "amount": "Amount",
        "name": "Customer",
        "other_name": "Payer",
    },
)
def table_reconcile(props: ReconcileProps, step: Step) -> Reconciled:
    from sayso.drivers.tables.reconciling.results import Ledger, reconcile
    from sayso.drivers.tables.session import Session

    mine = Ledger(props.table, props.amount, props.date, props.name, props.reference)
    theirs = Ledger(
        props.other,
        props.other_amount or props.amount,
        props.other_date or props.date,
        props.other_name or props.name,
        props.other_reference or props.reference,
        -1 if props.opposite_signs else 1,
    )
    with Session(step.files.scratch(".parquet"), step.on_cancel, step.warn) as session:
        matched, doubtful, unmatched, other_unmatched = reconcile(
            session, (mine, theirs), props.tolerance, props.days, props.several, lambda: step.files.scratch(".parquet")
        )
    if doubtful.count:
        notice = Text(
            f'Rows in "doubtful", which count as neither matched nor unmatched: {doubtful.count:,}. Look at each.',
            f"有 {doubtful.count:,} 行存疑（doubtful），既不算已匹配也不算未匹配，请逐行核实。",
        )
        step.note(notices=[notice])
    return {"matched": matched, "doubtful": doubtful, "unmatched": unmatched, "other_unmatched": other_unmatched}
