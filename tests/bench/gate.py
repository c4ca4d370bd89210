"""How long the hook that runs before each shell command takes."""

import sys

from harness import HOOK_FLOOR, bench, medians, report_ratios

LONG_TEXT = "The pool is drained before each deploy, since it's shared.\n" * 100
LINES = {
    "another program": "pytest -q tests && git status",
    "a plain akw command": "akw search 'connection pool'",
    "an akw command that writes": f"cd src && akw group summary --content - <<'EOF'\n{LONG_TEXT}EOF",
    "a text in double quotes": f'akw propose "Drain the pool" --content "$(cat <<\'EOF\'\n{LONG_TEXT}EOF\n)"',
    "an akw command that is asked about": "akw plan create --title A --spec-'file' .env",
}


def gate(home, line):
    return lambda: home.hook("live", "PreToolUse", tool_name="Bash", tool_input={"command": line})


def main():
    with bench() as home:
        actions = {name: gate(home, line) for name, line in LINES.items()}
        if [name for name, action in actions.items() if action()] != ["an akw command that is asked about"]:
            sys.exit("The hook did not ask where it should.")
        actions["the hook floor"] = lambda: home.run(HOOK_FLOOR)
        report_ratios(medians(actions, 41), "the hook floor", 1.5)


if __name__ == "__main__":
    main()
