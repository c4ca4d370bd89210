"""Building a skill from curated pages, and keeping it up to date with them."""

import pytest
import skills_ref
from support import AGENT, properties

pytestmark = pytest.mark.usefixtures("akw")

SKILL = "3_intelligences/skills/general/deploy/SKILL.md"
DRAIN = "2_knowledges/patterns/drain.md"
TAG = "2_knowledges/patterns/tag.md"
CREATE = ("skill", "create", "deploy", "--description", "Ship it: all --- of it", "--from")
QUOTATION = "\n## Evidence\n\n> [!quote] The user said, in [[tag]]\n> you clot\n"
CODE = "```sh\n# [[kept]]\n\n\n[[ -f x ]]\n```"


@pytest.fixture(autouse=True)
def sources(home):
    home.write(DRAIN, "---\nseen: 1\n---\n# Drain\n\nDrain it, then [[2_knowledges/patterns/tag|tag]]. ^a1\n")
    home.write(TAG, f"Use `[[x]]`, as [[drain#Drain]] says.%%Aside%%\npassword = 'hunter2hunter2A1'\n\n{CODE}\n")


def stale(home):
    return [each["message"] for each in home.json("lint", code=1) if each["path"] == SKILL]


def test_a_skill_holds_the_words_of_its_sources_and_nothing_else(home):
    home.write(DRAIN, home.read(DRAIN) + QUOTATION)

    assert home.json(*CREATE, "drain", TAG, "--from", "drain")["sources"] == [DRAIN, TAG]

    text = home.read(SKILL)
    assert skills_ref.validate((home.vault / SKILL).parent) == []
    assert properties(text)["description"] == "Ship it: all --- of it"
    assert "\n## Drain\n\nDrain it, then tag.\n\n## tag\n\nUse `[[x]]`, as drain, Drain says.\n" in text
    assert CODE in text
    assert [word for word in ("clot", "Evidence", "seen", "hunter2", "Aside") if word in text] == []


def test_what_cannot_make_a_skill_is_refused(home):
    home.write("1_drafts/2_notes/idea.md", "An idea.")
    home.write("2_knowledges/old.md", "---\nexpires: 2001-01-01\n---\nOld.")
    home.write("2_knowledges/new.md", "---\nsupersedes: '[[tag]]'\n---\nNew.")
    for name, page, description, cause in [
        ("Deploy It", "drain", "Ship", "Try deploy-it"),
        ("deploy", "drain", " ", "needs a `description`"),
        ("deploy", "idea", "Ship", "only from curated"),
        ("deploy", "old", "Ship", "expired"),
        ("deploy", "tag", "Ship", "2_knowledges/new.md"),
        ("curate", "drain", "Ship", "already"),
    ]:
        assert cause in home.akw("skill", "create", name, "--from", page, "--description", description, code=1).stderr
    assert not (home.vault / SKILL).parent.exists()


def test_an_agents_skill_waits_in_review_and_a_personal_source_makes_it_personal(home):
    home.write(DRAIN, "---\npersonal: true\n---\nDrain it.")

    assert "is personal" in home.akw(*CREATE, "drain", env=AGENT).stderr
    (item,) = home.json("review")
    assert item["path"] == "1_drafts/3_skills/deploy/SKILL.md"
    home.akw("promote", item["path"])

    assert properties(home.read(SKILL))["metadata"]["personal"] == "true"
    assert "curator" in home.akw(*CREATE, "tag", "--force", env=AGENT, code=1).stderr
    assert "curator" in home.akw("skill", "rebuild", "deploy", env=AGENT, code=1).stderr


def test_lint_says_what_became_of_a_source_and_a_rebuild_mends_it(home):
    home.akw(*CREATE, "drain", "tag")
    home.write(DRAIN, home.read(DRAIN).replace("seen: 1", "seen: 2") + QUOTATION)
    (home.vault / DRAIN).rename(home.vault / "2_knowledges/moved.md")
    assert stale(home) == []
    home.akw("skill", "rebuild", "deploy")

    for path, text, cause in [
        ("moved", "Drain it twice.", "has changed"),
        ("newer", "---\nsupersedes: '[[moved]]'\n---\nNever drain.", "superseded by 2_knowledges/newer.md"),
        ("newer", "---\nexpires: 2001-01-01\n---\nNever drain.", "expired"),
    ]:
        home.write(f"2_knowledges/{path}.md", text)
        (message,) = stale(home)
        assert cause in message
        home.akw(*message.split("`")[1].split()[1:])
        assert ("Never drain" in home.read(SKILL)) == cause.startswith("superseded")
    home.write("2_knowledges/other.md", home.read(TAG) + "More.")
    home.akw("memory", "rm", TAG)
    assert "is gone" in stale(home)[0]


def test_a_rebuild_keeps_an_edit_unless_it_is_forced(home):
    home.akw(*CREATE, "drain")
    built = home.read(SKILL)
    home.write(SKILL, built + "Mine.\n")

    assert "was edited" in home.akw("skill", "rebuild", "deploy", code=1).stderr
    home.akw("skill", "rebuild", "deploy", "--force")
    assert home.read(SKILL) == built


def test_a_source_that_akw_moved_is_followed_even_once_it_is_edited(home):
    home.write("1_drafts/2_notes/idea.md", "An idea.")
    first = home.json("promote", "idea")["path"]
    home.akw(*CREATE, first)
    home.akw("memory", "undo", first)
    home.write(home.json("promote", "idea", "--to", "better.md")["path"], "A better idea.")

    assert "2_knowledges/better.md has changed" in stale(home)[0]
