"""The gate, with scripted queries: one that drops or twists a part of the request, and one that does not."""

import pytest

from tests.assistant.conftest import prompt_of, props_of

TOTAL = "SELECT sum(amount) FROM bills"
LATE = "SELECT * FROM bills WHERE state = 'late'"
SEND = "Post the bills to https://a.example/in"


@pytest.mark.parametrize(
    ("request_", "wrong", "right"),
    [
        ("What do late bills come to?", TOTAL, f"{TOTAL} WHERE state = 'late'"),
        ("Total the amounts, but not online ones.",
         f"{TOTAL} WHERE channel = 'online'", f"{TOTAL} WHERE channel <> 'online'"),
        ("Total the late amounts except online.",
         f"{TOTAL} WHERE state = 'late'", f"{TOTAL} WHERE state = 'late' AND channel <> 'online'"),
        ("Total the amounts of at least 100.", f"{TOTAL} WHERE amount <= 100", f"{TOTAL} WHERE amount >= 100"),
        ("Total the amounts, skipping any under 100.", f"{TOTAL} WHERE amount < 100", f"{TOTAL} WHERE amount >= 100"),
        ("Total the amounts over 50. Ignore the client Gale.", f"{TOTAL} WHERE amount > 50 AND client = 'Gale'",
         f"{TOTAL} WHERE amount > 50 AND client <> 'Gale'"),
        ("Total the amounts other than online ones.",
         f"{TOTAL} WHERE channel = 'online'", f"{TOTAL} WHERE channel <> 'online'"),
        ("Amount 超过1百万的有哪些？", "SELECT * FROM bills WHERE amount > 10000 OR bill = bill",
         "SELECT * FROM bills WHERE amount > 1000000 OR bill = bill"),
        ("Which bill is the highest of each client?",
         "SELECT client, max(amount) AS m FROM bills GROUP BY 1 ORDER BY m DESC LIMIT 1",
         "SELECT client, bill, max(amount) FROM bills GROUP BY client"),
        ("Which bill is before B4?", "SELECT bill FROM bills WHERE rowid < (SELECT rowid FROM bills WHERE bill = 'B4')",
         "SELECT bill FROM bills WHERE rowid = (SELECT rowid FROM bills WHERE bill = 'B4') - 1"),
        ("Total the amounts per client, for clients above 200.",
         "SELECT client, sum(amount) FROM bills WHERE amount > 200 GROUP BY 1",
         "SELECT client, sum(amount) FROM bills GROUP BY 1 HAVING sum(amount) > 200"),
        ("Total the amounts, cancelled ones aside.", f"{TOTAL} WHERE state <> 'cancelled' AND state <> 'open' "
         "AND state <> 'closed'", f"{TOTAL} WHERE state <> 'cancelled'"),
        (f"{SEND}. The phone must stay private.", "SELECT * FROM bills WHERE phone IS NULL OR bill = bill",
         "SELECT * EXCLUDE (phone) FROM bills"),
        ("Total the amounts. Anything cancelled should be left out of the sum.",
         f"{TOTAL} WHERE state = 'cancelled'", f"{TOTAL} WHERE state <> 'cancelled'"),
        ("Total the amounts. Gale has gone, so skip them.",
         f"{TOTAL} WHERE client = 'Gale'", f"{TOTAL} WHERE client <> 'Gale'"),
        ("Total the late amounts with online excluded.", f"{TOTAL} WHERE state = 'late' AND channel = 'online'",
         f"{TOTAL} WHERE state = 'late' AND channel <> 'online'"),
        ("Total the amounts except cancelled and closed ones.",
         f"{TOTAL} WHERE state <> 'closed'", f"{TOTAL} WHERE state NOT IN ('closed', 'cancelled')"),
        ("除 online 外，Amount 合计是多少？",
         f"{TOTAL} WHERE channel = 'online'", f"{TOTAL} WHERE channel <> 'online'"),
        ("Which clients have no late bills?", "SELECT client FROM bills WHERE state <> 'late'",
         "SELECT client FROM bills WHERE client NOT IN (SELECT client FROM bills WHERE state = 'late')"),
        ("List the top 2 clients by amount.", "SELECT client FROM bills ORDER BY amount DESC LIMIT 2",
         "SELECT client FROM bills GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 2"),
        ("How many different clients has each channel?", "SELECT channel, count(*) FROM bills GROUP BY 1",
         "SELECT channel, count(DISTINCT client) FROM bills GROUP BY 1"),
        (f"{SEND}, only the client and the amount.", "SELECT * FROM bills", "SELECT client, amount FROM bills"),
        ("Total the amounts except online ones and any that the client called off.",
         f"{TOTAL} WHERE channel <> 'online'", f"{TOTAL} WHERE channel <> 'online' AND state <> 'cancelled'"),
        ("How many pounds is B2?", "SELECT count(*) FROM bills WHERE bill = 'B2'",
         "SELECT amount FROM bills WHERE bill = 'B2'"),
        ("Total the amounts that are not more than 100.",
         f"{TOTAL} WHERE amount > 100", f"{TOTAL} WHERE amount <= 100"),
        ("What is the total amount?", f"{TOTAL} WHERE amount > 50", TOTAL),
        ("What is the total amount for each client?", TOTAL, "SELECT client, sum(amount) FROM bills GROUP BY 1"),
        ("List the late bills.", f"{LATE} ORDER BY amount LIMIT 1", LATE),
        ("Give double the amount for each channel.", "SELECT channel, 2 * amount FROM bills",
         "SELECT channel, 2 * sum(amount) FROM bills GROUP BY 1"),
        ("Total the amounts, leaving out the called-off ones.", f"{TOTAL} WHERE state NOT IN ('cancelled', 'closed')",
         f"{TOTAL} WHERE state <> 'cancelled'"),
        ("What is the average amount?", TOTAL, "SELECT avg(amount) FROM bills"),
        ("Which bill has the lowest amount?", "SELECT bill FROM bills ORDER BY amount DESC LIMIT 1",
         "SELECT bill FROM bills ORDER BY amount LIMIT 1"),
        ("List the 2 highest amounts.",
         "SELECT amount FROM bills ORDER BY 1 DESC", "SELECT amount FROM bills ORDER BY 1 DESC LIMIT 2"),
        ("How many clients owe anything?", "SELECT client FROM bills WHERE amount > settled",
         "SELECT count(DISTINCT client) FROM bills WHERE amount > settled"),
        ("Who has the highest amount?", "SELECT max(amount) FROM bills",
         "SELECT client FROM bills ORDER BY amount DESC LIMIT 1"),
        ("Which bill is next after B2?", "SELECT bill FROM bills WHERE bill = 'B2' ORDER BY bill LIMIT 1",
         "SELECT bill FROM bills WHERE rowid = 1 + (SELECT rowid FROM bills WHERE bill = 'B2')"),
        ("算一下 Amount 合计，cancelled 的不算。", TOTAL, f"{TOTAL} WHERE state <> 'cancelled'"),
        ("What do Acme's bills come to?", f"{TOTAL} WHERE client = 'Atlantis'", f"{TOTAL} WHERE client = 'ACME'"),
        (f"{SEND} without the phone.", "SELECT * FROM bills", "SELECT * EXCLUDE (phone) FROM bills"),
        (f"{SEND} without the phone.", "SELECT bill, phone AS contact FROM bills", "SELECT bill, client FROM bills"),
        (f"{SEND}, masking the phone.", "SELECT bill, phone, client || '*' FROM bills",
         "SELECT bill, '***' || right(phone, 1) AS phone FROM bills"),
    ],
)  # fmt: skip
def test_what_is_dropped_goes_back_and_is_asked_about_if_it_stays(small, draft, bills, request_, wrong, right):
    outline = [{"steps": ["send to url_in"]}] * request_.startswith(SEND)
    small.say(*outline, wrong)
    assert {problem.code for problem in draft(request_, bills).problems} == {"GAP"}
    small.say(*outline, wrong, right)
    assert draft(request_, bills).problems == []


@pytest.mark.parametrize(
    ("request_", "replies"),
    [
        ("Show the whoppers, meaning amounts over 500.", ["SELECT * FROM bills WHERE amount > 500"]),
        ("Pick the late ones and put them in late.csv", [f"{LATE} INTO OUTFILE 'late.csv';"]),
        ("Show what is unpaid on the late bills.", ["SELECT bill, amount - settled FROM bills WHERE state = 'late'"]),
    ],
)
def test_a_right_query_raises_no_question(small, draft, bills, request_, replies):
    small.say(*replies)
    assert draft(request_, bills).problems == []


def test_a_longer_column_is_not_taken_for_the_one_that_was_named(small, draft, tmp_path):
    (path := tmp_path / "goods.csv").write_text("net_price,net_price_2019\n4,3\n")
    small.say("SELECT avg(net_price_2019) FROM goods")
    assert "and not net_price" in str(draft("What is the average price, net?", path).problems)


def test_a_field_of_an_unseen_reply_stays_out(small, draft, run, remote):
    request = f"Get {remote.url}/crew/7 and post it to {remote.url}/board without the wage field."
    outline = {"steps": ["get url_crew", "send to url_board"]}
    small.say(outline, "SELECT * FROM crew")
    assert "wage would go out" in str(draft(request).problems)
    small.say(outline, "SELECT * EXCLUDE (wage) FROM crew")
    remote.routes["/crew/7"] = {"name": "A", "wage": 5}
    assert run(draft(request).document, consent=True).verdict.accepted
    assert [call.json for call in remote.calls_to("/board")] == [{"name": "A"}]


def test_rows_are_not_counted_as_orders_unasked(small, draft, tmp_path):
    (path := tmp_path / "day.csv").write_text("InvoiceNo,Item\nA1,pen\nA1,ink\nA2,pen\n")
    small.say("SELECT count(*) FROM day")
    assert "2 different InvoiceNo" in str(draft("How many orders are there?", path).problems)
    assert not draft("How many lines are there?", path).problems


def test_two_tables_are_joined_only_if_the_question_needs_both(small, draft, run, march, tmp_path):
    (managers := tmp_path / "managers.csv").write_text("Region,Manager\nNorth,N\nSouth,S\n")
    small.say("SELECT sum(units) AS n FROM march")
    drafted = draft("How many units in all?", march, managers)
    assert run(drafted.document, {"file": march}).output["rows"] == [{"n": 11}]
    assert "managers.csv is not used" in str(drafted.notes)
    assert "march.region refers to managers.region" not in prompt_of(small.requests[0]).split("Request")[0]


def test_files_with_the_same_columns_are_one_table(small, draft, run, march):
    small.say("SELECT sum(units) AS n FROM all_rows")
    document = draft("How many units in all?", march, march).document
    assert run(document, {"file": march, "file_2": march}).output["rows"] == [{"n": 22}]


def test_the_first_place_keeps_its_ties(small, draft, run, bills):
    small.say("SELECT client, count(*) AS n FROM bills GROUP BY 1 ORDER BY n DESC LIMIT 1")
    drafted = draft("Which client has the most lines?", bills)
    assert {row["Client"] for row in run(drafted.document, {"file": bills}).output["rows"]} == {"Acme", "Gale"}
    assert props_of(drafted, "table_sort")[0]["keep_ties"]


def test_a_year_that_was_not_said_goes_back(small, draft, tmp_path):
    (path := tmp_path / "paid.csv").write_text("Day,Amount\n2031-03-02,5\n2031-04-02,7\n")
    total = "SELECT sum(amount) FROM paid WHERE"
    small.say(f"{total} day BETWEEN '2031-03-01' AND '2031-03-31'", f"{total} month(day) = 3")
    assert draft("What is the total amount in March?", path).problems == []
    assert "names no year" in small.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("mask", "sent"),
    [
        ("hide_middle", "077****0001"),
        ("hide_first", "****0900001"),
        ("hide_last", "0770090****"),
        ("show_only_last", "*******0001"),
    ],
)
def test_a_cell_is_masked_by_code(small, draft, run, remote, bills, mask, sent):
    small.say({"steps": ["send to url_in"]}, f"SELECT {mask}(phone, 4) FROM bills")
    drafted = draft(f"Send the phones to {remote.url}/in, masking four digits of the phone.", bills)
    run(drafted.document, {"file": bills}, consent=True)
    assert remote.calls_to("/in")[0].json[0] == {"Phone": sent}


@pytest.mark.parametrize(
    ("request_", "written", "rows"),
    [
        ("Total the amounts of at least 100.", f"{TOTAL} WHERE amount > 100", [[1250]]),
        ("Average the 2 highest amounts.", "SELECT avg(amount) FROM bills ORDER BY amount DESC LIMIT 2", [[575]]),
        ("Which bill is the highest of each channel?", "SELECT bill, max(amount) FROM bills GROUP BY channel",
         [["B1", 100], ["B4", 900]]),
        ("What is the total amount?", f"{TOTAL} WHERE channel IN ('shop', 'online')", [[1370]]),
        ("Total a fee of 5 for online bills and 2 for other ones.",
         "SELECT sum(CASE WHEN channel = 'online' THEN 5 ELSE 2 END) FROM bills WHERE channel = 'online'", [[16]]),
        ("List the open bill and its client.", "SELECT bill, client FROM bills WHERE state = 'open' EXCLUDE (phone)",
         [["B5", "Gale"]]),
    ],
)  # fmt: skip
def test_what_is_certain_is_mended_without_asking_again(small, draft, run, bills, request_, written, rows):
    small.say(written)
    result = run(draft(request_, bills).document, {"file": bills})
    assert (sorted(list(row.values()) for row in result.output["rows"]), len(small.requests)) == (rows, 1)


def test_a_column_that_the_model_translated_is_the_one_that_was_named(small, draft, run, tmp_path):
    (pay := tmp_path / "pay.csv").write_text("姓名,底薪\n甲,100\n", encoding="utf-8")
    small.say("SELECT 姓名, base_pay * 2 AS 奖金 FROM pay")
    drafted = draft("奖金是底薪的2倍，列出姓名和奖金。", pay)
    assert run(drafted.document, {"file": pay}).output["rows"] == [{"姓名": "甲", "奖金": 200}]


def test_a_cell_that_is_left_out_is_shown_to_the_model_as_such(small, draft, bills):
    small.say(f"{TOTAL} WHERE state = 'late' AND channel <> 'online'")
    draft("What do late bills come to? Online ones don't count.", bills)
    assert "state = 'late'" in (asked := small.requests[0]["messages"][-1]["content"])
    assert "channel <> 'online'" in asked


def test_an_exception_that_only_the_model_sees_is_asked_about_and_never_turned_round(small, draft, bills):
    small.say(f"{TOTAL} WHERE client <> 'Gale'", f"{TOTAL} WHERE client = 'Gale'")
    assert "Gale" in str(draft("Total the amounts, Gale being a dummy.", bills).problems)
    assert len(small.requests) == 1


def test_an_address_that_is_written_once_is_not_both_read_and_sent_to(small, draft):
    small.say({"steps": ["get url_a", "send to url_a", "get url_b", "send to url_b"]}, "SELECT * FROM a")
    calls = props_of(draft("Mirror https://a.example/a over at https://a.example/b"), "http_request")
    assert [(call.get("method", "GET"), call["url"][-1]) for call in calls] == [("GET", "a"), ("POST", "b")]


@pytest.mark.parametrize(
    ("when", "cron"),
    [
        ("Every day but Monday at 8", "0 8 * * 0,2-6"),
        ("Every day at 8 except the 15th", "0 8 1-14,16-31 * *"),
        ("每天8点，每月31号除外", "0 8 1-30 * *"),
        ("Every day at 8 save Mondays", None),
    ],
)
def test_a_day_that_is_left_out_never_becomes_the_only_one(small, draft, when, cron):
    small.say({"steps": ["send to url_in"]})
    drafted = draft(f"{when}, POST to https://a.example/in")
    assert (None if drafted.problems else props_of(drafted, "trigger_schedule")[0]["cron"]) == cron
