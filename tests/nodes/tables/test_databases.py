import os
import sqlite3

import pytest
import sqlalchemy as sa

from sayso.drivers.databases import parse_url
from sayso.errors import RequestError
from sayso.service.settings import databases
from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import unused_port

ROWS = [
    {"id": 1, "name": "O'Neil 100%", "amount": 0.1, "day": "2026-03-01"},
    {"id": 2, "name": "张三", "amount": 1200.25, "day": None},
]
MYSQL = os.environ.get("SAYSO_TEST_MYSQL_URL")


@pytest.fixture(params=["sqlite", "postgres", *(["mysql"] if MYSQL else [])])
def sql(request, space, folder):
    """Registers a database as "erp", and runs SQL on it directly."""
    if request.param == "sqlite":
        url = f"sqlite:///{folder / 'erp.db'}"
    else:
        url = MYSQL if request.param == "mysql" else request.getfixturevalue("postgres_url")
    engine = sa.create_engine(parse_url(url), poolclass=sa.NullPool)

    def sql(text):
        with engine.begin() as db:
            result = db.execute(sa.text(text))
            return [tuple(row) for row in result] if result.returns_rows else None

    sql("DROP TABLE IF EXISTS orders")
    sql("CREATE TABLE orders (id INTEGER PRIMARY KEY, name VARCHAR(50), amount NUMERIC(12, 2), day DATE)")
    databases.save(space, "erp", url)
    sql.backend = request.param
    return sql


def insert(rows=ROWS):
    return step("add", "sql_insert", database="erp", table=rows, into="orders")


def query(text, id="q"):
    return step(id, "sql_query", database="erp", sql=text)


def test_rows_go_in_and_come_back_with_values_bound(sql, run):
    flow = line(
        asks_for(name="text"),
        insert(),
        query("SELECT * FROM orders ORDER BY id;", "every"),
        query("SELECT id FROM orders WHERE name = {{ input.name }} AND name LIKE 'O%' AND day >= {{ '2026-03-01' }}"),
        query("SELECT id FROM orders WHERE id IN ({{ [2, 3] }}) AND id NOT IN {{ [] }}", "some"),
        query("SELECT id, name FROM orders WHERE name LIKE 'x%'", "nobody"),
        gives(["{{ every.rows }}", "{{ q.rows }}", "{{ some.rows }}", "{{ nobody.columns }}"]),
    )
    result = run(flow, {"name": "O'Neil 100%"}, consent=True)
    assert (result.errors, result.output) == ([], [ROWS, [{"id": 1}], [{"id": 2}], ["id", "name"]])


def test_a_change_waits_for_consent(sql, run, answer):
    sql("INSERT INTO orders (id) VALUES (1), (2)")
    change = step("it", "sql_execute", database="erp", sql="UPDATE orders SET name = {{ '; DROP TABLE orders' }}")
    waiting = run(line(change, gives("{{ it.count }}")))
    assert (waiting.status, sql("SELECT name FROM orders")) == ("confirmation_required", [(None,)] * 2)
    assert answer(waiting, "confirm").output == 2
    assert sql("SELECT name FROM orders") == [("; DROP TABLE orders",)] * 2


def test_an_insert_is_all_or_nothing(sql, run):
    rows = [{"id": number} for number in [*range(2500), 1]]
    assert run(line(insert(rows)), consent=True).errors[0].code == "DATABASE_ERROR"
    assert sql("SELECT count(*) FROM orders") == [(0,)]
    assert 'Did you mean "amount"?' in run(line(insert([{"amout": 1}])), consent=True).errors[0].message


def test_a_query_changes_nothing(sql, run):
    sql("INSERT INTO orders (id) VALUES (1)")
    for text in [
        "DELETE FROM orders",
        "DROP TABLE orders",
        "SELECT 1; COMMIT; DELETE FROM orders; COMMIT",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
    ]:
        assert run(line(query(text))).status == "failed"
    assert sql("SELECT id FROM orders") == [(1,)]


def test_a_lost_connection_leaves_a_change_in_doubt(space, run, postgres_url):
    databases.save(space, "erp", postgres_url)
    cut = step("it", "sql_execute", database="erp", sql="SELECT pg_terminate_backend(pg_backend_pid())")
    result = run(line(cut), consent=True)
    assert (result.status, result.errors[0].code) == ("waiting_human", "OUTCOME_UNKNOWN")


def test_no_connection_is_a_plain_failure_that_shows_no_password(space, run):
    databases.save(space, "erp", f"postgresql://lee:hunter22@127.0.0.1:{unused_port()}/erp")
    result = run(line(insert()), consent=True)
    assert (result.status, result.errors[0].code) == ("failed", "DATABASE_UNREACHABLE")
    assert "hunter22" not in f"{result} {databases.views(space)} {space.known('database')}"


def test_sqlite_stays_in_the_allowed_folders(space, run, folder):
    for path in (folder / "in.db", folder.parent / "out.db"):
        sqlite3.connect(path).close()
    with pytest.raises(RequestError, match="PATH_NOT_ALLOWED"):
        databases.save(space, "erp", f"sqlite:///{folder.parent / 'out.db'}")
    databases.save(space, "erp", f"sqlite:///{folder / 'in.db'}")
    for text in (f"ATTACH '{folder.parent}/new.db' AS other", f"VACUUM INTO '{folder.parent}/new.db'"):
        assert run(line(step("it", "sql_execute", database="erp", sql=text)), consent=True).status == "failed"
    assert not (folder.parent / "new.db").exists()


def test_the_commands(cli, folder):
    sqlite3.connect(folder / "a.db").execute("CREATE TABLE 订单 (id)").connection.close()
    cli("database", "add", "erp", stdin="oracle://x", status=2)
    cli("database", "add", "erp", stdin=f"sqlite:///{folder / 'a.db'}\n")
    assert cli("database", "test", "erp")["tables"] == ["订单"]
    cli("database", "remove", "erp")
    assert cli("database", "list") == []


def test_rows_with_the_same_key_are_updated(sql, run):
    def upsert(rows, key):
        return run(line(step("add", "sql_insert", database="erp", table=rows, into="orders", key=key)), consent=True)

    assert upsert(ROWS, ["id"]).success and upsert([{"id": 2, "name": "Wu"}, {"id": 3, "name": "Ng"}], ["id"]).success
    assert upsert(ROWS, ["name"]).errors[0].code == "BAD_PROP"
    assert upsert([{"id": 1, "name": "a"}, {"id": 1, "name": "b"}], ["id"]).errors[0].code == "DUPLICATE_KEY"
    assert sql("SELECT name, amount > 1000 FROM orders WHERE id > 1 ORDER BY id") == [("Wu", True), ("Ng", None)]
