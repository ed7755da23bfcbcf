from hypothesis import given
from hypothesis import strategies as st

from sayso.drivers.prose import for_chat, pieces, tables_apart, tables_as_lists


@given(st.text("ab 。\n字😀", max_size=200), st.integers(4, 40))
def test_pieces_fit_and_lose_nothing(text, limit):
    found = pieces(text, limit)
    assert all(len(piece.encode()) <= limit for piece in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_a_table_that_cannot_be_listed_whole_is_left_alone():
    for text in ("| a |\n| --- |\n| 1 | rest", "| a |\n| --- |\n| 1 | 2 |", "```\n| a |\n| --- |\n| 1 |\n```"):
        assert tables_as_lists(text) == text


def test_words_around_a_table_and_stars_in_its_cells_survive():
    text = "Sizes: | size | phone |\n| --- | --- |\n| 10*20*30 | 138****5678 |\n| a\\|b |  | and **more**"
    assert for_chat(tables_apart(text)).split("\n") == [
        "Sizes: ",
        "",
        "- size: 10＊20＊30 · phone: 138＊＊＊＊5678",
        "- size: a|b",
        "",
        " and **more**",
    ]
