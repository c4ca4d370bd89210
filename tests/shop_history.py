"""A small history of Claude Code's, with an error that recurs and a thing that the user keeps saying."""

from transcripts import claude_rows, claude_transcript, write_lines

ERROR = "ModuleNotFoundError: No module named 'numpy'"


def shell_call(call_id, command, output, *, failed=False):
    yield "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]
    yield "user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}]


def write_history(home):
    for day in range(1, 4):
        messages = [
            ("user", f"Print report {day}"),
            *shell_call(f"a{day}", "python report.py", f"Exit code 1\n{ERROR}", failed=True),
            *shell_call(f"b{day}", "pip install numpy", "Installed"),
            *shell_call(f"c{day}", "python report.py", "Printed"),
            ("assistant", "It is printed. I will deploy now."),
            ("user", "No, we always drain the queue before a deploy."),
            ("assistant", "Understood."),
        ]
        rows = claude_rows(f"report-{day}", home.project, messages, f"2026-05-0{day}")
        write_lines(home.folder / f".claude/projects/-shop/report-{day}.jsonl", rows)
    claude_transcript(home, "pool", "Fix the redis connection pool leak", "The redis connection pool had a leak.")
    claude_transcript(home, "slip", "Fix the goleaser tag crash", "The goreleaser tag crash is gone.", day="2026-05-09")
