import contextlib
import json
import time
from pathlib import Path

import pytest
from scripted_model import ScriptedModel
from support import git, repository

from akw.base.errors import AkwError
from akw.blackboard.board import SECTIONS
from akw.blackboard.visible_files import Tree

KEY, SECRET = "an-odd-key-of-no-known-shape", "ghp_" + "a1B2c3" * 6
FILL = [("update_blackboard", {"section": name, "content": f"On {name}, see main.go."}) for name in SECTIONS]


@pytest.fixture
def model(home, akw, request):
    provider = getattr(request, "param", "anthropic")
    repository(home.project, "main.go")
    with ScriptedModel() as server:
        home.environment |= {"AKW_PROVIDER": provider, f"{provider.upper()}_BASE_URL": server.address}
        home.environment |= {f"{provider.upper()}_API_KEY": KEY, f"{provider.upper()}_MODEL": "m"}
        yield server
        server.shutdown()


both = pytest.mark.parametrize("model", ["anthropic", "openai"], indirect=True)


def calls(done):
    return json.loads((Path(done["folder"]) / "tool-calls.json").read_text())


def test_with_no_provider_it_names_both_ways(akw):
    said = akw("analyze", env={"ANTHROPIC_API_KEY": KEY}, code=1).stderr

    assert "--provider" in said
    assert "akw blackboard write" in said
    assert "OPENAI_API_KEY" in akw("analyze", "--provider", "openai", code=1).stderr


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


def test_the_tools_are_confined_and_withhold_secrets(home, model):
    (home.root / "outside.txt").write_text("HIDDEN outside")
    (home.project / "link.txt").symlink_to(home.root / "outside.txt")
    (home.project / "broken").symlink_to("nowhere")
    pem = "-----BEGIN RSA PRIVATE KEY-----\n" + ("HIDDENab" * 8 + "\n") * 4 + "-----END RSA PRIVATE KEY-----"
    texts = {".env": "HIDDEN=1", ".gitignore": "built.rs", "built.rs": "HIDDEN", "big.rs": "fn needle() {}\n" * 9000}
    for name, text in (
        texts | {"conf.py": f"{pem}\ntoken = '{SECRET}'\nkey = '{KEY}'\n", "a.bin": "\0\1" * 99}
    ).items():
        (home.project / name).write_text(text)
    repository(home.project / "nested", "inner.zig").joinpath("inner.zig").write_text("a needle")
    refused = ["../outside.txt", str(home.root / "outside.txt"), "link.txt", ".env", "built.rs", ".git/config", "a.bin"]
    model.script = [
        [("file_read", {"path": path}) for path in refused]
        + [("list_dir", {"path": ".."}), ("rm", {}), ("file_read", {"path": 3})],
        [("file_read", {"path": "conf.py", "start_line": 3}), ("file_read", {"path": "big.rs"}), ("list_dir", {})],
        [("grep_search", {"pattern": pattern}) for pattern in (r"NEEDL\w", "hidden", "ghp_a1", "(")],
        "Done.",
    ]
    made = calls(done := home.json("analyze"))

    assert [call["success"] for call in made] == [False] * 10 + [True] * 6 + [False]
    assert not any(text in model.sent for text in ("HIDDEN", SECRET, KEY))
    assert "7: token = " in made[10]["output"]
    assert len(made[11]["output"]) <= 12_000
    assert "Cut here" in made[11]["output"]
    assert "big.rs:1:" in made[13]["output"]
    assert "nested/inner.zig:1:" in made[13]["output"]
    assert [call["output"] for call in made[14:16]] == ["No matches."] * 2
    assert (done["stop_reason"], done["success"]) == ("incomplete", False)


def test_the_prompt_stays_flat_and_limits_are_reported(home, model):
    model.script = [[("file_read", {"path": "main.go"})]]
    assert home.json("analyze", "--max-iterations", 40)["stop_reason"] == "iteration_limit"
    assert len(model.requests[36]) == len(model.requests[20])

    limited = home.json("analyze", "--max-tokens", 4000)
    assert (limited["stop_reason"], 0 < limited["tokens"]["total"] <= 4000) == ("token_limit", True)


@both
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


@both
@pytest.mark.parametrize(
    ("step", "said"), [({"status": 401, "raw": f'{{"error": "bad {KEY}"}}'}, "_API_KEY"), ({"raw": "{}"}, "malformed")]
)
def test_a_lasting_failure_keeps_what_was_written(home, akw, model, step, said):
    model.script = [FILL[:1], step]
    result = akw("analyze", code=1)

    assert (said in result.stderr, KEY in result.output, home.files_holding(KEY)) == (True, False, [])
    assert list(home.json("blackboard", "show")["sections"]) == ["overview"]


def test_a_killed_run_carries_on_and_a_refresh_sees_only_changes(home, model):
    model.script = [[("file_read", {"path": "main.go"}), FILL[0]], {"sleep": 60}, FILL[1:], "Done."]
    with home.start("analyze") as process:
        while len(model.requests) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    (home.project / "dirty.go").write_text("uncommitted")
    assert home.json("analyze")["success"]
    assert "On overview" in model.requests[2]
    assert "latest first: main.go" in model.requests[2]

    model.requests.clear()
    assert (home.json("analyze", "--refresh")["stop_reason"], model.requests) == ("unchanged", [])
    (home.project / "new.go").write_text("new")
    git(home.project, "add", ".")
    git(home.project, "commit", "-qm", "More")
    assert home.json("analyze", "--refresh")["refreshing"] == ["new.go"]


def test_forget_and_purge_reach_a_runs_record(home, akw, model):
    (home.project / "main.go").write_text('the "kestrel" client')
    model.script = [[("file_read", {"path": "main.go"})], "Done."]
    folder = Path(home.json("analyze")["folder"])
    akw("forget", "--matching", 'the "kestrel"', "--yes")
    assert home.files_holding("kestrel") == []
    akw("maintain", "purge", "--older-than-days", 0)
    assert not folder.exists()
    folder = Path(home.json("analyze")["folder"])
    akw("forget", "--project", "shop", "--yes")
    assert not folder.exists()


@both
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


def test_extract_refuses_an_empty_transcript(home, akw):
    akw("ledger", "init", "Queue")
    (home.project / "t.jsonl").write_text("")

    assert "empty" in akw("ledger", "extract", "t.jsonl", "--dry-run", code=1).stderr


def test_a_file_past_the_limit_is_not_read(home):
    (home.project / "large.txt").write_text("x" * (3 << 20))

    with contextlib.closing(Tree(str(home.project))) as tree, pytest.raises(AkwError, match="2 MiB"):
        tree.text("large.txt")
