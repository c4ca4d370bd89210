"""Run the real Claude Code in two profiles, and see both recorded, imported, resumed and disconnected.

    python tests/real_profiles.py CLIENTS_FOLDER MOCK_MODEL.py claude

`real_hosts.py` says what this needs.
"""

import json
import shutil
import subprocess
import sys

from real_hosts import AKW, VARIABLES, clients, for_each_host, main


def check(root, modules, client):
    home, shop, log = root / "home", root / "shop", root.parent / "requests.jsonl"
    for folder in (home / ".claude", home / "claude work", shop):
        folder.mkdir(parents=True)
    claude = clients(modules)[client][0][0]
    default = VARIABLES | {"HOME": str(home), "PATH": f"{AKW.parent}:{claude.parent}:/usr/bin:/bin"}
    work = default | {"CLAUDE_CONFIG_DIR": str(home / "claude work")}

    def run(shell, line):
        ran = subprocess.run(line, shell=True, cwd=shop, env=shell, input="", capture_output=True, text=True)
        return ran.stdout if ran.returncode == 0 else sys.exit(f"{line} failed:\n{ran.stdout}{ran.stderr}")

    def hits(word):
        return json.loads(run(default, f"akw search {word} --json"))

    run(default, "claude -p 'Where is the otter?'")
    run(work, "claude -p 'Where is the pelican?'")
    run(default, "akw init && akw install")
    run(work, "akw install --mcp && akw agent link scout")
    yield "import finds both profiles' sessions", json.loads(run(default, "akw import --json"))["sessions"] == 2
    for shell, other_shell, word in ((default, work, "heron"), (work, default, "walrus")):
        log.write_text("")
        run(shell, f"claude -p 'Where is the {word}?'")
        offered = log.read_text()
        yield f"{word}: the profile has the persona", "Finds facts in a codebase" in offered
        yield f"{word}: the profile has the skills", "map-codebase" in offered
        yield f"{word}: its session is recorded once", len(hits(word)) == 1
        resume = json.loads(run(other_shell, f"akw search {word} --json"))[0]["resume"]
        log.write_text("")
        run(other_shell, f"{resume} -p 'Carry on'")
        messages = json.loads(log.read_text().splitlines()[-1])
        yield f"{word}: it resumes from the other profile's shell", f'"Where is the {word}?' in json.dumps(messages)
    yield "the second profile lists the MCP server", "mcp --host claude" in run(work, "claude mcp list")
    yield "a second import adds nothing", json.loads(run(work, "akw import --json"))["turns"] == 0
    run(work, "akw uninstall && claude -p 'Where is the kestrel?'")
    run(default, "claude -p 'Where is the ibis?'")
    yield "one is disconnected, and the other still records", (len(hits("kestrel")), len(hits("ibis"))) == (0, 1)
    run(work, "akw install")
    shutil.rmtree(home / "claude work")
    yield "a deleted profile raises no alarm", "claude work" not in run(default, "akw doctor")


if __name__ == "__main__":
    sys.exit(main(for_each_host(check)))
