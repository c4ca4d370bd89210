"""Promoting anything into the skills folder gives a valid skill, or a refusal that changes nothing."""

import pytest
import skills_ref
from proposals import propose
from support import properties

pytestmark = pytest.mark.usefixtures("akw")

SKILLS = "3_intelligences/skills"
DRAFT = "1_drafts/3_skills/ship/SKILL.md"
NOTE = "1_drafts/2_notes/Ship It.md"
SOUND = "---\nname: ship\ndescription: Ship it\n---\nTag, then push.\n"
OLD = f"{SKILLS}/ops/old/SKILL.md"


def pages(home):
    return {path: path.read_bytes() for path in home.vault.rglob("*.md")}


def test_what_can_be_mended_becomes_a_valid_skill_and_undo_brings_the_draft_back(home):
    for draft, text, to, folder in [
        (DRAFT, SOUND.replace("ship", "Ship It"), "", "general/ship-it"),
        (DRAFT, SOUND, "ops/release", "ops/release"),
        (DRAFT, SOUND, f"{SKILLS}/release/SKILL.md", "release"),
        (
            DRAFT,
            "---\r\ndescription: A --- b\r\nmetadata: {a: b}\r\ntags: [x]\r\n---\r\n",
            "",
            "general/ship",
        ),
        (DRAFT, "\ufeff" + SOUND, "", "general/ship"),
        ("1_drafts/3_skills/loose.md", "---\nsummary: Ship it\n---\nTag.", "", "general/loose"),
        (NOTE, "---\ndescription: Ship it\nproject: shop\n---\nTag.", f"{SKILLS}/ops/", "ops/ship-it"),
    ]:
        home.write(draft, text)
        before = pages(home)

        assert home.json("promote", draft, "--to", to)["path"] == f"{SKILLS}/{folder}/SKILL.md"
        assert skills_ref.validate(home.vault / SKILLS / folder) == [], text
        home.akw("memory", "undo")
        assert pages(home) == before


def test_what_cannot_be_mended_is_refused_with_its_cause(home):
    home.write(OLD, SOUND.replace("ship", "old"))
    home.write(NOTE, "Tag, then push.")
    for draft, text, options, cause in [
        (DRAFT, "---\nname: ship\n---\nTag.", [], "needs a `description`"),
        (DRAFT, SOUND.replace("Ship it", "x" * 1025), [], "at most 1,024"),
        (DRAFT, SOUND.replace("Ship it", "Use: always"), [], "not valid YAML"),
        (DRAFT, SOUND.replace("it\n", "it\nmodel: small\n"), [], "`model`"),
        (DRAFT, SOUND.replace("it\n", "it\nmetadata:\n  a: [b]\n"), [], "one text for each key"),
        (DRAFT, SOUND, ["--to", "ops/Bad_Name"], "lower-case"),
        (DRAFT, SOUND, ["--to", f"{SKILLS}/ops/ship.md"], "not the place of a skill"),
        (DRAFT, SOUND, ["--to", f"{SKILLS}/ops/old/inner"], "inside the other"),
        (DRAFT, SOUND, ["--supersedes", OLD], "cannot be marked"),
        (NOTE, SOUND, ["--to", f"{SKILLS}/ops/note/SKILL.md"], "needs a `description`"),
        (NOTE, SOUND, ["--into", OLD], "is a skill"),
    ]:
        home.write(DRAFT, text)
        before = pages(home)

        assert cause in home.akw("promote", draft, *options, code=1).stderr
        assert pages(home) == before


def test_a_proposal_becomes_a_skill_without_its_evidence(home):
    draft = propose(home)["path"]
    quotation = "\n## Evidence\n\n> [!quote] The user said, in [[x]]\n> you clot\n"
    home.write(draft, home.read(draft).replace("---\n", "---\npersonal: true\n", 1) + quotation)

    text = home.read(home.json("promote", draft, "--to", f"{SKILLS}/ops/drain/SKILL.md")["path"])

    assert skills_ref.validate(home.vault / SKILLS / "ops/drain") == []
    assert properties(text)["metadata"] == {"personal": "true"}
    assert [words in text for words in ("Drain the queue", "clot", "Evidence")] == [True, False, False]


def test_a_skill_accepted_in_an_editor_or_after_a_rejection_keeps_no_mark_of_that(home):
    text = SOUND.replace("---\n", "---\n# Mine.\n", 1)
    home.write(DRAFT, text.replace("it\n", "it\nstatus: accepted\n"))
    home.akw("review", "--apply")
    assert home.read(f"{SKILLS}/general/ship/SKILL.md") == text

    home.write(DRAFT, text)
    home.akw("promote", home.json("reject", DRAFT, "--reason", "Not yet")["path"], "--to", "ops")
    assert home.read(f"{SKILLS}/ops/ship/SKILL.md") == text
