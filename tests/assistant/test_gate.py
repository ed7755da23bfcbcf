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
        ("Halve each amount, but give at least 45.", "SELECT least(amount / 2, 45) FROM bills",
         "SELECT max(amount / 2, 45) FROM bills"),
        ("Add 3% to the highest amounts.", "SELECT amount * 1.03 FROM bills ORDER BY amount DESC LIMIT 3",
         "SELECT amount * 1.03 FROM bills ORDER BY amount DESC"),
        ("List each bill with an amount over 90, and the amount.",
         "SELECT bill, CASE WHEN amount > 90 THEN amount ELSE 0 END FROM bills",
         "SELECT bill, amount FROM bills WHERE amount > 90"),
        ("Total the amounts over 50, whatever the state.",
         f"{TOTAL} WHERE amount > 50 AND state <> 'open'", f"{TOTAL} WHERE amount > 50"),
        ("List the clients who never settled anything.", "SELECT DISTINCT client FROM bills WHERE settled = 0",
         "SELECT client FROM bills GROUP BY 1 HAVING sum(settled) = 0"),
        ("Total the amounts over 50. Cancelled bills still count.",
         f"{TOTAL} WHERE amount > 50 AND state = 'cancelled'", f"{TOTAL} WHERE amount > 50"),
        ("Total the amounts over 50, including online ones.",
         f"{TOTAL} WHERE amount > 50 AND channel <> 'online'", f"{TOTAL} WHERE amount > 50"),
        ("Total the amounts over 50, and cancelled bills aren't chased.",
         f"{TOTAL} WHERE amount > 50 AND state IN ('cancelled', 'late')",
         f"{TOTAL} WHERE amount > 50 AND state <> 'cancelled'"),
        ("Total the amounts over 50, and cancelled bills aren't chased.",
         f"{TOTAL} WHERE amount > 50", f"{TOTAL} WHERE amount > 50 AND state <> 'cancelled'"),
        ("Total the amounts, not counting anything from Gale.", TOTAL, f"{TOTAL} WHERE client <> 'Gale'"),
        ("不算 cancelled 的，Amount 合计。",
         f"{TOTAL} WHERE state = 'cancelled'", f"{TOTAL} WHERE state <> 'cancelled'"),
        ("Amount 打九折，不用取整。", "SELECT round(amount * 0.9) FROM bills", "SELECT amount * 0.9 FROM bills"),
        ("Amount 加两成。", "SELECT amount + 2 FROM bills", "SELECT amount * 1.2 FROM bills"),
        ("Average the amounts, to one decimal place.", "SELECT round(avg(amount)) FROM bills",
         "SELECT round(avg(amount), 1) FROM bills"),
        ("Give each client's total amount.", "SELECT client, sum(amount) FROM bills GROUP BY 1 HAVING count(*) = 1",
         "SELECT client, sum(amount) FROM bills GROUP BY 1"),
        ("Tot up amounts by state.", "SELECT sum(amount) FROM bills GROUP BY CASE WHEN state = 'late' THEN 1 END",
         "SELECT state, sum(amount) FROM bills GROUP BY 1"),
        ("Total the amounts, and keep the clients that come to over 90.",
         "SELECT client, sum(amount) FROM bills WHERE amount > 90 GROUP BY 1",
         "SELECT client, sum(amount) FROM bills GROUP BY 1 HAVING sum(amount) > 90"),
        ("List the bills with an amount over 90.",
         "SELECT * FROM bills WHERE amount > 90 UNION ALL SELECT * FROM bills WHERE amount > 90",
         "SELECT * FROM bills WHERE amount > 90"),
        (f"{SEND} if they are behind.", "SELECT * FROM bills WHERE settled > 0", LATE),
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
        (f"{SEND}, masking all but the last four digits of the phone.", "SELECT left(phone, 4) || '*' FROM bills",
         "SELECT '*' || right(phone, 4) FROM bills"),
        ("What is the amount less settled for each client?",
         "SELECT client, any_value(amount) - any_value(settled) FROM bills GROUP BY 1",
         "SELECT client, sum(amount) - sum(settled) FROM bills GROUP BY 1"),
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
        ("Put the late ones in late.csv", [f"{LATE} INTO OUTFILE 'late.csv' FIELDS TERMINATED BY ',';\n\nThat's all."]),
        ("Give each bill's client.", ["SELECT bill, any_value(client) FROM bills GROUP BY 1"]),
        ("Total the amounts by bill state.", ["SELECT state, sum(amount) FROM bills GROUP BY 1"]),
        ("Total the amounts. One line per client.", ["SELECT client, sum(amount) FROM bills GROUP BY 1"]),
        ("Show a price 5% below each amount.", ["SELECT amount * 0.95 FROM bills"]),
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


@pytest.mark.parametrize(
    ("words", "wrong", "right"),
    [
        ("Post just the name to OUT, and no other fields.", "SELECT name, wage FROM crew", "SELECT name FROM crew"),
        ("Post them to OUT unless they have retired.", "SELECT * EXCLUDE (retired) FROM crew",
         "SELECT * FROM crew WHERE retired = false"),
        ("Post them to OUT without the wage; everything else goes across.", "SELECT * REPLACE (wage AS wage) FROM crew",
         "SELECT * EXCLUDE (wage) FROM crew"),
        ("发到 OUT ，不要带工资。", "SELECT name, wage FROM crew", None),
        ("发到 OUT ，不要带工资。", "SELECT * EXCLUDE (name) FROM crew", None),
    ],
)  # fmt: skip
def test_dropping_some_field_does_not_do_for_what_was_to_be_left_out(small, draft, words, wrong, right):
    request = f"https://a.example/crew is a list with name, login, wage and retired. {words}"
    request, outline = request.replace("OUT", "https://a.example/out"), {"steps": ["get url_crew", "send to url_out"]}
    small.say(outline, wrong)
    assert {problem.code for problem in draft(request).problems} == {"GAP"}
    if right:
        small.say(outline, right)
        assert draft(request).problems == []


@pytest.mark.parametrize(("test", "total"), [("day = '2031-03'", 5), ("day >= '2031-03-01'", None)])
def test_a_month_is_taken_whole_and_alone(small, draft, run, tmp_path, test, total):
    (path := tmp_path / "paid.csv").write_text("Day,Amount\n2031-03-02,5\n2031-04-02,7\n")
    small.say(f"SELECT sum(amount) AS n FROM paid WHERE {test}")
    drafted = draft("Total the amount in March 2031.", path)
    assert (None if drafted.problems else run(drafted.document, {"file": path}).output["rows"][0]["n"]) == total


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
    ("words", "sent"),
    [
        ("Only the last four digits of the phone may show.", "*******0001"),
        ("Mask all but the first four digits of the phone.", "0770*******"),
        ("First mask all but the last four digits of the phone.", "*******0001"),
        ("Phone 打码，只露后四位。", "*******0001"),
        ("Hide only the last four digits of the phone.", "0770090****"),
    ],
)
def test_the_words_decide_which_end_of_a_cell_shows(small, draft, run, remote, bills, words, sent):
    small.say({"steps": ["send to url_in"]}, "SELECT hide_last(4, phone) FROM bills")
    run(draft(f"Send the phones to {remote.url}/in. {words}", bills).document, {"file": bills}, consent=True)
    assert remote.calls_to("/in")[0].json[0] == {"Phone": sent}


@pytest.mark.parametrize(
    ("words", "is_asked"),
    [(". Sit on the online ones.", True), ("。online 的缓一缓。", True), (". Only the online ones.", False)],
)
def test_rows_named_after_the_sending_are_not_taken_for_the_only_ones(small, draft, bills, words, is_asked):
    small.say({"steps": ["send to url_in"]}, "SELECT * FROM bills WHERE channel = 'online'")
    problems = draft(f"{SEND} {words}", bills).problems
    assert ["or to leave them out" in each.message.en for each in problems] == [True] * is_asked


@pytest.mark.parametrize("words", ["Which jobs have no owner?", "哪些还没有负责人？"])
@pytest.mark.parametrize(("test", "is_asked"), [("IS NOT NULL", True), ("IS NULL", False)])
def test_rows_that_lack_something_are_not_those_that_have_it(small, draft, tmp_path, words, test, is_asked):
    (path := tmp_path / "jobs.csv").write_text("Job,Owner\nA,Kim\nB,\n")
    small.say(f"SELECT job FROM jobs WHERE owner {test}")
    assert bool(draft(words, path).problems) == is_asked


def test_a_cell_of_common_words_is_found(small, draft, tmp_path):
    (path := tmp_path / "plans.csv").write_text("Plan,Kind,Cost\nA,one-to-one,5\nB,group,7\n")
    small.say("SELECT sum(cost) FROM plans")
    assert "one-to-one" in str(draft("Total the cost of the one-to-one plans.", path).problems)


@pytest.mark.parametrize(
    ("request_", "written", "rows"),
    [
        ("Total the amounts of at least 100.", f"{TOTAL} WHERE amount > 100", [[1250]]),
        ("Average the 2 highest amounts.", "SELECT avg(amount) FROM bills ORDER BY amount DESC LIMIT 2", [[575]]),
        ("Which bill is the highest of each channel?", "SELECT bill, max(amount) FROM bills GROUP BY channel",
         [["B1", 100], ["B4", 900]]),
        ("Give the highest bill of each channel, by amount.", "SELECT max(amount) FROM bills GROUP BY channel",
         [[100, "B1"], [900, "B4"]]),
        ("Name the client with the highest amount in each channel.",
         "SELECT channel, client, max(amount) FROM bills GROUP BY channel, client",
         [["online", "Gale", 900], ["shop", "Acme", 100]]),
        ("Which bill is the least settled of each client?", "SELECT arg_min(bill, settled) FROM bills GROUP BY client",
         [["B2", 50], ["B3", 0], ["B4", 0], ["B5", 0]]),
        ("Total the late amounts except online.", f"{TOTAL} WHERE state = 'late' EXCEPT WHERE channel = 'online'",
         [[80]]),
        ("Total the late amounts.", f"{TOTAL} WHERE standing = 'late'", [[330]]),
        ("Total the late and open amounts.", f"{TOTAL} WHERE state = 'late' AND state = 'open'", [[370]]),
        ("Show the bill with the highest amount in each channel.",
         "SELECT channel, bill FROM bills ORDER BY amount DESC LIMIT 1", [["online", "B4"], ["shop", "B1"]]),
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


@pytest.mark.parametrize("written", ["base_pay", "base薪"])
def test_a_column_that_the_model_translated_is_the_one_that_was_named(small, draft, run, tmp_path, written):
    (pay := tmp_path / "pay.csv").write_text("姓名,底薪\n甲,100\n", encoding="utf-8")
    small.say(f"SELECT 姓名, {written} * 2 AS 奖金 FROM pay")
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
        ("Every day at 8, we are shut on Mondays", None),
        ("Every day at 8. Mondays can be dropped", None),
    ],
)
def test_a_day_that_is_left_out_never_becomes_the_only_one(small, draft, when, cron):
    small.say({"steps": ["send to url_in"]})
    drafted = draft(f"{when}, POST to https://a.example:8080/in")
    assert (None if drafted.problems else props_of(drafted, "trigger_schedule")[0]["cron"]) == cron
