"""Listing the vault's runbooks, and using one by its name."""

import pytest
from support import AGENT

pytestmark = pytest.mark.usefixtures("akw")

EXAMPLE = "upgrade-dependencies"
BOOK = "name: ship\ndescription: Ship it\nsteps:\n  - {id: STEP, depends_on: [], prompt: Go.}\n"


def first_step(home, name):
    return home.json("runbook", "start", name, "--restart")["steps"][0]["id"]


def test_the_shipped_example_is_listed_and_used_by_name(home):
    (home.project / EXAMPLE).mkdir()  # A folder that only shares the name.

    assert [(each["name"], each["state"]) for each in home.json("runbook", "list")] == [(EXAMPLE, "source")]
    assert home.json("runbook", "check", EXAMPLE)["valid"]
    assert "baseline" in home.akw("runbook", "graph", EXAMPLE).stdout
    assert home.json("runbook", "start", EXAMPLE, "-p", "test_command=true")["steps"][0]["id"] == "baseline"
    assert f"Did you mean {EXAMPLE}?" in home.akw("runbook", "start", EXAMPLE[:-1], code=1).stderr


def test_a_name_means_the_source_and_two_runbooks_of_one_name_are_told_apart(home):
    home.write("0_configs/runbooks/a.yaml", BOOK.replace("STEP", "old"))
    home.akw("runbook", "compile", "ship", "--domain", "ops")
    home.write("0_configs/runbooks/a.yaml", BOOK.replace("STEP", "new"))
    assert (first_step(home, "ship"), first_step(home, "ops/ship")) == ("new", "old")

    assert home.json("runbook", "compile", "ops/ship")["path"] == "3_intelligences/skills/ops/ship"
    assert first_step(home, "ops/ship") == "new"

    home.write("0_configs/runbooks/b/runbook.yaml", BOOK.replace("STEP", "other"))
    assert "a.yaml, 0_configs/runbooks/b/runbook.yaml" in home.akw("runbook", "start", "ship", code=1).stderr
    assert first_step(home, "0_configs/runbooks/b/runbook.yaml") == "other"


def test_a_draft_starts_by_name_only_once_it_is_approved(home):
    (home.project / "book.yaml").write_text(BOOK)
    draft = home.json("runbook", "compile", "book.yaml", env=AGENT)["path"]

    assert home.json("runbook", "list")[0]["state"] == "draft"
    assert home.json("runbook", "check", "ship")["valid"]
    for name in ("ship", draft):
        assert "is a draft" in home.akw("runbook", "start", name, code=1).stderr
    assert "is a draft" in home.akw("runbook", "start", home.vault / draft).stderr
    home.akw("promote", draft)
    assert first_step(home, "ship") == "STEP"
