"""How long recording a tool call takes under Codex, Gemini CLI and OpenCode, with a transcript that grows."""

import functools
import itertools
import json

from harness import HOOK_FLOOR, bench, medians, report_ratios

numbers = itertools.count()
OUTPUT = "." * 5000


def send(home, host, **fields):
    about = {"session_id": host, "cwd": str(home.project), "turn_id": "t", "transcript_path": str(home.root / host)}
    home.akw("hook", host, stdin=json.dumps(about | fields))


def failed_command(home, host):
    call_id = f"call-{next(numbers)}"
    item = {"type": "CommandExecution", "id": call_id, "status": "failed", "aggregated_output": OUTPUT, "exit_code": 1}
    with open(home.root / host, "a") as transcript:
        print(json.dumps({"type": "event_msg", "payload": {"item": item}}, separators=(",", ":")), file=transcript)
    command = {"command": "pytest -q tests"}
    fields = {
        "codex": {"tool_name": "Bash", "tool_response": OUTPUT},
        "gemini": {"tool_name": "run_shell_command", "tool_response": {"llmContent": f"{OUTPUT}\nExit Code: 1"}},
        "opencode": {"tool_name": "bash", "state": {"input": command, "output": OUTPUT, "metadata": {"exit": 1}}},
    }[host]
    name = "AfterTool" if host == "gemini" else "PostToolUse"
    send(home, host, hook_event_name=name, tool_use_id=call_id, tool_input=command, **fields)


def main():
    with bench() as home:
        actions = {"the hook floor": lambda: home.run(HOOK_FLOOR)}
        for host in ("codex", "gemini", "opencode"):
            (home.root / host).write_text(f'{{"text": "{OUTPUT}"}}\n' * 1000)
            send(home, host, hook_event_name="SessionStart")
            actions[f"tool call, {host}"] = functools.partial(failed_command, home, host)
        report_ratios(medians(actions, 41), "the hook floor", 1.5)


if __name__ == "__main__":
    main()
