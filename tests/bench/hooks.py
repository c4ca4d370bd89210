"""How long the hooks take."""

import itertools
import json
import random
import shutil
import sys

import corpus
from harness import HOOK_FLOOR, SEARCH_FLOOR, bench, cpu_seconds, medians, report, report_ratios, seconds

from akw.base.locations import Locations
from akw.capture import recorder
from akw.hosts.event import Entry, Event
from akw.journal import database

CALL = {"tool_name": "Bash", "tool_input": {"command": "pytest -q tests"}, "tool_response": {"stdout": "." * 5000}}

timer = cpu_seconds if "--cpu" in sys.argv else seconds
numbers = itertools.count()
chance = random.Random(1)


def store(home, session_names, turns):
    """Put turns straight into the journal, which is much quicker than through hooks."""
    db = database.connect(Locations(str(home.data)), wait=5)
    with database.transaction(db):
        for session, turn in itertools.product(session_names, range(turns)):
            entries = [Entry("prompt", corpus.prose(chance, 100)), Entry("reply", corpus.prose(chance, 1000))]
            event = Event("record", "claude", session, folder=str(home.project), turn_id=str(turn), entries=entries)
            recorder.apply(db, event)
    db.close()


def recording(home, label):
    home.hook("live", "UserPromptSubmit", prompt="Start", prompt_id="first")
    replies = itertools.cycle([corpus.prose(chance, 1000) for _ in range(41)])
    actions = {
        "the hook floor": lambda: home.run(HOOK_FLOOR),
        f"reply, {label}": lambda: home.hook(
            "live", "Stop", prompt_id=str(next(numbers)), last_assistant_message=next(replies)
        ),
        f"tool call, {label}": lambda: home.hook(
            "live", "PostToolUse", prompt_id="first", tool_use_id=str(next(numbers)), **CALL
        ),
    }
    report_ratios(medians(actions, 41, timer), "the hook floor", 1.5)


def call_rows(output_chars=5000):
    """The rows that one tool call adds to a transcript."""
    call_id = f"call-{next(numbers)}"
    output = "ok tests/test_orders.py\n" * (output_chars // 24)
    call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "pytest -q tests"}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
    rows = [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": output}},
    ]
    return "".join(json.dumps(row | {"promptId": "first"}) + "\n" for row in rows)


def with_transcript(home):
    """Recording beside a transcript of 20 MB, to which each call adds its rows."""
    transcript = home.root / "grown.jsonl"
    transcript.write_text("".join(call_rows(1000) for _ in range(8500)))

    def send(event, rows="", **fields):
        with transcript.open("a") as file:
            file.write(rows)
        home.hook("grown", event, transcript_path=str(transcript), prompt_id="first", **fields)

    def tool_call(rows=""):
        send("PostToolUse", call_rows() + rows, tool_use_id=str(next(numbers)), **CALL)

    send("UserPromptSubmit", prompt="Start")
    actions = {"the hook floor": lambda: home.run(HOOK_FLOOR), "tool call, transcript of 20 MB": tool_call}
    report_ratios(medians(actions, 41, timer), "the hook floor", 1.5)
    stop = json.dumps({"type": "user", "message": {"content": "[Request interrupted by user]"}}) + "\n"
    report("tool call that reads the transcript's rows", timer(lambda: tool_call(stop)), 0.4, " s")
    report("end hook, transcript of 20 MB", timer(lambda: send("SessionEnd")), 1, " s")


def main():
    with bench() as home:
        recording(home, "empty journal")
        with_transcript(home)
        store(home, [f"old-{number}" for number in range(1000)], 100)
        recording(home, "100,000 turns")
        store(home, ["long"], 500)
        report("end hook, 500 turns", seconds(lambda: home.hook("long", "SessionEnd")), 1, " s")

    with bench() as home:
        corpus.fill(home.vault, 10_000)
        home.akw("search", "warm")
        actions = {
            "the search floor": lambda: home.run(SEARCH_FLOOR),
            "session start, 10,000 pages": lambda: home.hook(f"new-{next(numbers)}", "SessionStart", source="startup"),
        }
        report_ratios(medians(actions), "the search floor", 2.5)
        shutil.rmtree(home.data / "index")
        report("session start, no index", medians(actions, 5)["session start, 10,000 pages"], 2, " s")


if __name__ == "__main__":
    main()
