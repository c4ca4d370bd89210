import json

import model_setup
import pytest
from model_setup import FILL, KEY, SECRET, with_both_apis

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


@pytest.mark.parametrize("model", ["openai", "gemini", "openrouter", "ollama"], indirect=True)
def test_openais_header_variables_go_to_openai_alone(home, akw, model):
    variables = {"OPENAI_ORG_ID": "mine-1", "OPENAI_PROJECT_ID": "mine-2", "OPENAI_CUSTOM_HEADERS": "X-Pass: mine-3"}
    model.script = [FILL, "Done."]
    akw("analyze", env=variables)

    assert model.headers[0].count("mine-") == (3 if home.environment["AKW_PROVIDER"] == "openai" else 0)
    assert KEY in model.headers[0]


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
def test_a_request_and_its_reply_fit_ollamas_context(home, akw, model):
    akw("ledger", "init", "Queue")
    for number in range(4):
        akw("ledger", "add", "decision", f"{number} {'решение ' * 20}")
    (home.project / "t.txt").write_text("".join(f"Human: очередь {number}.\n\n" for number in range(800)))
    model.script = ['{"items": []}']
    planned = home.json("ledger", "extract", "t.txt", "--dry-run")["requests"]

    akw("ledger", "extract", "t.txt")

    requests = [json.loads(request) for request in model.requests]
    texts = ["".join(message["content"] for message in request["messages"]) for request in requests]
    for request, text in zip(requests, texts, strict=True):
        assert 1000 < request["max_tokens"] <= 4096 - len(text.encode()) // 3
    assert (len(requests), "".join(texts).count("очередь")) == (planned, 800)
    larger = {"OLLAMA_CONTEXT_LENGTH": "32768"}
    assert home.json("ledger", "extract", "t.txt", "--dry-run", env=larger)["requests"] == 1
    for stated, said in (("512", "too small"), ("lots", "no number")):
        assert said in akw("ledger", "extract", "t.txt", env={"OLLAMA_CONTEXT_LENGTH": stated}, code=1).stderr
    model.script = [FILL, "Done."]
    assert "OLLAMA_CONTEXT_LENGTH" in akw("analyze").stderr


def thinking_reply(number, thought="Look first."):
    return [
        {"type": "thinking", "thinking": thought, "signature": f"signed-{number}"},
        {"type": "redacted_thinking", "data": SECRET},  # What is signed or sealed may look like a secret.
        {"type": "tool_use", "id": f"t{number}", "name": "list_dir", "input": {"path": "."}},
    ]


def test_thinking_goes_back_after_an_unchanged_conversation_until_that_is_long(akw, model):
    replies = [thinking_reply(1), thinking_reply(2), thinking_reply(3, "Hmm. " * 13_000)]
    usage = {"input_tokens": 1, "output_tokens": 1}
    steps = [{"raw": json.dumps({"content": blocks, "stop_reason": "tool_use", "usage": usage})} for blocks in replies]
    model.script = [*steps, FILL, "Done."]

    akw("analyze")

    first, second, third, fourth = (json.loads(request)["messages"] for request in model.requests[:4])
    assert second[:-1] == [*first, {"role": "assistant", "content": replies[0]}]
    assert third[:-1] == [*second, {"role": "assistant", "content": replies[1]}]
    assert [block["type"] for block in third[-1]["content"]] == ["tool_result", "text"]
    (fresh_start,) = fourth
    assert "main.go" in fresh_start["content"]
