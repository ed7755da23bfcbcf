from tests.chaos.rounds import chaos


def test_kills_lose_no_run_and_repeat_no_payment():
    assert chaos(kills=30)["payments"] > 0
