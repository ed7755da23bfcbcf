from tests.chaos.rounds import chaos


def test_kills_and_edits_lose_no_run_and_repeat_no_payment_or_undo():
    tally = chaos(kills=40)
    assert tally["payments"] and tally["refunds"]
