from hypothesis import given
from hypothesis import strategies as st

from akw.substrings import Substrings

LETTERS = "ab 密🔑"


@given(st.lists(st.text(LETTERS, min_size=1, max_size=4), min_size=1), st.text(LETTERS))
def test_short_and_long_texts_give_what_a_plain_search_does(sought, text):
    substrings = Substrings(sought)
    for each in (text, text + "." * 400, text):
        assert substrings.found_in(each) == {part for part in sought if part in text}
