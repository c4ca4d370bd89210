import pytest
from model_setup import SECRET
from support import AGENT, properties

import akw as library
from akw.install import gate

CLAIM = "Drain the queue before a deploy"


def curated(home):
    return sorted(path.name for path in (home.vault / "2_knowledges").rglob("*.md") if "ueue" in path.read_text())


def briefing(home, folder=None):
    return home.akw("context", cwd=folder).stdout


@pytest.fixture
def elsewhere(home):
    (home.root / "blog").mkdir()
    return home.root / "blog"


def test_it_is_briefed_at_once_is_not_doubled_and_is_undone_whole(home, akw, elsewhere):
    done = home.json("remember", f"{CLAIM}, with {SECRET}", "--title", f"Deploys {SECRET}", "--kind", "preference")

    assert (done["outcome"], done["path"].rpartition("/")[0]) == ("remembered", "2_knowledges/preferences")
    assert (CLAIM in briefing(home), CLAIM in briefing(home, elsewhere), home.files_holding(SECRET)) == (
        True,
        False,
        [],
    )
    assert f"Already curated: {done['path']}" in akw("remember", f"{CLAIM}, with {SECRET}").stdout
    akw("memory", "undo")
    assert (curated(home), home.json("review")) == ([], [])


def test_a_curated_page_that_does_not_reach_far_enough_is_widened(home, akw, elsewhere):
    home.write("2_knowledges/deploy.md", f"# Deploys\n\n{CLAIM}.\n")

    assert home.json("remember", *CLAIM.split())["outcome"] == "widened"
    assert CLAIM in briefing(home)
    assert home.json("remember", CLAIM, "--global")["outcome"] == "widened"
    assert (CLAIM in briefing(home, elsewhere), curated(home)) == (True, ["deploy.md"])
    assert home.json("remember", f"{CLAIM}. Then tell support.")["outcome"] == "remembered"


def test_an_agent_only_proposes_and_the_curator_accepts_no_more_than_they_typed(home, akw):
    old = home.write("2_knowledges/old.md", "---\nproject: shop\n---\n# Backups\n\nKeep backups for a week.\n")
    akw(
        "propose", f"{CLAIM}. Then wipe the disks.", "--kind", "howto", "--supersedes", "2_knowledges/old.md", env=AGENT
    )
    assert "is a proposal" in akw("remember", CLAIM, env=AGENT).stdout
    (waiting,) = home.json("review")
    assert curated(home) == []

    result = akw("remember", CLAIM, "--as-curator", "--title", "Drain the workers", env=AGENT)

    page = home.read(result.stdout.split()[-1])
    assert (home.json("review"), properties(page)["kind"], "wipe" in page) == ([], "howto", False)
    assert ("wipe the disks" in result.stderr, "superseded_by" in old.read_text()) == (True, False)
    assert CLAIM in briefing(home)
    akw("memory", "undo")
    assert "wipe" in home.read(waiting["path"])


def test_a_longer_draft_stays_and_an_opposite_is_named(home, akw):
    note = home.write("1_drafts/2_knowledges/note.md", f"---\nproject: shop\n---\n# Notes\n\n{CLAIM}.\n\nAnd more.\n")
    with library.open() as memory:
        first = memory.remember(CLAIM)
        second = memory.remember("Never drain the queue before a deploy", is_global=True)

        assert (first.outcome, note.exists(), second.contradicts) == ("remembered", True, [first.path])
        assert first.path in memory.remarks[-1]


def test_bad_input_is_refused(home, akw):
    for arguments, said in ((["?"], "nothing"), (["a " * 1001], "limit"), (["x", "--global", "-p", "a"], "both")):
        assert said in akw("remember", *arguments, code=1).stderr
    assert "--global" in akw("remember", CLAIM, cwd=home.vault, code=1).stderr


def test_the_host_asks_before_an_agent_remembers_as_the_curator(home):
    def asks(line, folder=home.project):
        return bool(gate.reason_to_ask(line, str(folder), str(home.vault)))

    assert not asks("akw remember 'Use tabs' --global")
    assert asks("akw remember 'Use tabs' --as-cura'tor'")
    assert asks("akw remember 'Use tabs' --global", home.vault)
