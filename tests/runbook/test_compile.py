"""Compiling a runbook into a skill."""

import re

import pytest
import skills_ref
from runbook_support import EXAMPLE, write_runbook
from support import AGENT, shared

VALID = {
    "fixtures/all-types": "intro fetch-data process",
    "fixtures/branch": "scan healthy unhealthy",
    "fixtures/loop": "setup fix_loop discover fix verify report",
    "fixtures/no-checkpoint": "step1",
    "fixtures/parallel": "init process_a process_b process_c aggregate",
    "fixtures/simple-3-step": "scan classify recommend",
    "examples/fix-loop": "fix_loop run_tests fix present",
    "examples/hermes-tweet-approval": "install read_context approval_packet",
    "examples/host-health-loop": "inspect fix_loop select_issue plan_action approve execute re_inspect generate_report",
    "examples/restart-nginx": "restart verify",
}


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("folder", "order"), VALID.items())
def test_the_public_runbooks_compile_into_valid_skills(home, folder, order, language):
    done = home.json(
        "runbook", "compile", shared(f"data/runbook/{folder}/runbook.yaml"), "-o", "out", "--lang", language
    )
    bundle = home.project / done["path"]

    assert skills_ref.validate(bundle) == []
    assert re.findall(r"(?m)^#+ (?:Step|步骤) [\d.]+(?:: |：)(.*)", (bundle / "SKILL.md").read_text()) == order.split()
    assert home.json("runbook", "check", bundle)["valid"]
    assert (bundle / "scripts").exists() == any(name in folder for name in ("simple", "host", "nginx"))


def test_a_bundle_is_deterministic_and_keeps_hand_edits(home, akw):
    file = write_runbook(home, "  - {id: a, depends_on: [], prompt: One, checkpoint: c}\n")
    folder = home.vault / home.json("runbook", "compile", file, "--domain", "ops")["path"]
    first = {path: path.read_bytes() for path in folder.rglob("*.*")}
    akw("runbook", "compile", file, "--domain", "ops")
    assert (first, home.json("lint"), skills_ref.validate(folder)) == ({x: x.read_bytes() for x in first}, [], [])
    assert home.json("skill", "search", "demo")[0]["path"] == "3_intelligences/skills/ops/demo/SKILL.md"

    write_runbook(home, "  - {id: a, depends_on: [], prompt: Two}\n")
    assert [each["rule"] for each in home.json("lint")] == ["stale-bundle"]
    (folder / "SKILL.md").write_text("Mine.")
    assert "edited by hand" in akw("runbook", "compile", file, "--domain", "ops", code=1).stderr
    akw("runbook", "compile", file, "--domain", "ops", "--force")
    assert sorted(path.name for path in folder.iterdir()) == ["SKILL.md", "bundle.json", "runbook.yaml"]


def test_an_agents_bundle_is_a_draft(home, akw):
    assert home.json("runbook", "compile", EXAMPLE, env=AGENT)["path"] == "1_drafts/3_skills/upgrade-dependencies"
    akw("promote", "upgrade-dependencies")

    assert home.json("lint") == []
    assert 's4_2 --> s4_2q{"check fix"}' in akw("runbook", "graph", "upgrade-dependencies").stdout
