import json

import model_setup

model = model_setup.model


def test_distill_checks_each_quote_and_reads_a_draft_once(home, akw, model):
    home.converse("Always drain the queue first")
    home.session("live").turn("still going")
    said = [{"claim": "Drain the queue", "kind": "preference", "quote": "drain the queue first"}]
    said += [{"claim": "Never use Chrome", "quote": "never use Chrome"}, 7]
    model.script = [json.dumps({"summary": "Agreed to #drain.", "proposals": said})]
    assert home.json("distill", "--dry-run")["estimated_tokens"] > 100

    (path,) = home.json("distill")["sessions"]

    assert [(item["title"], item["evidence"]) for item in home.json("review")] == [
        ("Drain the queue", "user"),
        ("Never use Chrome", "none"),
    ]
    assert "Agreed to \\#drain." in home.read(path)
    assert (home.json("distill")["sessions"], len(model.requests)) == ([], 1)


def test_distill_starts_from_the_lessons(home, akw, model):
    home.converse("Rename the basket page", session_id="older")
    home.converse("We never use unittest.mock in this repo.", session_id="newer")
    model.script = [json.dumps({"summary": "Done."})] * 2

    akw("distill")

    listed = "Candidates, in the person's words:\\n- We never use unittest.mock in this repo."
    assert [listed in request for request in model.requests] == [True, False]
