import model_setup
import pytest
from model_setup import FILL, KEY, with_both_apis

model = model_setup.model


def test_with_no_provider_it_names_both_ways(akw):
    said = akw("analyze", env={"ANTHROPIC_API_KEY": KEY}, code=1).stderr

    assert "--provider" in said
    assert "akw blackboard write" in said
    assert "OPENAI_API_KEY" in akw("analyze", "--provider", "openai", code=1).stderr


@with_both_apis
def test_passing_failures_are_retried_and_a_cut_off_call_is_not_run(home, model):
    cut = {"cut": [("update_blackboard", {"section": "overview", "content": "Half a"})]}
    model.script = [
        {"status": 429},
        {"status": 529},
        {"raw": "<html>"},
        {"sleep": 2},
        cut,
        [("list_dir", "{oops")],
        FILL,
        "Done.",
    ]
    done = home.json("analyze", "--timeout", 1)

    assert done["stop_reason"] == "completed"
    assert "Half a" not in home.akw("blackboard", "show").stdout


@with_both_apis
@pytest.mark.parametrize(
    ("step", "said"), [({"status": 401, "raw": f'{{"error": "bad {KEY}"}}'}, "_API_KEY"), ({"raw": "{}"}, "malformed")]
)
def test_a_lasting_failure_keeps_what_was_written(home, akw, model, step, said):
    model.script = [FILL[:1], step]
    result = akw("analyze", code=1)

    assert (said in result.stderr, KEY in result.output, home.files_holding(KEY)) == (True, False, [])
    assert list(home.json("blackboard", "show")["sections"]) == ["overview"]
