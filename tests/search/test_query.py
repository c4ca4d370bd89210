import pytest
from hypothesis import given
from hypothesis import strategies as st
from search_pages import found_names, write_birds, write_note

from akw.search import query


@pytest.fixture
def birds(home, akw):
    write_birds(home)


@given(st.text(st.sampled_from("ab -\"[]:#'\\%_*(用é\0") | st.characters(), max_size=30) | st.just('tag:" [a:'))
def test_any_text_is_a_query(text):
    assert all(word.terms for word in query.parse(text).words)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (['"grey heron"'], {"heron"}),
        (['pool -"grey heron"'], {"raven", "pump"}),
        (["pool -heron"], {"raven"}),
        (["pool", "-heron"], {"raven"}),
        (["pool", "-tank", "-heron"], {"raven"}),
        (["-p"], {"pump"}),
        (["pool tag:bird"], {"heron", "raven"}),
        (["tag:#bird/wading"], {"heron"}),
        (["pool -tag:bird"], {"pump"}),
        (["pool path:DEEP/"], {"pump"}),
        (["[status:in progress]"], {"heron"}),
        (["pool [status:]"], {"heron", "pump"}),
        (["pool [status:don]"], set()),
        (["pool [it's:(]", "tag:'"], set()),
        (["pool", "--project", "Zoo"], {"raven"}),
        (["pool", "--since", "2025", "--until=2026-01"], {"heron", "raven"}),
    ],
)
def test_operators_and_filters(home, birds, arguments, expected):
    assert set(found_names(home, *arguments)) == expected


def test_an_option_after_two_dashes_is_a_word(home, akw):
    write_note(home, "flag", "Pass --limit to it.")

    assert "flag.md" in akw("search", "--", "--limit", "-heron").stdout
