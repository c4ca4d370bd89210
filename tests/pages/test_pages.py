import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, properties

from akw.base import clock
from akw.base.errors import AkwError
from akw.vault import guard

NOTE, RULE = "1_drafts/2_notes/note.md", "2_knowledges/rule.md"
KEY = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0GaTx4B"


def create(akw, path=NOTE, content="Text.", *options, **how):
    return akw("memory", "create", "--path", path, "--title", "Title", "--content", content, *options, **how)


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


@pytest.mark.parametrize("env", [AGENT, {}], ids=["agent", "person"])
@pytest.mark.parametrize(
    "path",
    [
        *("2_knowledges/x.md", "1_drafts/../2_knowledges/x.md", "./2_knowledges/x.md", "2_Knowledges/x.md", "x.md"),
        *("1_drafts\\..\\2_knowledges\\x.md", "2_knowledges/preferences/x.md", "1_drafts/_archived/x.md", "work/x.md"),
        *(
            "1_drafts/_Archived/x.md",
            "1_drafts/link/x.md",
            "1_drafts/file.md",
            "1_drafts/out/x.md",
            "1_drafts/.git/x.md",
        ),
        *("{vault}/1_drafts/x.md", "../x.md", "1_drafts/CON.md", "1_drafts/a?.md", "1_drafts/x.txt", "0_configs/x.md"),
    ],
)
def test_create_writes_only_drafts(home, akw, path, env):
    (home.vault / "1_drafts/link").symlink_to("../2_knowledges")
    (home.vault / "1_drafts/file.md").symlink_to("../2_knowledges/x.md")
    (home.vault / "1_drafts/out").symlink_to(home.project)
    before = set(home.root.rglob("*.*"))

    result = create(akw, path.format(vault=home.vault), env=env, code=1)

    assert len(result.stderr.splitlines()) == 2
    assert {path for path in set(home.root.rglob("*.*")) - before if "db" not in path.parts} == set()
    if path == "2_knowledges/x.md":
        assert "Cannot write to `2_knowledges/`, a curator-only tier: 2_knowledges/x.md" in result.stderr


@pytest.mark.parametrize(
    "command", [["memory", "read"], ["memory", "rm"], ["memory", "update", "--content", "x"], ["archive"]]
)
def test_nobody_reaches_outside_the_vault(home, akw, command):
    (home.vault / "2_knowledges/link.md").symlink_to(home.data / "db/journal.db")

    for path in ("../db/journal.db", "2_knowledges/link.md"):
        assert "outside the vault" in akw(*command, path, code=1).stderr
    assert home.json("doctor")["ok"]


def test_no_path_escapes_the_guard(home, akw):
    (home.vault / "1_drafts/up").symlink_to("..")
    (home.vault / "1_drafts/out").symlink_to(home.data)
    (home.vault / "1_drafts/loop").symlink_to("loop")
    pieces = [
        "1_drafts",
        "2_knowledges",
        "_archived",
        "_ARCHIVED",
        "..",
        ".",
        "",
        "up",
        "out",
        "loop",
        "memory",
        "x.md",
        "~",
        "\0",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=6), st.sampled_from("/\\"))
    def check(parts, separator):
        try:
            guard.check_draft(path := guard.resolve(str(home.vault), separator.join(["1_drafts", *parts])))
        except AkwError:
            return
        real = os.path.realpath(home.vault / path).lower()
        assert real.startswith(f"{home.vault}/1_drafts/".lower())
        assert not real.startswith(f"{home.vault}/1_drafts/_archived/".lower())

    check()


@pytest.mark.parametrize(
    "command",
    [
        "memory update {} --content x",
        "memory rm {}",
        "memory undo",
        "archive {}",
        "maintain purge",
        "project ignore",
        "skill link",
    ],
)
def test_a_curators_command_is_refused_to_an_agent(home, akw, command):
    home.write(RULE, "Rule.")

    assert "--as-curator" in akw(*command.format(RULE).split(), env=AGENT, code=1).stderr
    assert home.read(RULE) == "Rule."


def test_an_agent_may_act_as_curator_when_told_to_or_inside_the_vault(home, akw):
    home.write(RULE, "Rule.")
    akw("memory", "update", RULE, "--content", "Told.", "--as-curator", env=AGENT)
    akw("memory", "update", RULE, "--content", "Inside.", env=AGENT, cwd=home.vault)

    assert [edit["actor"] for edit in home.json("memory", "history")] == ["claude", "claude"]


def test_an_agents_secret_is_redacted_and_a_persons_draws_a_warning(home, akw):
    create(akw, NOTE, KEY, "--summary", KEY, "--tags", KEY, env=AGENT)
    assert home.files_holding(KEY) == []

    result = akw("memory", "update", NOTE, "--content", f"First.\n{KEY}")
    assert KEY in home.read(NOTE)
    assert "Line 2 of the content looks like a secret (github_token)" in result.stderr


def test_every_change_can_be_shown_and_undone_in_turn(home, akw):
    original = b"\xff\xfe" + "One.\r\n".encode("utf-16-le")
    home.write(RULE, original)
    akw("memory", "update", RULE, "--content", "Two.\n")
    assert "-One.\n+Two.\n" in akw("memory", "diff", RULE).stdout
    assert akw("memory", "rm", RULE).stdout == f"Deleted: {RULE}\n"
    create(akw)

    akw("memory", "undo")
    assert not (home.vault / NOTE).exists()
    akw("memory", "undo")
    assert home.read(RULE) == "Two.\n"
    akw("memory", "undo", RULE)
    assert (home.vault / RULE).read_bytes() == original
    assert "no change" in akw("memory", "undo", code=1).stderr
    akw("memory", "undo", home.json("memory", "history")[0]["id"][:8])
    assert home.read(RULE) == "Two.\n"


def test_undo_does_not_overwrite_a_later_edit_unless_forced(home, akw):
    home.write(RULE, "One.")
    akw("memory", "update", RULE, "--content", "Two.")
    home.write(RULE, "Mine.")

    assert "was changed" in akw("memory", "undo", code=1).stderr
    akw("memory", "undo", "--force")
    assert home.read(RULE) == "One."
    assert "-Mine." in home.json("memory", "diff", home.json("memory", "history")[0]["id"])["diff"]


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


def archived(home, prompt, session_id):
    home.converse(prompt, session_id=session_id)
    return home.json("archive", home.found(prompt)[0])["target"]


def test_an_archived_draft_leaves_default_search_and_can_come_back(home):
    target = archived(home, "heron", "a")

    assert target.startswith("1_drafts/_archived/sessions__20")
    assert (home.found("heron"), home.found("heron", "-t", "session_archived")) == ([], [target])
    home.akw("archive", target, code=1)
    home.akw("memory", "undo")
    assert len(home.found("heron")) == 1


def test_purge_counts_from_archiving_keeps_what_is_cited_and_takes_the_turns(home):
    fresh, old, cited = (
        archived(home, bird, name) for bird, name in (("wren", "a"), ("albatross", "b"), ("robin", "c"))
    )
    os.utime(home.vault / fresh, (0, 0))
    home.sql("UPDATE archived SET at = ? WHERE path <> ?", clock.ago(days=400), fresh)
    home.write(RULE, f"See [[{cited.rpartition('__')[2][:-3]}#^turn-1|the session]].")
    assert home.found("albatross", "-t", "all") == [old]

    assert home.json("maintain", "purge", "--dry-run")["purged"] == [old]
    assert (home.vault / old).exists()
    done = home.json("maintain", "purge")

    assert (done["purged"], done["kept_cited"]) == ([old], [cited])
    assert home.sql("SELECT text FROM entries WHERE kind = 'prompt'") == [("wren",), ("robin",)]
    assert home.json("memory", "history")[0]["action"] == "delete"
    assert home.found("albatross", "-t", "all") == []
    home.akw("maintain", "purge", "--older-than-days", "-1", code=2)


def test_a_draft_that_is_moved_by_hand_is_noticed(home, akw):
    home.converse("heron")
    (draft,) = home.drafts()
    os.utime(draft, (0, 0))
    draft.rename(home.vault / "1_drafts/_archived" / draft.name)

    assert home.akw("reindex").stdout.endswith(" pages.\ndraft_state: 0 rebuilt, 1 reconciled.\n")
    assert home.json("maintain", "purge")["purged"] == []
    assert len(home.json("maintain", "purge", "--older-than-days", 0)["purged"]) == 1
    assert home.json("groups") == []


def test_stats_lists_stale_curated_pages(home, akw):
    os.utime(home.write(RULE, "Old."), (0, 0))
    home.write("2_knowledges/new.md", "New.")

    stats = home.json("maintain", "stats")

    assert stats["pages"]["knowledge"] == 2
    assert stats["stale_pages"] == [
        {"path": RULE, "tier": "knowledge", "last_modified": "1970-01-01T00:00:00.000000+00:00"}
    ]
