import json

import pytest
from sample_pages import NOTE, RULE, create
from support import AGENT, properties

KEY = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0GaTx4B"


def test_create_read_list_and_history(home, akw):
    assert (
        create(akw, NOTE, "Text.", "--tags", "a, b", "--summary", "Why: because", "--group-id", "g1").stdout
        == f"Created: {NOTE}\n"
    )

    assert properties(home.read(NOTE)) == {"tags": ["a", "b"], "summary": "Why: because"}
    assert akw("memory", "read", NOTE).stdout == home.read(NOTE) + "\n"
    assert home.json("memory", "read", NOTE)["content"].endswith("---\n\n# Title\n\nText.\n")
    listed = [{"path": NOTE, "title": "Title", "summary": "Why: because", "tier": "note_draft"}]
    assert akw("memory", "ls", "-t", "1_drafts", "--json").stdout == json.dumps(listed, indent=2) + "\n"
    assert akw("memory", "ls", "-t", "note_draft").stdout == f"  [note_draft] {NOTE}\n\n1 pages.\n"
    (edit,) = home.json("memory", "history")
    assert {"group_id": "g1", "page_path": NOTE, "tier": "draft", "action": "create"}.items() <= edit.items()
    assert "Page already exists" in create(akw, NOTE.replace("note.md", "Note.md"), code=1).stderr
    assert "Page not found: nope.md" in akw("memory", "read", "nope.md", code=1).stderr
    akw("memory", "create", "--path", NOTE, "--title", "T", code=2)


@pytest.mark.parametrize(
    "head", ["# mine\nowner: me\ntags: [old]\n", "{owner: me, tags: old}\n", "owner: me\ntags: old\nx: a: b\n"]
)
def test_create_merges_frontmatter_that_is_in_the_content(home, akw, head):
    create(akw, NOTE, "-", "--tags", "new", stdin=f"---\n{head}---\n# Title\nBody.")

    assert {"owner": "me", "tags": ["old", "new"]}.items() <= properties(home.read(NOTE)).items()
    assert home.read(NOTE).endswith("---\n\n# Title\n\nBody.\n")


def test_a_new_draft_cannot_say_that_it_is_approved(home, akw):
    result = create(
        akw, NOTE, "---\nStatus: accepted\npinned: true\nlocked: true\nevidence: user\nowner: me\n---\nx", env=AGENT
    )

    assert properties(home.read(NOTE)) == {"owner": "me"}
    assert "Left out Status, pinned, locked, evidence" in result.stderr


def test_an_agents_secret_is_redacted_and_a_persons_draws_a_warning(home, akw):
    create(akw, NOTE, KEY, "--summary", KEY, "--tags", KEY, env=AGENT)
    assert home.files_holding(KEY) == []

    result = akw("memory", "update", NOTE, "--content", f"First.\n{KEY}")
    assert KEY in home.read(NOTE)
    assert "Line 2 of the content looks like a secret (github_token)" in result.stderr


def test_rm_archives_a_preference_and_refuses_a_draft(home, akw):
    home.write("2_knowledges/preferences/tabs.md", "Tabs.")
    create(akw)

    assert akw("memory", "rm", "2_knowledges/preferences/tabs.md").stdout.endswith(
        "→ 2_knowledges/_archived/preferences/tabs.md\n"
    )
    assert home.found("tabs") == []
    akw("memory", "rm", NOTE, code=1)


def test_part_of_a_page_can_be_read(home, akw):
    home.write(RULE, "# Top\n\n## One: first\nA.\n```\n## not a heading\n```\n### Deep\nB. ^mark\n## Two\nC.\n")
    session = home.session()
    session.turn("first", "1")
    session.turn("second", "2")
    session.turn("third", "3")

    def read(*arguments):
        return home.json("memory", "read", *arguments)["content"]

    assert read(f"{RULE}#one first").endswith("### Deep\nB. ^mark")
    assert [read(f"{RULE}#One#Deep"), read(f"{RULE}#^mark"), read(RULE, "--lines", "10-")] == [
        "### Deep\nB. ^mark",
        "B. ^mark",
        "## Two\nC.",
    ]
    assert read(home.found("second")[0] + "#^turn-2").endswith("> second\n\n^turn-2\n\n2")
    assert "Its headings: Top; One: first" in akw("memory", "read", f"{RULE}#Three", code=1).stderr
    assert "the page has 11" in akw("memory", "read", RULE, "--lines", "50-60", code=1).stderr
