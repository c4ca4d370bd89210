import json
import time
from pathlib import Path

import model_setup
import pytest
from model_setup import FILL, KEY
from support import git

from akw.blackboard.board import SECTIONS

model = model_setup.model


@pytest.mark.parametrize("model", ["anthropic", "openai", "gemini", "openrouter", "ollama"], indirect=True)
def test_a_run_fills_the_board_and_keeps_its_record(home, model):
    model.script = [[("list_dir", {})], "Too soon.", FILL, "Done.", "The summary."]
    done = home.json("analyze")

    assert (done["stop_reason"], done["iterations"], done["summary"]) == ("completed", 4, "The summary.")
    assert done["tokens"]["input"] == sum(len(each) // 4 for each in model.requests)
    assert "main.go (" in model.requests[1]
    assert list(done["blackboard"]["sections"]) == list(SECTIONS)
    kept = {path.name: path.read_text() for path in Path(done["folder"]).iterdir()}
    assert (len(kept), "Too soon." in kept["conversation.json"]) == (6, True)
    assert KEY in model.headers[0]
    assert (home.files_holding(KEY), git(home.project, "status", "--short")) == ([], "")


def test_the_prompt_stays_flat_and_limits_are_reported(home, model):
    model.script = [[("file_read", {"path": "main.go"})]]
    assert home.json("analyze", "--max-iterations", 40)["stop_reason"] == "iteration_limit"
    assert len(model.requests[36]) == len(model.requests[20])

    limited = home.json("analyze", "--max-tokens", 4000)
    assert (limited["stop_reason"], 0 < limited["tokens"]["total"] <= 4000) == ("token_limit", True)


def test_a_killed_run_carries_on_and_a_refresh_sees_only_changes(home, model):
    model.script = [[("file_read", {"path": "main.go"}), FILL[0]], {"sleep": 60}, FILL[1:], "Done."]
    with home.start("analyze") as process:
        while len(model.requests) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    (home.project / "dirty.go").write_text("uncommitted")
    resumed = home.akw("analyze", "--json")
    assert json.loads(resumed.stdout)["success"]
    assert "Carried on from" in resumed.stderr
    assert "On overview" in model.requests[2]
    assert "latest first: main.go" in model.requests[2]

    model.requests.clear()
    assert (home.json("analyze", "--refresh")["stop_reason"], model.requests) == ("unchanged", [])
    (home.project / "new.go").write_text("new")
    git(home.project, "add", ".")
    git(home.project, "commit", "-qm", "More")
    assert home.json("analyze", "--refresh")["refreshing"] == ["new.go"]
