import json

import model_setup
from model_setup import SECRET, with_both_apis

model = model_setup.model


@with_both_apis
def test_extract_splits_long_input_and_drops_bad_items(home, akw, model):
    akw("ledger", "init", "Queue")
    (home.project / "t.txt").write_text(f"Human: use Redis, with {SECRET}\n\n" * 1000)
    good = {"type": "decision", "content": "Use Redis", "confidence": "1", "rationale": ""}
    answer = json.dumps({"session_summary": "Chose.", "items": [good, good | {"confidence": 0.2}, {"type": "wish"}]})
    model.script = ["Not JSON.", f"Here:\n```json\n{answer}\n```", {"cut": '{"items": ['}, answer]
    assert home.json("ledger", "extract", "t.txt", "--dry-run")["requests"] == 2
    assert model.requests == []

    done = home.json("ledger", "extract", "t.txt")

    assert (len(done["dropped"]), SECRET in model.sent, home.json("ledger", "list")) == (6, False, [])
    (item,) = home.json("ledger", "commit-candidates", "candidates.json")["items"]
    assert (item["content"], item["confidence"], item["rationale"]) == ("Use Redis", 0.95, None)
    home.converse("about the heron")
    akw("ledger", "extract", "--session", "session-1")
    assert "Human: about the heron" in model.requests[-1]


def test_extract_refuses_an_empty_transcript(home, akw):
    akw("ledger", "init", "Queue")
    (home.project / "t.jsonl").write_text("")

    assert "empty" in akw("ledger", "extract", "t.jsonl", "--dry-run", code=1).stderr
