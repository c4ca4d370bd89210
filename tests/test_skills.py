import pytest

BUNDLE = "3_intelligences/skills/engineering/safe-migrations"
PERSONA = "3_intelligences/agents/engineering/code-reviewer.md"


@pytest.fixture(autouse=True)
def library(home):
    home.write(
        f"{BUNDLE}/SKILL.md", "---\nname: safe-migrations\ndescription: Change a live schema\n---\n# Safe\nSteps."
    )
    home.write(f"{BUNDLE}/references/locks.md", "Beware the heron lock.")
    home.write(f"{BUNDLE}/scripts/check.sh", "true")
    home.write("3_intelligences/skills/loose/SKILL.md", "A schema skill with no domain.")
    home.write(PERSONA, "# Code reviewer\nReads the tests first.")


def test_a_skill_is_found_by_its_description_and_its_references(home):
    def found(*arguments):
        return [(hit["path"], hit["tier"]) for hit in home.json(*arguments)]

    skill = [(f"{BUNDLE}/SKILL.md", "skill")]
    assert found("skill", "search", "heron") == found("skill", "search", "schema", "-d", "engineering") == skill
    assert len(found("skill", "search", "schema")) == 2
    assert found("agent", "search", "tests") == [(PERSONA, "agent")]
    assert found("search", "heron schema") == []


@pytest.mark.parametrize("name", ["engineering/safe-migrations", "safe-migrations", BUNDLE + "/", f"{BUNDLE}/SKILL.md"])
def test_a_skill_is_shown_with_its_files(home, name):
    shown = home.json("skill", "show", name)

    assert (shown["domain"], shown["slug"], shown["title"], shown["tests"]) == (
        "engineering",
        "safe-migrations",
        "Safe",
        [],
    )
    assert (shown["scripts"], shown["references"]) == (
        [f"{BUNDLE}/scripts/check.sh"],
        [f"{BUNDLE}/references/locks.md"],
    )
    assert "## scripts/\n" in home.akw("skill", "show", name).stdout


def test_a_skill_with_no_domain_and_a_persona_are_shown(home):
    assert home.akw("skill", "show", "loose").stdout.startswith("# loose\n")
    assert home.json("agent", "show", "engineering/code-reviewer")["title"] == "Code reviewer"
    assert "Skill not found" in home.akw("skill", "show", "../../db", code=1).stderr


def test_links_are_flat_and_go_again(home):
    links = [home.folder / name for name in (".claude/skills/safe-migrations", ".agents/skills/safe-migrations")]
    home.akw("skill", "link", "engineering/safe-migrations")

    assert [link.resolve() for link in links] == [home.vault / BUNDLE] * 2
    assert {each["state"] for each in home.json("skill", "link", "safe-migrations")} == {"unchanged"}
    assert "has no name or description" in home.akw("agent", "link", "code-reviewer").stderr
    assert (
        (home.folder / ".claude/agents/code-reviewer.md")
        .read_text()
        .endswith(
            "name: code-reviewer\ndescription: Reads the tests first.\n---\n# Code reviewer\nReads the tests first.\n"
        )
    )
    home.akw("skill", "unlink", "engineering/safe-migrations")
    home.akw("agent", "unlink")
    assert [path for path in home.folder.rglob("*") if path.is_symlink()] == []


def test_someone_elses_skill_is_never_replaced_or_removed(home):
    theirs = home.folder / ".claude/skills/safe-migrations"
    theirs.parent.mkdir(parents=True)
    theirs.symlink_to(home.project)

    assert "left alone" in home.akw("skill", "link", "safe-migrations", code=1).stderr
    home.akw("skill", "unlink")
    assert theirs.resolve() == home.project
