"""Underlined headings and reference links, and what only looks like them."""

import pytest

from akw.markdown import escape, links, sections
from akw.markdown.page import parse_page
from akw.skills import words
from akw.vault import claim_text


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("One\n===\ntext\n\nTwo\n--\nThree\n---", [(1, 1, "One"), (5, 2, "Two"), (7, 2, "Three")]),
        ("A long\ntitle\n=", [(1, 1, "A long title")]),
        ("# Top\nBelow\n---", [(1, 1, "Top"), (2, 2, "Below")]),
        ("Text\n\n---\n---\n***\n---", []),
        ("Two lines\nof prose\n---", []),
        ("- item\n---\n> quote\nlazy\n===\n\n1. item\n\n   more\n---", []),
        ("| a |\n---\n\na | b\n--- | ---\n1 | 2\n---", []),
        ("```\ncode\n===\n```\n---\n\n    code\n---", []),
        ("$$\na\n=\nb\n$$\n\n<br>\n---", []),
        (escape.block("Said\n===\n\nAgain\n---\n\n> Quoted\n> ---\n\n[a]\n\n[a]: b.md"), []),
    ],
)
def test_only_a_line_of_prose_can_be_underlined(text, headings):
    page = parse_page("a.md", text)

    assert [(each.line, each.level, each.text) for each in sections.headings(page)] == headings
    assert page.prose.count("\n") == text.count("\n")
    assert not list(links.found_in(text))


def test_a_reference_link_counts_once_it_is_used():
    text = (
        "See [the guide][One], [two][], ![three] and [web]. Not `[code]`, [^note] or [unused](https://a.example).\n\n"
        '[one]: my%20guide.md#Setup "Title"\r\n[two]: <a b.md>\n[three]: c.png\n[one]: second.md\n'
        "[web]: https://a.example\n[code]: d.md\n[^note]: e.md\n[unused]: f.md\n"
    )

    found = [(link.target, link.anchor, text[link.start : link.end]) for link in links.found_in(text)]

    assert found == [("my guide.md", "Setup", "my%20guide.md"), ("a b.md", "", "a b.md"), ("c.png", "", "c.png")]
    assert words.of_text("See [the guide][1].\n\n[1]: guide.md") == "See the guide."


def test_both_work_in_search_reading_lint_and_a_move(home, akw):
    home.write("1_drafts/2_notes/guide.md", "Deploying\n=========\n\nIntro.\n\nRollback\n--------\n\nRevert the tag.\n")
    index = "2_knowledges/ops/README.md"
    home.write(index, "See [back][1], [lost].\n\n[1]: ../../1_drafts/2_notes/guide.md#Rollback\n[lost]: lost.md\n")

    assert [hit["title"] for hit in home.json("search", "revert")] == ["Deploying"]
    assert [hit["title"] for hit in home.json("search", "lost")] == ["ops/README"]
    assert akw("memory", "read", "1_drafts/2_notes/guide.md#Rollback").stdout.startswith("Rollback\n---")
    assert index in akw("links", "1_drafts/2_notes/guide.md").stdout
    report = akw("lint", code=1).stdout
    assert "lost.md" in report
    assert "Rollback" not in report
    akw("promote", "1_drafts/2_notes/guide.md", "--to", "2_knowledges/deploying.md")
    assert "[1]: 2_knowledges/deploying.md#Rollback\n" in home.read(index)


@pytest.mark.parametrize("heading", ["", "## Use pnpm for installs\n\n", "Use pnpm for installs\n===\n"])
def test_a_files_name_never_rewords_a_claim(heading):
    claim = "Use pnpm for installs in every package."
    head = f"---\nproposed_by: claude\nsummary: {claim}\nclaim_hash: {claim_text.hash_of(claim)}\n---\n"
    page = parse_page("2_knowledges/use-pnpm-for-installs-ab12.md", f"{head}{heading}{claim}\n")

    assert claim_text.first_claim(claim_text.as_meant(page)) == claim
