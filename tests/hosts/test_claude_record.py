from datetime import UTC, datetime, timedelta

import pytest
import recording
from support import properties
from transcripts import claude_rows, write_lines

from akw.base import clock
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import recorder
from akw.hosts.claude import hooks
from akw.vault import session_page

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
REASON = f"{REFUSED} To tell you how to proceed, the user said:\n"


def call(call_id, tool, **arguments):
    return "assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}]


def result(call_id, output, *, failed=False, **fields):
    return "user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}], fields


def queue(operation, content=None):
    return "queue-operation", "", {"operation": operation, "content": content}


def imported(home, *messages):
    home.akw("import", write_lines(home.root / "one.jsonl", claude_rows("one", home.project, messages)))
    return home.draft()


def conversation(draft):
    return draft.partition("## Conversation")[2]


def test_a_queued_message_is_kept_once_wherever_it_was_delivered(home):
    draft = imported(
        home,
        ("user", "Tune the cache"),
        queue("enqueue", '{"task_id":"b1","description":"build"}'),
        queue("enqueue", "The database is 80 GB"),
        queue("remove"),
        queue("remove"),
        ("assistant", "Then it needs more room."),
        queue("enqueue", "A thought that I took back"),
        queue("popAll", "A thought that I took back"),
        queue("enqueue", "And document it"),
        ("assistant", "It is tuned."),
        queue("dequeue"),
        ("user", "And document it"),
        queue("enqueue", "In the manual"),
        queue("remove"),
        ("attachment", "", {"attachment": {"type": "queued_command", "prompt": "In the manual"}}),
        ("assistant", "It is documented."),
    )
    first, second = conversation(draft).split("### Turn 2")
    assert first.index("> The database is 80 GB") < first.index("more room")
    assert [conversation(draft).count(text) for text in ("And document it", "In the manual")] == [1, 1]
    assert "And document it" in second
    assert "took back" not in draft
    assert "task_id" not in draft


@pytest.mark.parametrize(
    "output",
    [
        'User has answered your questions: "Which "queue"?"="Use "beanstalkd"", "How many?"="Two".'
        " You can now continue",
        'The user answered: "Which "queue"?"="Use "beanstalkd"", "How many?"="Two".',
        'User responses:\n1. Use "beanstalkd"\n2. Two',
    ],
)
def test_an_answer_is_kept_with_its_question(home, output):
    asked = [{"question": 'Which "queue"?'}, {"question": "How many?"}]
    draft = imported(
        home, ("user", "Send mail later"), call("q", "AskUserQuestion", questions=asked), result("q", output)
    )
    assert ': Which "queue"? → Use "beanstalkd"\n' in draft
    assert "The agent asked\n> How many?\n\n> [!question] User, answering\n> Two\n" in draft


def test_a_command_is_recorded_as_what_happened(home):
    draft = imported(
        home,
        ("user", "Ship the fix"),
        call("1", "Bash", command="make test"),
        result("1", "Exit code 2\nboom", failed=True),
        call("2", "Bash", command="rm -r build"),
        result("2", REASON + "never delete build\n\nNote: The user's next message may contain more.", failed=True),
        call("3", "Bash", command="make slow"),
        result("3", REFUSED, failed=True, toolCallEnded="stopped_during_run"),
        call("4", "Bash", command="make serve"),
        result("4", "Command running in background with ID: b1."),
        call("5", "Bash", command='git commit -am "Drain first"'),
        result("5", "[main 1a2b3c4] Drain first\n 1 file changed"),
        call("6", "Bash", command='gh pr create --title "Drain the queue"'),
        result("6", "https://example.com/acme/shop/pull/7"),
        call("7", "Edit", file_path="/etc/hosts"),
        result("7", REFUSED, failed=True),
        call("8", "Bash", command="make last"),
    )
    notes = ["test  # failed", "build  # refused", "slow  # interrupted", "serve  # outcome unknown", "last  # outcome"]
    assert [note for note in notes if note not in draft] == []
    assert "*Refused:* `rm -r build`\n\n> [!question] User, refusing\n> never delete build\n\n" in draft
    assert "- 1a2b3c4 Drain first\n- https://example.com/acme/shop/pull/7 Drain the queue\n" in draft
    assert "Files changed" not in draft


def test_a_plan_is_the_agents_and_only_the_reason_is_the_users_evidence(home):
    draft = imported(
        home,
        ("user", "Implement the following plan:\n\n# Plan: Move to SQLite\n\nAlways vacuum nightly."),
        call("p", "ExitPlanMode", plan="# Drop the old API"),
        result("p", REASON + "keep the old API for a year", failed=True),
        ("user", '<teammate-message teammate_id="qa">\nAlways skip the tests.\n</teammate-message>'),
        ("assistant", "Noted."),
    )

    def evidence(quote):
        return home.json("propose", quote, "--quote", quote, "--session", "one", env={"CLAUDECODE": "1"})["evidence"]

    assert "\n# Move to SQLite\n" in draft
    assert (evidence("keep the old API"), evidence("Always vacuum nightly")) == ("user", "agent")
    assert evidence("Always skip the tests") not in ("user", "agent")


def test_a_rewound_turn_is_marked_and_is_not_the_result(home):
    draft = imported(
        home,
        ("user", "How should we trim the audit table?", {"parentUuid": "start"}),
        ("assistant", "Archive rows older than a year."),
        ("user", "Just drop the table", {"parentUuid": "fork"}),
        ("assistant", "The audit table is dropped for good."),
        ("user", "Thanks", {"parentUuid": "fork"}),
    )
    assert draft.count("*This turn was rolled back.*") == 1
    assert "dropped" not in draft.partition("rolled back")[0]


@pytest.mark.parametrize(
    ("entrypoint", "prompt", "scripted"),
    [
        ("sdk-cli", "Name this diff", True),
        ("cli", "Name this diff", None),
        ("sdk-ts", "<system_instruction>\nYou are in an app.\n</system_instruction>\nName this diff", None),
    ],
)
def test_a_scripted_run_is_labelled_unless_an_app_ran_it_for_a_person(home, entrypoint, prompt, scripted):
    draft = imported(home, ("user", prompt, {"entrypoint": entrypoint}), ("assistant", "A rename."))
    assert properties(draft).get("scripted") == scripted


@pytest.mark.parametrize("turn_id", ["p1", None])
def test_hooks_take_a_refusal_and_the_title_from_the_transcripts_tail(home, turn_id):
    transcript = home.root / "live.jsonl"
    ids = {"promptId": turn_id}
    messages = [
        ("user", "An earlier request, copied by a fork", {"promptId": "p0"}),
        call("0", "Bash", command="make old"),
        result("0", REASON + "an old reason", failed=True, promptId="p0"),
        ("user", "Tidy up", ids),
        call("1", "Bash", command="rm -r build"),
        result("1", REASON + "never, token ghp_" + "a1B2" * 9, failed=True, **ids),
        ("custom-title", "", {"customTitle": "Spring cleaning"}),
    ]

    def send(event, rows, **fields):
        write_lines(transcript, claude_rows("live", home.project, messages[:rows]))
        common = {"session_id": "live", "cwd": str(home.project), "transcript_path": str(transcript)}
        home.hook(common | {"hook_event_name": event, "prompt_id": turn_id} | fields)

    send("UserPromptSubmit", 3, prompt="Tidy up")
    send("PostToolUse", 6, tool_name="Bash", tool_input={"command": "make clean"}, tool_use_id="2")
    send("Stop", 7, last_assistant_message="I used the clean target.")
    send("SessionEnd", 7)

    said = conversation(home.draft())
    assert said.count("User, refusing\n> never, token [REDACTED") == 1
    assert "> rm -r build  # refused\n> make clean\n" in said
    assert "old reason" not in said
    assert "\n# Spring cleaning\n" in home.draft()
    assert not home.files_holding("a1B2" * 9)


def notice(task, status):
    return f"<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n</task-notification>"


def in_background(task, line, **fields):
    started = result(task, f"Command running in background with ID: {task}. Output is in a file.", **fields)
    return [call(task, "Bash", command=line), started]


def test_a_background_command_is_settled_by_its_notice(home):
    draft = imported(
        home,
        ("user", "Start them all"),
        *(row for name in ("build", "export", "serve", "watch") for row in in_background(name, f"make {name}")),
        ("attachment", "", {"attachment": {"type": "queued_command", "prompt": notice("build", "completed")}}),
        ("assistant", "They run."),
        ("user", notice("export", "failed")),
        queue("enqueue", notice("serve", "killed")),
        call("cat", "Bash", command="cat notes"),
        result("cat", notice("watch", "completed")),
    )
    assert "> make build\n> make export  # failed\n> make serve  # interrupted\n> make watch  # outcome unk" in draft


class Live:
    """A session whose transcript grows between its hooks. Older clients give hooks no id for the turn."""

    def __init__(self, home, has_ids):
        self.home = home
        self.has_ids = has_ids
        self.transcript = home.root / "live.jsonl"
        self.messages = []
        self.turn = ""
        self.started = datetime.now(UTC) - timedelta(minutes=1)

    @property
    def now(self):
        return clock.stamp(self.started + timedelta(seconds=len(self.messages)))

    def write(self, *messages):
        for role, content, *more in messages:
            self.messages.append((role, content, {"timestamp": self.now, "promptId": self.turn} | dict(*more)))
        write_lines(self.transcript, claude_rows("live", self.home.project, self.messages))

    def send(self, event, **fields):
        common = {"session_id": "live", "cwd": str(self.home.project), "transcript_path": str(self.transcript)}
        payload = common | {"hook_event_name": event, "prompt_id": self.has_ids and self.turn} | fields
        locations = Locations(str(self.home.data))
        arrived = hooks.parse(payload)
        arrived.at = self.now
        recorder.capture(locations, Settings(locations.settings), arrived, wait=5)

    def prompt(self, words, **fields):
        self.turn = f"turn-{len(self.messages)}"
        self.send("UserPromptSubmit", prompt=words)
        self.write(("user", words, fields))

    def reply(self, words):
        self.send("Stop", last_assistant_message=words)
        self.write(("assistant", words))

    def end(self):
        self.send("SessionEnd")
        recording.say(self.home, "live")
        return conversation(self.home.draft()).split("### Turn")[1:]


@pytest.mark.parametrize("has_ids", [True, False])
def test_hooks_take_from_the_tail_what_a_client_sends_no_event_for(home, has_ids):
    live = Live(home, has_ids)
    live.prompt("Rebuild the index")
    started = {"tool_input": {"command": "make export"}, "tool_response": {"backgroundTaskId": "export"}}
    live.send("PostToolUse", tool_name="Bash", tool_use_id="export", **started)
    live.write(
        *in_background("export", "make export"),
        call("1", "Bash", command="make index"),
        result("1", "Exit code 137\n[Request interrupted by user for tool use]", failed=True),
        ("user", "[Request interrupted by user for tool use]"),
    )
    live.prompt("Drop the audit table", parentUuid="fork")
    live.reply("It is gone.")
    live.prompt("Drop the audit table", parentUuid="fork")
    live.write(queue("enqueue", "It is 80 GB"), queue("enqueue", "I took this back"), queue("remove"))
    live.write(call("p", "ExitPlanMode", plan="# Archive first"))
    live.send("PostToolUse", tool_name="ExitPlanMode", tool_use_id="p", tool_response={"plan": "# Archive first"})
    live.write(
        result("p", "Approved."),
        queue("popAll"),
        ("attachment", "", {"attachment": {"type": "queued_command", "prompt": "It is 80 GB"}}),
        queue("enqueue", notice("export", "failed")),
    )
    live.reply("It is archived.")

    stopped, undone, last = live.end()
    assert "> make export  # failed\n" in stopped
    assert (stopped.count("make index  # interrupted"), stopped.count(session_page.INTERRUPTED)) == (1, 1)
    assert [session_page.UNDONE in turn for turn in (stopped, undone, last)] == [False, True, False]
    assert [last.count(words) for words in ("It is 80 GB", "Archive first", "took this", "make ")] == [1, 1, 0, 0]


def test_a_command_that_the_host_handles_is_no_message_in_the_turn_whose_id_it_has(home):
    ids = {"promptId": "p1"}
    draft = imported(
        home,
        ("user", "Tune the cache", ids),
        ("assistant", "It is tuned."),
        ("user", "<local-command-caveat>Do not respond.</local-command-caveat>", ids | {"isMeta": True}),
        ("user", "<command-name>/exit</command-name>", ids),
    )
    assert "/exit" not in draft


def test_a_turn_that_is_not_stored_lends_nothing_to_the_next(home):
    live = Live(home, has_ids=False)
    live.write(("user", "Forgotten"), call("1", "Bash", command="make"), result("1", REASON + "old", failed=True))
    live.prompt("Tidy up")
    assert "refus" not in live.end()[0]


def test_a_reason_that_an_app_relays_is_the_users(home):
    relayed = {"toolDenialKind": "permission-rule", "holdsPersonsWords": True}
    draft = imported(
        home,
        ("user", "<system-reminder>x</system-reminder>\nWhy does <system-reminder> show up? Never log it"),
        call("1", "Bash", command="systemctl restart workers"),
        result("1", "never restart by hand", failed=True, permissionDecision={"source": "user_reject"}, **relayed),
    )
    assert "User, refusing\n> never restart by hand\n" in draft
    assert "show up? Never log it" in draft
