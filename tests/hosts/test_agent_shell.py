import pytest


@pytest.mark.parametrize(
    ("host", "variables"),
    [
        ("codex", {"CODEX_THREAD_ID": "s"}),
        ("gemini", {"GEMINI_CLI": "1"}),
        ("opencode", {"OPENCODE": "1", "OPENCODE_SESSION_ID": "s"}),
        ("opencode", {"OPENCODE_SESSION_ID": "subagent", "AKW_OPENCODE_SESSION_ID": "s"}),
    ],
)
def test_each_hosts_shell_is_known_as_an_agents(home, host, variables):
    if host == "gemini":
        reply = {"hook_event_name": "AfterAgent", "prompt_response": "heron"}
    else:
        reply = {"hook_event_name": "Stop", "last_assistant_message": "heron"}
    home.hook({"session_id": "s"} | reply, host)

    assert "curator" in home.akw("memory", "undo", env=variables, code=1).stderr
    assert (len(home.found("heron")), home.found("heron", env=variables)) == (1, [])
    assert home.json("group", "summary", "--content", "Mine.", env=variables)["group_id"] == "s"


def test_in_a_sandbox_reading_works_and_a_write_says_how_to_allow_it(home):
    home.converse("Remember the heron")
    inside = {"prefix": home.read_only(), "env": {"CODEX_THREAD_ID": "session-1"}}
    reading = [
        "search heron",
        "context",
        "guide",
        "status",
        "groups",
        "group turns session-1",
        "memory ls",
        "memory history",
        "project ls",
        "skill search x",
        "maintain stats",
        "doctor",
        f"memory read {home.drafts()[0].relative_to(home.vault)}",
    ]

    for command in reading:
        ran = home.run(*command.split(), **inside)
        assert (ran.returncode, ran.stderr) == (0, ""), command
    for command in ("group summary --content x", "memory create --path 1_drafts/n.md --title T --content x"):
        refused = home.run(*command.split(), **inside)
        assert (refused.returncode, "writable_roots" in refused.stderr) == (1, True)
    assert home.json("doctor")["ok"]
