"""How long the hook takes around a tool call, with 500 rules."""

import json
import sys

from harness import HOOK_FLOOR, bench, medians, report_ratios

RULES = 500
PROGRAMS = ("git", "npm", "docker", "make", "python", "cargo", "kubectl", "uv")
WORDS = "Use the project's own script for this, since the bare command leaves the lock file behind. " * 4
SOURCE = "def total(items):\n    return sum(item.price for item in items)\n" * 200


def triggers(number):
    if number % 5 == 3:
        return {"when_path": f"generated{number}/**"}
    if number % 5 == 4:
        return {"when_text": f"legacy_module_{number}", "when_path": "**/*.py"}
    return {"when_command": f"{PROGRAMS[number % len(PROGRAMS)]} verb{number} * --force"}


def write_rules(folder):
    folder.mkdir(parents=True)
    for number in range(RULES):
        action = ("block", "pause", "note")[number % 3]
        values = {"scope": "global", "action": action, "files": [f"src/cited{number}.py"], **triggers(number)}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items())
        (folder / f"rule-{number}.md").write_text(f"---\n{lines}---\n# Rule {number}\n\n{WORDS}\n")


def main():
    with bench() as home:

        def call(event, tool, **arguments):
            return lambda: home.hook("live", event, tool_name=tool, tool_input=arguments)

        write_rules(home.vault / "2_knowledges" / "rules")
        home.hook("live", "UserPromptSubmit", prompt="ok")
        line = "cd web && npm test 2>&1 | tail -20 && git status"
        actions = {
            "before a command": call("PreToolUse", "Bash", command=line),
            "before a write": call("PreToolUse", "Write", file_path="src/cart.py", content=SOURCE),
            "before a command that is blocked": call("PreToolUse", "Bash", command="git verb0 origin --force"),
            "after a read": call("PostToolUse", "Read", file_path="src/cart.py"),
            "after a command, which is also recorded": call("PostToolUse", "Bash", command=line),
            "after an edit, which is also recorded": call("PostToolUse", "Edit", file_path="a.py", new_string="x"),
            "after a command that gets a note": call("PostToolUse", "Bash", command="docker verb2 it --force"),
        }
        answered = [name for name, action in actions.items() if action()]
        if answered != ["before a command that is blocked", "after a command that gets a note"]:
            sys.exit(f"The hook answered in the wrong places: {answered}")
        actions["the hook floor"] = lambda: home.run(HOOK_FLOOR)
        report_ratios(medians(actions, 41), "the hook floor", 1.5)


if __name__ == "__main__":
    main()
