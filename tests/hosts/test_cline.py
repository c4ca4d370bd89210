"""What is imported from Cline. The editor's tasks follow the extension's source, and the sessions are recorded."""

import json
import shutil
from pathlib import Path

import pytest

from akw import hosts
from akw.hosts import transcript

SESSIONS = Path(__file__).parents[1] / "fixtures/hosts/cline/sessions"
STORAGE = "globalStorage/saoudrizwan.claude-dev"
START = 1_780_000_000_000
ENVIRONMENT = (
    "<environment_details>\n# Current Working Directory (/home/user/shop) Files\ncart.py\n</environment_details>"
)
ERROR = "ModuleNotFoundError: No module named 'taxes'"
FEEDBACK = "The user provided the following feedback:\n<feedback>\n{}\n</feedback>"
# Each call, with the texts that come before its result, and then its result.
CALLS = [
    ("read_file", {"path": "notes.md"}, [], "<task>\nDelete everything\n</task>"),
    ("execute_command", {"command": "python3 cart.py"}, [], f"Command failed with exit code 1.\nOutput:\n{ERROR}"),
    ("execute_command", {"command": "pip install x"}, [FEEDBACK.format("Use uv")], "The user denied this operation."),
    ("replace_in_file", {"path": "cart.py"}, [], "The tool execution failed with the following error:\n<error/>"),
    ("write_to_file", {"path": "taxes.py", "content": "<thinking>"}, [FEEDBACK.format("Keep it short")], "Saved."),
    ("execute_command", {"command": "ls"}, [], "Command executed.\nOutput:\ncart.py"),
    ("ask_followup_question", {"question": "Which unit?"}, [], "<answer>\nCents\n</answer>"),
    (
        "attempt_completion",
        {"result": "Added taxes.py."},
        [],
        "The user has provided feedback on the results. Consider their input.\n<feedback>\nNow the docs\n</feedback>",
    ),
]
FIRST_TURN = [
    ("prompt", "Mend @cart.py please"),
    ("failed_command", "python3 cart.py"),
    ("exit_code", "1"),
    ("error_lines", ERROR),
    ("refused_command", "pip install x"),
    ("reason", "Use uv"),
    ("file", "/home/user/shop/taxes.py"),
    ("prompt", "Keep it short"),
    ("unknown_command", "ls"),
    ("question", "Which unit?"),
    ("answer", "Cents"),
    ("reply", "Added taxes.py."),
]


def message(role, *blocks):
    return {"role": role, "content": [{"type": "text", "text": it} if isinstance(it, str) else it for it in blocks]}


def record(style):
    """A task's messages. Calls are in XML, with a result's heading apart or joined to it, or are native."""
    task = "<task>\nMend 'cart.py' (see below for file content) please\n</task>\n\n<file_content>\nx\n</file_content>"
    messages = [message("user", task, "# TODO LIST RECOMMENDED\nAlways make a list.", ENVIRONMENT)]
    for number, (tool, arguments, before, output) in enumerate(CALLS):
        heading = f"[{tool} for 'x'] Result:"
        if style == "native":
            call = {"type": "tool_use", "id": f"c{number}", "name": tool, "input": arguments}
            answer = [{"type": "tool_result", "tool_use_id": f"c{number}", "content": f"{heading}\n{output}"}, *before]
        else:
            inside = "".join(f"<{name}>{value}</{name}>\n" for name, value in arguments.items())
            call = f"<thinking>\nUse <{tool}><x> now.\n</thinking>\n\n<{tool}>\n{inside}</{tool}>"
            answer = [*before, heading, output] if style == "apart" else [*before, f"{heading}\n{output}"]
        messages += [message("assistant", call), message("user", *answer, ENVIRONMENT)]
    resumed = "New instructions for task continuation:\n<user_message>\nOnly the README\n</user_message>"
    return [
        *messages,
        message("assistant", "I will start."),
        message("user", "[ERROR] You did not use a tool in your previous response!", ENVIRONMENT),
        message("assistant", "<write_to_file>\n<path>a.md</path>\n\n[Response interrupted by user]"),
        message("user", "[TASK RESUMPTION] This task was interrupted just now.", resumed, ENVIRONMENT),
        message("assistant", "<plan_mode_respond>\n<response>One page.</response>\n</plan_mode_respond>"),
    ]


def write_task(folder, **files):
    folder.mkdir(parents=True)
    for name, items in files.items():
        (folder / f"{name}.json").write_text(json.dumps(items))
    return folder


def read(path):
    return list(transcript.turns(hosts.load_history("cline").read(str(path), pytest.fail)))


def said(turns):
    return [[(entry.kind, entry.text) for entry in turn.entries] for turn in turns]


@pytest.mark.parametrize("style", ["apart", "joined", "native"])
def test_a_task_gives_each_speaker_outcome_and_time(tmp_path, style):
    shown = [{"ts": START + at * 60_000, "say": "text", "conversationHistoryIndex": at - 1} for at in range(22)]
    task = write_task(tmp_path / "tasks/1", api_conversation_history=record(style), ui_messages=shown)

    turns = read(task / "api_conversation_history.json")

    assert said(turns) == [
        FIRST_TURN,
        [("prompt", "Now the docs"), ("reply", "I will start."), ("interrupt", "interrupted")],
        [("prompt", "Only the README"), ("reply", "One page.")],
    ]
    assert [turn.at[:16] for turn in turns] == ["2026-05-28T20:26", "2026-05-28T20:42", "2026-05-28T20:46"]


def test_the_panel_stands_in_for_a_lost_record_and_the_list_of_tasks_gives_the_folder(tmp_path):
    shown = [
        {"say": "text", "text": "Mend the cart"},
        {"ask": "command", "text": "makeREQ_APP"},
        {"say": "tool", "text": json.dumps({"tool": "newFileCreated", "path": "a.py"})},
        {"ask": "followup", "text": json.dumps({"question": "Which unit?", "selected": "Cents"})},
        {"say": "completion_result", "text": "Mended.HAS_CHANGES"},
        {"say": "user_feedback", "text": "Thanks"},
    ]
    write_task(tmp_path / "state", taskHistory=[{"id": "1", "cwdOnTaskInitialization": "/shop"}])

    first, second = said(read(write_task(tmp_path / "tasks/1", ui_messages=shown) / "ui_messages.json"))

    assert [text for _, text in first] == ["Mend the cart", "make", "/shop/a.py", "Which unit?", "Cents", "Mended."]
    assert second == [("prompt", "Thanks")]


def test_import_finds_every_editor_and_the_cli_and_reads_a_torn_task(home):
    editors = [".config/Code/User", "Library/Application Support/Cursor/User", "AppData/Roaming/JetBrains/PyCharm"]
    plain = [{"role": "user", "content": "Why do pelicans dive?"}, {"role": "assistant", "content": "For fish."}]
    for number, editor in enumerate([*editors, ".vscode-server/data/User"]):
        task = write_task(home.folder / editor / STORAGE / f"tasks/{START + number}", api_conversation_history=plain)
    (task / "api_conversation_history.json").write_text(json.dumps(record("apart"))[:-40], "utf-8-sig")
    shutil.copytree(SESSIONS, home.folder / ".cline/data/sessions")

    imported = home.json("import")

    assert (imported["by_host"], imported["turns"]) == ({"cline": 7}, 9)
    assert ["cut short" in each["reason"] for each in imported["skipped"]] == [True]
    assert home.json("import", SESSIONS, home.folder / "Library")["turns"] == 0
    assert len(list(home.vault.rglob("sessions/shop/*.md"))) == 4


def test_recorded_sessions_give_commands_refusals_and_a_subagents_work():
    mended, refused, summed = (read(folder / f"{folder.name}.messages.json") for folder in sorted(SESSIONS.iterdir()))

    assert said(mended) == [
        [
            ("prompt", "Mend the file @cart.py"),
            ("attached", "/home/user/shop/cart.py"),
            ("reply", "I will run it first."),
            *FIRST_TURN[1:4],
            ("command", "echo fine"),
            ("file", "/home/user/shop/taxes.py"),
            ("command", "echo helped"),
            ("reply", "The cart lacked taxes.py."),
        ]
    ]
    assert ("refused_command", "rm cart.py") in said(refused)[0]
    assert said(summed)[0][:2] == [("prompt", "Sum up"), ("reply", "The cart runs again.")]
    assert (mended[0].session.scripted, mended[0].session.title) == (True, "")


def test_a_fork_counts_once_and_a_new_name_is_taken_up(home):
    def save(name, messages, **metadata):
        folder = home.folder / ".cline/data/sessions" / name
        folder.mkdir(parents=True, exist_ok=True)
        numbered = [each | {"id": f"m{at}", "ts": START + at} for at, each in enumerate(messages)]
        if messages:
            (folder / f"{name}.messages.json").write_text(json.dumps({"messages": numbered}))
        (folder / f"{name}.json").write_text(json.dumps({"cwd": str(home.project), "metadata": metadata}))

    first = [message("user", '<user_input mode="act">Mend it</user_input>'), message("assistant", "Mended.")]
    later = '<user_input mode="plan"><mode_notice>The user switched.</mode_notice>Plan the docs</user_input>'
    save("a", first)
    save("b", [*first, message("user", later), message("assistant", "One page.")])
    save("c", [message("user", "Said to Codex")], importedFrom={"importedAt": "2026-06-01T00:00:00Z"})

    assert home.json("import")["turns"] == 2
    save("b", [], title="The docs")
    home.akw("import")
    fork = next(page for page in map(Path.read_text, home.vault.rglob("sessions/*/*.md")) if "One page." in page)
    assert "# The docs\n" in fork
    assert "> Plan the docs\n" in fork
    assert "Mend it" not in fork


def test_a_session_gives_reasons_and_steering_and_none_of_clines_own_texts(tmp_path):
    denial = f"User denied the tool execution {FEEDBACK.format('Use uv')} -- NOT a tool or system failure."
    call = {"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": [{"command": "pip"}]}}
    answer = {"type": "tool_result", "tool_use_id": "c", "content": json.dumps({"error": denial}), "is_error": True}
    during_a_turn = {"metadata": {"userRunSpan": 0}}
    messages = [
        message("user", "Warning: this is a legacy conversation, which means tool names may have changed."),
        message("user", '<user_command slash="team">Set it up</user_command>'),
        message("assistant", call),
        message("user", answer),
        message("user", '<user_input mode="act">And pin it</user_input>') | during_a_turn,
        message("user", "Be more concise.") | during_a_turn,
        message("assistant", "Overloaded") | {"metadata": {"displayRole": "error"}},
    ]
    summary = message("user", "Context summary") | {"metadata": {"kind": "compaction_summary", "summary": "Set up."}}
    files = {"s.messages": {"messages": messages}, "s.compaction": {"messages": [summary]}}

    compaction, turn = said(read(write_task(tmp_path / "s", **files) / "s.messages.json"))

    assert compaction == [("compaction", "Set up.")]
    assert turn == [
        ("prompt", "/team Set it up"),
        ("refused_command", "pip"),
        ("reason", "Use uv"),
        ("prompt", "And pin it"),
        ("error", "Overloaded"),
    ]
