"""Work in the real, interactive Claude Code as a person would, and check the draft that its hooks make.

    python tests/real_record.py CLIENTS_FOLDER MOCK_MODEL.py [VERSION...]

The clients are installed and isolated as in `real_permissions.py`. Each runs in a pseudo-terminal.
"""

import contextlib
import difflib
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import time

from real_hosts import AKW, VARIABLES
from real_permissions import main

CLIENTS = ["latest", "2.1.100"]
ENTER, ESCAPE, TAB, UP, DOWN = "\r", "\x1b", "\t", "\x1b[A", "\x1b[B"
CONTROL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)"
PATIENCE = 40
NAME = "Order mail and the new API"
PASTED = "\n".join(f"orders_{year} has {year} rows" for year in range(1980, 2025))

USER = "> [!question] User\n> "
REFUSING = "> [!question] User, refusing\n> "
INTERRUPTED = "*Interrupted.*"
ROLLED_BACK = "*This turn was rolled back.*"
LABELS = ["> [!question]", "> [!note]", "> [!todo]", "  # ", INTERRUPTED, ROLLED_BACK]
"""A turn has these only as often as its expected parts do."""
TURNS = {
    "an answer, and two refusals with their reasons": [
        USER + "Send the order mail later",
        "> [!note] The agent asked\n> Which queue should carry the mail?",
        "> [!question] User, answering\n> Use beanstalkd, we run it already\n",
        f"`rm -r build`\n\n{REFUSING}Never delete the build folder\n",
        f"settings.py`\n\n{REFUSING}Settings belong in the environment\n",
        "\nThe mail now waits in a queue.",
        "rm -r build  # refused",
    ],
    "a refusal with no reason": [USER + "Clear out the old logs", INTERRUPTED, "rm -r logs  # refused"],
    "messages typed and pasted during a turn, and a failed command": [
        USER + "Migrate the orders table",
        USER + "Mind that the table is 80 GB",
        USER + PASTED.replace("\n", "\n> "),
        "\nOne check fails.",
        "sh wait.sh migrate 0\n",
        "sh check.sh  # failed",
    ],
    "a command stopped with Esc": [USER + "Rebuild the search index", INTERRUPTED, "sh wait.sh index 0  # interrupted"],
    "a background command that failed": [USER + "Export the invoices meanwhile", "sh wait.sh export 4  # failed"],
    "a reply to the host's notice": ["*No prompt was recorded.*", "\nThe export broke off."],
    "a rewound turn": [ROLLED_BACK, USER + "Drop the audit table", "\nThe audit table is gone for good."],
    "a plan sent back, and one approved": [
        USER + "Plan the move to the new API",
        "> [!todo]- The agent's plan\n> #### Remove the old API at once",
        REFUSING + "Keep the old API for a year\n",
        "> [!todo]- The agent's plan, approved\n> #### Serve both APIs side by side",
        "\nBoth APIs are served now.",
    ],
}


class Terminal:
    """The client's screen and keyboard."""

    def __init__(self, trial):
        self.trial = trial
        self.shown = b""
        self.device, far_end = pty.openpty()
        termios.tcsetwinsize(far_end, (60, 160))
        self.client = subprocess.Popen(
            [trial.root / "bin/claude"],
            cwd=trial.root / "shop",
            env=trial.environment | {"TERM": "xterm-256color", "LANG": "C.UTF-8"},
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            start_new_session=True,
        )
        os.close(far_end)

    def close(self):
        self.client.kill()
        self.client.wait()
        os.close(self.device)

    def watch(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if select.select([self.device], [], [], 0.05)[0]:
                with contextlib.suppress(OSError):  # The client has left.
                    self.shown += os.read(self.device, 65536)

    def text(self):
        """What was drawn since the last key. It has no spaces, for most of which the client moves the cursor."""
        return re.sub(rf"{CONTROL_CODE}|\s", "", self.shown.decode(errors="replace"))

    def wait_until(self, holds, what):
        started = time.monotonic()
        while not holds():
            waited = time.monotonic() - started
            if waited > PATIENCE:
                sys.exit(f"Waited in vain for {what}. The screen showed:\n{self.text()[-2500:]}")
            if waited > 3:
                self.redraw()
            self.watch(0.3)
        self.watch(1)  # A dialog ignores keys at first.

    def see(self, words):
        self.wait_until(lambda: words.replace(" ", "") in self.text(), words)

    def redraw(self):
        """Have the whole screen drawn. Otherwise the client draws only the letters that change."""
        rows, columns = termios.tcgetwinsize(self.device)
        termios.tcsetwinsize(self.device, (rows, 160 if columns < 160 else 159))
        self.client.send_signal(signal.SIGWINCH)
        self.watch(0.7)

    def press(self, *keys):
        for key in keys:
            self.watch(0.3)
            self.shown = b""
            os.write(self.device, key.encode())

    def ask(self, prompt, *steps):
        """Type a prompt, to which the model answers with these steps."""
        self.trial.write("script.json", json.dumps({prompt: steps}))
        self.press(prompt, ENTER)

    def choose(self, label):
        """Move down a dialog's list to the choice that starts with these words."""
        self.redraw()
        number = re.findall(rf"(\d)\.{label.replace(' ', '')}", self.text())[-1]
        self.press(*[DOWN] * (int(number) - 1))


def tool(name, **arguments):
    return {"tool": name, "input": arguments}


def shell(line, **options):
    return tool("Bash", command=line, **options)


def reply(words):
    return {"text": words}


def set_up(trial):
    """Get past the first run's questions, and let the commands that are not to be refused run unasked."""
    shop = trial.root / "shop"
    state = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [VARIABLES["ANTHROPIC_API_KEY"]], "rejected": []},
        "projects": {str(shop): {"hasTrustDialogAccepted": True}},
    }
    trial.write("home/.claude.json", json.dumps(state))
    settings = json.loads(trial.settings.read_text())
    settings["permissions"].setdefault("allow", []).append("Bash(sh *)")
    trial.settings.write_text(json.dumps(settings))
    trial.write("shop/wait.sh", 'touch "$1.started"; while [ ! -e "$1.done" ]; do sleep 0.2; done; exit $2\n')
    trial.write("shop/check.sh", "echo broken; exit 3\n")


def answer_and_refuse(terminal, shop):
    options = [{"label": label, "description": label} for label in ("Redis", "Postgres")]
    question = {"question": "Which queue should carry the mail?", "header": "Queue", "options": options}
    terminal.ask(
        "Send the order mail later",
        tool("AskUserQuestion", questions=[question | {"multiSelect": False}]),
        shell("rm -r build"),
        tool("Write", file_path=str(shop / "settings.py"), content="QUEUE = 1\n"),
        reply("The mail now waits in a queue."),
    )
    terminal.see("Type something")
    terminal.choose("Type something")
    terminal.press("Use beanstalkd, we run it already", ENTER)
    for reason in ("Never delete the build folder", "Settings belong in the environment"):
        terminal.see("Do you want to")
        terminal.choose("No")
        terminal.press(TAB, reason, ENTER)
    terminal.see("waits in a queue")

    terminal.ask("Clear out the old logs", shell("rm -r logs"))
    terminal.see("Do you want to")
    terminal.choose("No")
    terminal.press(ENTER)
    terminal.see("Interrupted")


def run_commands(terminal, shop):
    terminal.ask(
        "Migrate the orders table", shell("sh wait.sh migrate 0"), shell("sh check.sh"), reply("One check fails.")
    )
    terminal.wait_until((shop / "migrate.started").exists, "the migration")
    terminal.press("Mind that the table is 80 GB", ENTER)
    terminal.press(f"\x1b[200~{PASTED}\x1b[201~")
    terminal.watch(1)
    terminal.press(ENTER)
    terminal.watch(1)
    (shop / "migrate.done").touch()
    terminal.see("One check fails")

    terminal.ask("Rebuild the search index", shell("sh wait.sh index 0"))
    terminal.wait_until((shop / "index.started").exists, "the rebuild")
    terminal.press(ESCAPE)
    terminal.see("Interrupted")

    terminal.ask(
        "Export the invoices meanwhile",
        shell("sh wait.sh export 4", run_in_background=True),
        reply("The export is under way."),
    )
    terminal.see("is under way")
    terminal.trial.write("script.json", json.dumps({"<task-notification>": [reply("The export broke off.")]}))
    (shop / "export.done").touch()
    terminal.see("broke off")


def rewind(terminal):
    terminal.ask("Drop the audit table", reply("The audit table is gone for good."))
    terminal.see("gone for good")
    terminal.press("/rewind", ENTER)
    terminal.see("Rewind")
    terminal.press(UP, ENTER)
    terminal.see("Restore conversation")
    terminal.press(ENTER)
    terminal.see("audit table")
    terminal.press("\x15")  # The client offers the old prompt for editing. Ctrl-U clears it.


def plan(terminal, shop):
    def plan_files():
        """The client picks the file's name, and tells only the model."""
        return re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", (shop.parent / "requests.jsonl").read_text())

    def write(text):
        terminal.trial.write(plan_files()[-1], text)

    terminal.ask(
        "Plan the move to the new API",
        tool("EnterPlanMode"),
        tool("ExitPlanMode") | {"sleep": 3},
        tool("ExitPlanMode") | {"sleep": 3},
        reply("Both APIs are served now."),
    )
    terminal.wait_until(plan_files, "the plan file")
    write("# Remove the old API at once\n")
    terminal.see("Would you like to proceed")
    terminal.choose("Tell Claude")
    terminal.press("Keep the old API for a year", ENTER)
    terminal.watch(1)
    write("# Serve both APIs side by side\n")
    terminal.see("side by side")
    terminal.choose("Yes, manually")
    terminal.press(ENTER)
    terminal.see("are served now")


def work(trial):
    shop = trial.root / "shop"
    with contextlib.closing(Terminal(trial)) as terminal:
        terminal.see("❯")
        terminal.watch(2)
        if "keepmanualmode" in terminal.text():  # Newer clients offer to stop asking.
            terminal.press(DOWN, ENTER)
            terminal.watch(1)
        answer_and_refuse(terminal, shop)
        run_commands(terminal, shop)
        rewind(terminal)
        plan(terminal, shop)
        terminal.press(f"/rename {NAME}", ENTER)
        terminal.see("renamed")
        terminal.press("/exit", ENTER)
        terminal.wait_until(lambda: terminal.client.poll() is not None, "the exit")


def drafts(trial):
    sessions = trial.root / "home/.agent-knowledge/memory/1_drafts/sessions"
    return [page.read_text() for page in sorted(sessions.rglob("*.md"))]


def turn_checks(draft):
    turns = draft.partition("## Conversation")[2].split("### Turn")[1:]
    yield f"{len(TURNS)} turns", len(turns) == len(TURNS), str(len(turns))
    for (name, parts), turn in zip(TURNS.items(), turns, strict=False):
        is_in_order = re.search(".*".join(map(re.escape, parts)), turn, re.DOTALL)
        is_once = all(turn.count(part) == 1 for part in parts)
        has_no_more = all(turn.count(label) == "".join(parts).count(label) for label in LABELS)
        yield name, bool(is_in_order and is_once and has_no_more), turn


def check(trial):
    set_up(trial)
    work(trial)
    (draft,) = drafts(trial)
    outline = draft.partition("## Conversation")[0]
    yield from turn_checks(draft)
    yield "the title is the name that was given", f"\n# {NAME}\n" in outline, outline
    yield "the rewound turn is not a result", "gone for good" not in outline, outline
    yield "the refused file is not listed as changed", "settings.py" not in outline, outline
    yield "the session is not marked scripted", "scripted:" not in outline, outline

    trial.run(AKW, "import")
    changes = "\n".join(difflib.unified_diff(draft.splitlines(), "".join(drafts(trial)).splitlines(), n=0))
    yield "an import changes nothing", not changes, changes

    trial.results([])
    (scripted,) = [text for text in drafts(trial) if NAME not in text]
    yield "a run with -p is marked scripted", "\nscripted: true\n" in scripted, scripted


if __name__ == "__main__":
    sys.exit(main(check, CLIENTS))
