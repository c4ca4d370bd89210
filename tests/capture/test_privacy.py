import pytest
from text_order import in_order


def test_half_an_emoji_and_a_nul_are_replaced(home):
    session = home.session()
    session.turn("broken", "half \ud83d and \0 here")
    session.turn("later", "whole 🐘")
    session.end()

    assert in_order(home.draft().partition("## Conversation")[2], "half \ufffd and \ufffd here", "whole 🐘")


def test_repeats_of_the_briefing_and_of_hits_are_not_captured(home, akw):
    home.write("2_knowledges/rule.md", "---\npinned: true\n---\n# Packages\nAlways install packages with zanzibar.")
    for number in range(10):
        session = home.session(f"s{number}")
        briefing = session.start()
        shown = [briefing, akw("search", "zanzibar").stdout, akw("search", "zanzibar", "--json").stdout]
        session.prompt("What do you know?")
        session.tool("Bash", command="akw search zanzibar")
        session.reply("\n\n".join([*shown, "> **Always install packages with zanzibar.**", "My own words."]))
        session.end()

    assert home.found("zanzibar") == ["2_knowledges/rule.md"]
    assert all("My own words." in path.read_text() for path in home.drafts())


@pytest.mark.parametrize("way", ["variable", "name", "path", "vault", "broken settings"])
def test_an_opted_out_session_leaves_nothing(home, akw, way):
    home.configure(ignore={"name": ["Shop"], "path": [str(home.root)]}.get(way, []))
    if way == "broken settings":
        (home.data / "config.json").write_text('{"ignore": ["shop",]}')
    folder = home.vault / "2_knowledges" if way == "vault" else home.project
    home.converse("the albatross", folder=folder, env={"AKW_DISABLE": "1"} if way == "variable" else {})

    assert home.files_holding("albatross") == []


def test_a_command_that_only_searches_or_writes_a_page_is_not_recorded(home):
    session = home.session()
    session.prompt("Look into it")
    for command in ("akw search heron", 'akw propose "Herons; and more"', "akw status", "akw search raven && make"):
        session.tool("Bash", command=command)
    session.end()

    assert "```sh\n> akw status\n> akw search raven && make\n> ```" in home.draft()
