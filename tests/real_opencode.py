"""Upgrade from the real OpenCode 1 to 2, and work in two folders through its background server.

    python tests/real_opencode.py CLIENTS_FOLDER MOCK_MODEL.py

The clients are installed and isolated as in `real_hosts.py`. What a person does on the screen is done through the
server's API here.
"""

import json
import subprocess
import sys
import time

from real_hosts import AKW, CLIENT_PACKAGES, SETTINGS, URL, VARIABLES, clients, main
from real_rules import stored, write_files

PAGES = {
    "2_knowledges/habit.md": "---\nproject: shop\n---\n# A habit\n\nNever forget the heron-reason.\n",
    "2_knowledges/gateway.md": "# Kestrel gateway timeouts\n\nThe kestrel gateway drops idle sockets after a minute.\n",
}
QUESTION = {"question": "Which store?", "header": "Store", "options": [{"label": "Lite", "description": "Small"}]}


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


def script_for(shell, subagent):
    """What the model does, by a phrase of the prompt. The versions differ in two tools' names."""
    task = {"description": "Help", "prompt": "Take over this part"}
    task |= {"agent" if subagent == "subagent" else "subagent_type": "general"}

    def run(line):
        return call(shell, command=line, description="Run it")

    search = 'return await tools.akw.search({query: "heron"})'
    return {
        "## Objective": [{"text": "## Objective\n- Choose between the stores."}],
        "Take over this part": [run("akw group summary --content 'Summed up by a subagent'"), {"text": "Taken."}],
        "kestrel gateway": [run("echo 'Error: no socket' >&2; exit 3"), call(subagent, **task), {"text": "Idle."}],
        "Go on": [call("write", path="pool.py", content="SIZE = 5\n"), {"text": "Added a pool."}],
        "another way": [{"text": "Forked."}],
        "over MCP": [call("execute", code=search), {"text": "Searched."}],
        "Pick a store": [call("question", questions=[QUESTION])],
        "Tidy up too": [run("rm old.db"), {"text": "Kept."}],
        "Wait a while": [run("sleep 120"), {"text": "Waited."}],
        "Drop it": [{"text": "Dropped."}],
    }


class Machine:
    """A home with two projects, and the commands that run in it."""

    def __init__(self, root, modules):
        self.root = root
        self.data = root / "home/.agent-knowledge"
        self.old, self.new = (clients(modules)[name][0][0] for name in ("opencode", "opencode2"))
        self.log = root / "requests.jsonl"
        path = f"{AKW.parent}:/usr/bin:/bin"
        self.environment = VARIABLES | {"HOME": root / "home", "TMPDIR": root / "tmp", "PATH": path}
        write_files(root / "home", SETTINGS)
        write_files(root, {"shop/keep": "", "blog/keep": "", "tmp/keep": ""})

    def run(self, *words, folder="shop", **variables):
        environment = self.environment | variables | {"PWD": self.root / folder}
        ran = subprocess.run(
            words, cwd=self.root / folder, env=environment, input="", capture_output=True, text=True, timeout=300
        )
        return ran.stdout if ran.returncode == 0 else sys.exit(f"{words} failed:\n{ran.stdout}{ran.stderr}")

    def told(self, *words, **more):
        """Run a client, and return each request that the model got."""
        self.log.write_text("")
        self.run(*words, **more)
        return self.log.read_text().splitlines()

    def api(self, method, path, **body):
        printed = self.run(self.new, "api", method, f"/api/{path}", *(["-d", json.dumps(body)] * (method == "POST")))
        return json.loads(printed).get("data") if printed.strip() else None

    def first_of(self, path):
        """Wait for the server to list something here, and return its id."""
        for _ in range(60):
            if listed := self.api("GET", path):
                return listed[0]["id"]
            time.sleep(0.5)
        sys.exit(f"Nothing came up at {path}.")

    def drafts(self, project):
        return [page.read_text() for page in sorted(self.data.glob(f"memory/1_drafts/sessions/{project}/*.md"))]

    def imported(self, name, *paths):
        """The entries in another data folder, which only imports write to."""
        self.run(AKW, "import", *paths, AKW_DATA_DIR=self.root / name)
        return stored(self.root / name)


def first_turn(machine, name, command, project):
    requests = machine.told(command, "run", "Why does the kestrel gateway drop idle sockets?", folder=project)
    own = [each for each in requests if "Error: no socket" in each]
    subagents = [each for each in requests if "Summed up by" in each and "Error: no socket" not in each]
    yield f"{name}: the model is briefed once", own[-1].count("<akw-briefing") == 1
    yield f"{name}: recall points to a page", "gateway.md" in own[-1].partition("<akw-recall")[2]
    yield f"{name}: a subagent gets its project's guidance", ("heron-reason" in subagents[-1]) == (project == "shop")
    machine.run(AKW, "search", "kestrel")
    yield f"{name}: a subagent's shell names the session", "\nSummed up by a subagent\n" in machine.drafts(project)[-1]


def upgrade(machine):
    machine.imported("early")
    (hit,) = [each for each in json.loads(machine.run(AKW, "search", "Idle", "--json")) if each["session_id"]]
    resume = ["--session", hit["session_id"]]
    machine.run(machine.new, "run", *resume, "Go on with it")
    machine.run(machine.new, "run", *resume, "--fork", "Try another way")
    prompts = [text[:7] for kind, text in stored(machine.data) if kind == "prompt"]
    yield "version 2 resumes and forks a session of version 1", prompts == ["Go on w", "Try ano", "Why doe"]


def by_hand(machine):
    """Answer a question, type mid-turn, refuse a command, cancel a queued prompt, interrupt, compact and revert."""
    rules = [{"action": "shell", "resource": "rm *", "effect": "ask"}]
    place = {"directory": str(machine.root / "blog")}
    session = "session/" + machine.api("POST", "session", location=place, permissions=rules)["id"]

    def finish():
        machine.api("POST", f"experimental/{session}/wait")

    machine.api("POST", f"{session}/prompt", text="Pick a store")
    form = machine.first_of(f"{session}/form")
    machine.api("POST", f"{session}/prompt", text="Tidy up too")
    machine.api("POST", f"{session}/form/{form}/reply", answer={"q0": "Lite"})
    request = machine.first_of(f"{session}/permission")
    machine.api("POST", f"{session}/permission/{request}/reply", decision="reject", message="Keep the old one")
    finish()
    machine.api("POST", f"{session}/prompt", text="Wait a while")
    time.sleep(5)
    queued = machine.api("POST", f"{session}/prompt", text="Never sent", delivery="queue")
    machine.api("DELETE", f"{session}/inbox/{queued['id']}")
    machine.api("POST", f"{session}/interrupt")
    finish()
    machine.api("POST", f"{session}/compact")
    finish()
    dropped = machine.api("POST", f"{session}/prompt", text="Drop it")
    finish()
    machine.api("POST", f"{session}/revert/stage", messageID=dropped["id"])
    return session.removeprefix("session/")


def checks(machine):
    script = machine.root / "script.json"
    script.write_text(json.dumps(script_for("bash", "task")))
    yield from first_turn(machine, "version 1", machine.old, "shop")
    script.write_text(json.dumps(script_for("shell", "subagent")))
    machine.run(machine.new, "service", "start", AKW_PROJECT="stray")
    yield from upgrade(machine)
    yield from first_turn(machine, "version 2, second folder", machine.new, "blog")
    yield from first_turn(machine, "version 2", machine.new, "shop")
    found = machine.told(machine.new, "run", "Search over MCP")[-1].rpartition("tool_result")[2]
    yield "version 2 starts the MCP server", "habit.md" in found
    session = by_hand(machine)
    (machine.root / "export.json").write_text(machine.run(machine.new, "session", "export", session))
    machine.run(machine.new, "service", "stop")

    live = stored(machine.data)
    expected = {
        ("answer", "Lite"),
        ("prompt", "Tidy up too"),
        ("refused_command", "rm old.db"),
        ("reason", "Keep the old one"),
        ("interrupted_command", "sleep 120"),
        ("interrupt", "interrupted"),
        ("undone", "rolled back"),
    }
    yield "answers, refusals, interruptions and reverts are recorded", expected <= set(live)
    yield "a cancelled prompt is not", ("prompt", "Never sent") not in live
    yield "a compaction's summary is kept", "Choose between the stores" in "".join(machine.drafts("blog"))
    after = [each for each in machine.log.read_text().splitlines() if "Drop it" in each]
    yield "the model is briefed again after it", after[-1].count("<akw-briefing") == 1
    yield "each folder has its own sessions", (len(machine.drafts("blog")), machine.drafts("stray")) == (2, [])
    yield "no hook failed", not (machine.data / "db/hook-failures.jsonl").exists()
    machine.run(AKW, "import")
    yield "an import adds nothing", stored(machine.data) == live
    yield "an import alone gives the same", machine.imported("late") == live
    yield "so does one before the upgrade and one after it", machine.imported("early") == live
    yield "an export of version 2 is read", expected <= set(machine.imported("exported", machine.root / "export.json"))


def check(root, modules, mock_model):
    machine = Machine(root, modules)
    print("    ", machine.run(machine.old, "--version").strip(), machine.run(machine.new, "--version").strip())
    arguments = [URL.rpartition(":")[2], root / "script.json", machine.log]
    machine.run(AKW, "init")
    machine.run(AKW, "install", "--host", "opencode", "--mcp")
    write_files(machine.data / "memory", PAGES)
    with (
        subprocess.Popen([sys.executable, mock_model, *arguments]) as mock,
        # Without a watcher, recall misses its deadline on a busy machine.
        subprocess.Popen([AKW, "watch"], env=machine.environment, stdout=subprocess.DEVNULL) as watcher,
    ):
        try:
            yield from checks(machine)
        finally:
            mock.terminate()
            watcher.terminate()
            machine.run(machine.new, "service", "stop")


if __name__ == "__main__":
    sys.exit(main(check, [CLIENT_PACKAGES["opencode"], CLIENT_PACKAGES["opencode2"]]))
