"""The vault as a folder in the curator's Obsidian vault, which is also a source."""

import json
import shutil

import pytest

COMPOST = "# Compost\n\nTurn it.\n\n## Worm bins\n\nKeep them damp.\n"


@pytest.fixture
def notes(home):
    top = home.folder / "Notes"
    (top / ".obsidian").mkdir(parents=True)
    (top / "Compost.md").write_text(COMPOST)
    home.vault = top / "Memory"
    home.akw("init", "--vault", home.vault)
    home.akw("source", "add", top, "--trust", "curated")
    return top


def exclude(top, *filters):
    (top / ".obsidian").mkdir(exist_ok=True)
    (top / ".obsidian/app.json").write_text(json.dumps({"userIgnoreFilters": filters}))


def test_a_copied_or_renamed_vault_is_no_part_of_a_source(home, notes):
    home.write("1_drafts/_archived/rejected/pelican.md", "Feed the pelican bread.")
    home.write("files/chart.png", "")
    shutil.copytree(home.vault, notes / "Old/Memory 1", ignore=shutil.ignore_patterns(".*"))

    assert home.found("pelican") == []
    home.akw("memory", "read", "source://notes/Old/Memory 1/1_drafts/_archived/rejected/pelican.md", code=1)
    for command in (["source", "list"], ["doctor"], ["forget", "--matching", "pelican bread", "--dry-run"]):
        (line,) = (line for line in home.akw(*command).output.splitlines() if "Old/Memory 1" in line)
        assert "akw vault" in line
    assert "akw vault" in home.akw("source", "add", notes / "Old/Memory 1", code=1).stderr
    home.vault.rename(notes / "Brain")
    assert home.found("pelican") == []
    (listed,) = home.json("source", "list")
    assert (listed["pages"], listed["vaults"]) == (1, ["Brain", "Old/Memory 1"])


def test_a_source_with_no_notes_is_named(home, notes):
    (notes / "Compost.md").unlink()
    for command in (["search", "worms"], ["doctor"], ["status"], ["source", "list"]):
        assert "has no notes" in home.akw(*command).output
    (notes / "Compost.md").write_text(COMPOST)
    exclude(notes, "Compost")
    assert "has no notes" not in home.akw("search", "worms").output + home.akw("doctor").output


def test_a_heading_is_read_however_its_page_is_named(home, notes):
    home.write("2_knowledges/Heap.md", COMPOST)
    home.write("2_knowledges/C# notes.md", COMPOST)
    forms = ("{}#Worm bins", "[[{}#Worm bins]]", "[[{}.md#Worm bins|worms]]", "{}.md#Worm bins")
    for reference in (form.format(name) for form in forms for name in ("Compost", "Heap", "2_knowledges/Heap")):
        assert home.json("memory", "read", reference)["content"] == "## Worm bins\n\nKeep them damp."
        assert "no heading" in home.akw("memory", "read", reference.replace("Worm", "Dust"), code=1).stderr
    assert home.json("memory", "read", "2_knowledges/C# notes.md")["content"] == COMPOST


def test_an_exact_path_from_the_top_wins_over_a_name_but_not_over_akws_own_path(home, notes):
    for path in ("Caching.md", "2_knowledges/x.md"):
        (notes / path).parent.mkdir(exist_ok=True)
        (notes / path).write_text("# Theirs\n\n## Cold\n")
    draft = "1_drafts/2_knowledges/Caching.md"
    home.write(draft, "# Caching\n\nWarm the cache.\n")
    own = home.write("2_knowledges/x.md", "# X\n")
    text = "[[Caching]] [c](Caching.md) [[caching#Cold]] [[2_knowledges/x]]\n"
    page = home.write("2_knowledges/a.md", text)

    found = [link["path"] for link in home.json("links", page)["links"]]
    assert found == [str(notes / "Caching.md")] * 3 + ["2_knowledges/x.md"]
    assert (len(home.json("links", own)["backlinks"]), home.json("links", draft)["backlinks"]) == (1, [])
    assert "broken-link" not in home.akw("lint").output
    home.akw("promote", draft, "--global", "--to", "2_knowledges/warm.md")
    assert page.read_text() == text

    home.write("2_knowledges/concepts/Caching.md", "---\npinned: true\n---\n# Caching\n\nWarm the pelican.\n")
    home.write("2_knowledges/new.md", "---\nsupersedes: '[[Caching]]'\n---\n# New\n")
    assert "Warm the pelican" in home.akw("context").stdout
    assert [hit["successor"] for hit in home.json("search", "pelican")] == [None]
    read = [home.json("memory", "read", name)["path"] for name in ("[[Caching]]", "Caching", "[[2_knowledges/x]]")]
    assert read == ["source://notes/Caching.md", "2_knowledges/concepts/Caching.md", "2_knowledges/x.md"]


def test_a_move_names_the_filters_that_stop_applying_and_the_repository_around_it(home, akw):
    top = home.folder / "Notes"
    (top / ".git").mkdir(parents=True)
    exclude(top, "Memory/2_knowledges/kept/", "/^Mem.*hidden/")
    exclude(home.vault, "2_knowledges/old/", "/^work.*tmp/", "2_knowledges/kept/")
    (home.vault / ".obsidian/templates.json").write_text('{"folder": "2_knowledges/forms"}')
    home.write("2_knowledges/old/a.md", "Feed the pelican.")

    asked = akw("init", "--vault", top / "Memory", stdin="n\n", code=1).stderr.partition("Move the vault")[0]

    for advice in ("add Memory/2_knowledges/old/", r"add /^Memory\/work.*tmp/", "add Memory/2_knowledges/forms/"):
        assert advice in asked
    assert "kept" not in asked
    assert f"git repository {top}" in asked
    assert "stop applying" not in akw("init", "--vault", home.root / "plain", code=1).stderr
    assert "2_knowledges/old/" in akw("init", "--vault", top / "Memory", "--yes").stderr
    (top / "Memory/2_knowledges/hidden.md").write_text("")
    renamed = akw("init", "--vault", top / "Brain", "--yes").stderr
    assert "add Brain/2_knowledges/kept/" in renamed
    assert "hidden/ (1 page): change it to match paths that start with Brain/" in renamed
    assert str(top / ".git") in akw("forget", "--matching", "pelican", "--yes").stdout
    assert list((top / ".git").iterdir()) == []


def test_forget_says_that_it_deletes_the_journals_old_copy(home, akw):
    copy = home.data / "db/journal.db.backup-format-1"
    copy.write_text("the pelican")
    said = akw("forget", "--matching", "pelican", "--yes").stdout
    assert (f"{copy} (deleted" in said, "still hold" in said, copy.exists()) == (True, False, False)


def test_curating_an_excluded_page_warns_that_it_is_not_in_force(home, notes):
    exclude(notes, "Memory/")
    first = home.write("1_drafts/2_knowledges/a.md", "# Queues\n\nDrain the queue.\n")
    second = home.write("1_drafts/2_knowledges/b.md", "# Logs\n\nRotate the logs.\n")
    for command in (
        ["remember", "Use pnpm", "--global", "--when-command", "npm install"],
        ["promote", first, "--global", "--to", "2_knowledges/a.md"],
        ["promote", second, "--into", "2_knowledges/a.md", "--force"],
    ):
        assert "not in force: Obsidian excludes it, by the filter Memory/" in home.akw(*command).stderr
    assert "guidance or acts as a rule" in home.akw("doctor").stdout


def test_restore_keeps_this_machines_sources_and_names_links(home, notes):
    (home.vault / "2_knowledges/linked").symlink_to(home.project)
    (home.vault / "2_knowledges/theirs.md").symlink_to(notes / "Compost.md")
    backup = home.root / "a.zip"
    backed_up = home.akw("backup", backup).stderr
    home.akw("source", "remove", "notes")

    restored = home.akw("restore", backup, "--force").stderr

    assert all(name in said for name in ("linked", "theirs.md") for said in (backed_up, restored))
    assert not (home.vault / "2_knowledges/theirs.md").exists()
    assert (home.json("source", "list"), "source notes" in restored) == ([], True)
    home.akw("source", "add", home.project)
    home.akw("restore", backup, "--force")
    assert [source["name"] for source in home.json("source", "list")] == ["shop"]
    fresh = home.akw("restore", backup, env={"AKW_DATA_DIR": str(home.root / "fresh")}).stderr
    assert "brought back the trusted source notes" in fresh
    assert "linked" in fresh


def test_a_session_of_several_days_is_dated_by_both_ends(home, akw):
    times = "segment_start_at: 2026-03-20T12:00:00Z\nsegment_end_at: 2026-03-29T12:00:00Z"
    home.write("1_drafts/sessions/a.md", f"---\nproject: shop\ndate: 2026-03-20\n{times}\n---\n# Mend the queue\n")
    assert "2026-03-20 to 2026-03-29" in akw("context").stdout
    assert home.json("context")["sessions"][0]["date"] == "2026-03-20"
    assert "1 in all, 1 to curate (today's and imported ones are not counted)" in akw("status").stdout
