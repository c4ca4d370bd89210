import pytest

from akw.base.text import closest

NAMES = "search recall review promote propose ledger forget status import task plan mcp ui depends_on prompt".split()


def one_slip(word):
    """Each way to drop, double or swap a character."""
    for at, char in enumerate(word):
        before, after = word[:at], word[at + 1 :]
        yield from (before + after, before + char + char + after, before + after[:1] + char + after[1:])


@pytest.mark.parametrize("name", ["search", "ledger", "task", "mcp", "depends_on"])
def test_one_slip_is_corrected(name):
    assert {closest(typo, NAMES) for typo in one_slip(name)} == {name}


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("serac", "search"),
        ("lrdgre", "ledger"),
        ("fprgwt", "forget"),
        ("stauts", "status"),
        ("SEARHC", "search"),
        ("depe", "depends_on"),
    ],
)
def test_two_slips_another_case_or_a_start_is_corrected(word, meant):
    assert closest(word, NAMES) == meant


@pytest.mark.parametrize("word", ["", "x", "map", "test", "timeout", "remove", "branch", "target", "deploy"])
def test_another_word_draws_no_suggestion(word):
    assert closest(word, NAMES) == ""


def test_a_suggestion_is_spelt_as_the_name_is():
    assert closest("myshp", ["MyShop"]) == "MyShop"


def test_dashes_do_not_make_a_short_option_long_enough_for_two_slips():
    assert closest("--find", ["--file"]) == ""
