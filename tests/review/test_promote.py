import os

import pytest
from proposals import promoted, propose
from support import properties

pytestmark = pytest.mark.usefixtures("akw")


def test_promoting_mends_links_and_can_be_undone(home):
    draft = home.write("1_drafts/2_notes/my idea.md", "# Idea\r\n\r\n## Why\r\nSee [it](./other.md).\r\n")
    home.write("1_drafts/2_notes/other.md", "Other.")
    text = "[[my idea]] [[1_drafts/2_notes/my idea#Why|x]] [a](../1_drafts/2_notes/my%20idea.md) `[[my idea]]`\n"
    linking, before = home.write("2_knowledges/linking.md", text), draft.read_bytes()

    home.akw("promote", "my idea", "--to", "patterns/better.md")

    assert home.json("lint") == []
    assert linking.read_text().endswith("[a](2_knowledges/patterns/better.md) `[[my idea]]`\n")
    assert properties(home.read("2_knowledges/patterns/better.md"))["promoted_from"] == "1_drafts/2_notes/my idea.md"
    assert len(home.json("links", "better")["backlinks"]) == 3
    home.akw("memory", "undo")
    assert (draft.read_bytes(), linking.read_text()) == (before, text)


def test_no_page_is_overwritten(home):
    old = home.write("2_knowledges/npm.md", "# Use npm\n")
    path = propose(home, "Use pnpm", "--supersedes", "npm")["path"]
    old.write_text("# Use npm\n\nEdited meanwhile.\n")

    assert "already exists" in home.akw("promote", path, "--to", "2_knowledges/npm.md", code=1).stderr
    assert "was edited" in home.akw("promote", path, code=1).stderr
    home.akw("promote", path, "--into", "npm")
    assert old.read_text().endswith("Edited meanwhile.\n\n## Use pnpm\n\nUse pnpm\n")
    home.akw("memory", "undo")
    assert [item["path"] for item in home.json("review")] == [path]


def test_a_skill_draft_is_promoted_with_its_files(home):
    home.write("1_drafts/3_skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it\n---\n[run](scripts/run.sh)\n")
    home.write("1_drafts/3_skills/ship/scripts/run.sh", "true")
    assert [item["kind"] for item in home.json("review")] == ["skill"]

    home.akw("promote", "1_drafts/3_skills/ship", "--to", "ops")

    assert home.json("skill", "show", "ops/ship")["scripts"] == ["3_intelligences/skills/ops/ship/scripts/run.sh"]
    assert home.read("3_intelligences/skills/ops/ship/SKILL.md").endswith("[run](scripts/run.sh)\n")
    assert os.listdir(home.vault / "1_drafts/3_skills") == []


def test_a_rule_that_contradicts_a_curated_one_is_pointed_out_and_can_replace_it(home):
    old = promoted(home, "Use Redis for cart sessions, not Postgres")
    new = propose(home, "Use Postgres for cart sessions, not Redis")["path"]

    assert f"opposite of {old}" in home.akw("promote", new).stderr
    assert "[contradiction]" in home.akw("lint").stdout
    home.akw("memory", "undo")
    assert home.akw("promote", new, "--supersedes", old).stderr == ""

    assert "Use Redis" not in home.akw("context").stdout
    assert "[contradiction]" not in home.akw("lint").stdout


def test_a_page_can_be_named_by_its_whole_path_as_an_editor_copies_it(home):
    draft = home.write("1_drafts/2_notes/idea.md", "# Idea\n")
    outside = home.project / "idea.md"
    outside.write_text("# Not in the vault\n")

    assert "absolute" in home.akw("promote", outside, code=1).stderr
    assert home.json("promote", draft)["source"] == "1_drafts/2_notes/idea.md"
