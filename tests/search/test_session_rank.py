import pytest
from search_pages import found_names, write_note

from akw.search import query
from akw.vault import episodes, session_page


def write_session(home, name, *parts, title="Some work", files=()):
    listed = "".join(f"- `{path}`\n" for path in files)
    head = f"---\nsession_id: {name}\ndate: 2026-01-05\n---\n# {title}\n\n## Files changed\n\n{listed}"
    turn = "\n\n".join([session_page.turn_heading(1, "09:00 UTC"), *parts])
    home.write(f"1_drafts/sessions/shop/{name}.md", f"{head}\n## Conversation\n\n{turn}\n")


@pytest.mark.parametrize(
    "text",
    [
        "ld: library not found for -lssl",
        "flag provided but not defined: -config",
        'error: Script not found "lint"',
        "KeyError: missing path:src/app and tag:v2",
        "TypeError: expected [name: string] here",
        'Traceback (most recent call last):\n  File "/app/x.py", line 3, in -main\nValueError: bad',
        "npm ERR! unknown option -save",
    ],
)
def test_a_pasted_error_has_no_operators(text):
    read = query.parse(text)

    assert (read.operators, read.excluded, read.phrases) == ([], [], [])


@pytest.mark.parametrize(
    "text",
    ["error handling -redis", '"error: no pool" -redis', "cannot connect [status: error] -redis", "todo: -redis"],
)
def test_a_typed_query_about_errors_keeps_its_operators(text):
    assert query.parse(text).excluded == ["redis"]


def test_an_error_finds_the_session_that_met_it_under_other_paths(home, akw):
    line = "lib/pool.ts(9,8): error TS18046: 'reply' is of type 'unknown'."
    write_session(home, "met", "It builds now.", episodes.callout(episodes.Episode(1, "tsc", [line])))
    talk = "In src/cart/total.ts the reply type is unknown, which is no error."
    write_session(home, "talked", talk, title="The reply type in src/cart/total.ts", files=["src/cart/total.ts"])
    pasted = "src/cart/total.ts(70,2): error TS18046: 'reply' is of type 'unknown'."

    first = home.json("search", pasted, "--explain")[0]

    assert first["session_id"] == "met"
    assert "TS18046" in first["snippet"]
    assert any(reason.startswith("the same error") for reason in first["why"])


def test_an_observed_pitfall_ranks_lower_until_it_is_accepted(home, akw):
    text = "---\nevidence: observed\n---\n# Kestrel is locked\n"
    home.write("1_drafts/2_knowledges/waiting.md", text)
    home.write("2_knowledges/accepted.md", text)

    accepted, waiting = home.json("search", "kestrel", "--explain")

    assert "not yet accepted" in waiting["why"][0]
    assert "not yet accepted" not in accepted["why"][0]


def test_a_file_name_finds_the_session_that_changed_it(home, akw):
    write_session(home, "changed", "I raised the timeout.", files=["app/pool.toml"])
    write_session(home, "talked", "Is pool.toml read? No, pool.toml is not, so pool.toml can wait. " * 3)

    assert found_names(home, "pool.toml")[0] == "changed"


def test_a_title_counts_for_more_than_repeats(home, akw):
    write_session(home, "about", "The kestrel is rotated.", title="Rotate the kestrel")
    write_session(home, "aside", "Now the kestrel. " * 12)

    assert found_names(home, "kestrel")[0] == "about"


def test_a_hit_shows_what_was_said_rather_than_a_command(home, akw):
    commands = session_page.commands_callout(["grep kestrel audit", "ls kestrel audit"])
    write_session(home, "s", commands, "The kestrel audit is kept for a year.")

    assert home.json("search", "kestrel audit")[0]["snippet"] == "The kestrel audit is kept for a year."


def test_a_sentence_also_counts_synonyms_but_less_than_its_own_words(home, akw):
    for name, word in (("a-other", "footer"), ("b-synonym", "modal"), ("c-same", "popup")):
        write_note(home, name, f"The invoice {word} is late.")
    write_note(home, "d-synonym-alone", "A modal.")

    assert found_names(home, "that popup for an invoice") == ["c-same", "b-synonym", "a-other"]
    assert found_names(home, "popup") == ["c-same"]
