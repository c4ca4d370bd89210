"""The promises under faults. `tests/run -k faults --long -rP` is the long run that docs/reliability.md reports."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import Home, git
from transcripts import claude_transcript

from akw.base import clock
from akw.redaction import redact


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


def stored(home):
    query = """
        SELECT group_id, group_concat(text, '|') FROM segments JOIN turns ON segment_id = segments.id
        JOIN entries ON turn_id = turns.id GROUP BY turns.id
    """
    return Counter(home.sql(query))


def test_sixteen_sessions_at_once(home, akw, long):
    turns, stop, rounds = 200 if long else 4, threading.Event(), Counter()

    def converse(name):
        session = home.session(f"s{name}")
        for turn in range(turns):
            session.turn(f"{'continue' if turn % 20 else 'the heron plan'} {name} {turn}", f"Done {name} {turn}.")
        session.end()

    def disturb():
        while not stop.is_set():
            claude_transcript(home, f"old{rounds['all']}", "An old question", "An old answer")
            home.write("2_knowledges/page.md", f"Edit {rounds['all']}")
            for command in (["search", "heron"], ["import"]):
                ran = home.run(*command)
                assert ran.returncode == 0, ran.stderr
            rounds["all"] += 1

    with ThreadPoolExecutor(17) as pool:
        background = pool.submit(disturb)
        try:
            list(pool.map(converse, range(16)))
        finally:
            stop.set()
        background.result()
    akw("recover")

    live = {key: n for key, n in stored(home).items() if key[0].startswith("s")}
    assert sorted((group, re.findall(r"\d+", text), n) for (group, text), n in live.items()) == sorted(
        (f"s{name}", [str(name), str(turn)] * 2, 1) for name in range(16) for turn in range(turns)
    )
    drafted = Counter(re.findall(r"(?m)^Done \d+ \d+", "".join(path.read_text() for path in home.drafts())))
    assert (len(drafted), set(drafted.values())) == (16 * turns, {1})
    assert not (home.data / "db/hook-failures.jsonl").exists()
    print(f"\n{16 * turns} turns, beside {rounds['all']} rounds of an edit, a search and an import")


def test_kills_at_random_moments(home, akw, long):
    chance, wanted, killed, took = random.Random(1), 1000 if long else 24, Counter(), {}
    git(home.root, "init", "-q", "--bare", remote := home.root / "remote.git")
    (home.root / "other").mkdir()
    (other := Home(home.root / "other")).akw("init")
    page, acknowledged, imported, proposed = home.write("2_knowledges/page.md", "0\n" * 20_000), [], [], []
    for machine in (home, other):
        machine.akw("sync", "--remote", remote)

    def prepare(kind, n):
        """The command, and its input."""
        payload = {"session_id": f"s{n // 30}", "cwd": str(home.project), "prompt_id": str(n)}
        if kind in ("hook", "end hook"):
            event = {
                "hook_event_name": "Stop" if kind == "hook" else "SessionEnd",
                "last_assistant_message": f"Reply {n}.",
            }
            return ["hook", "claude"], json.dumps(payload | event)
        if kind == "import":
            imported.append(n)
            claude_transcript(home, f"old{n}", f"Question {n}", f"Imported {n}.")
        elif kind == "promotion":
            proposed.append(n)
            path = f"1_drafts/2_knowledges/p{n}.md"
            home.write(path, f"---\nstatus: pending\n---\n# Claim {n}\n")
            return ["promote", path], ""
        elif kind == "sync":
            other.write(f"2_knowledges/other-{n}.md", "From elsewhere.")
            other.akw("sync")
        return {
            "page write": (["memory", "update", "2_knowledges/page.md", "--content", "-"], f"{n}\n" * 20_000),
            "indexing": (["reindex", "--force"], ""),
        }.get(kind, ([kind], ""))

    kinds, n = ["hook", "end hook", "page write", "indexing", "import", "promotion", "sync"], 0
    while killed.total() < wanted:
        kind = kinds[n % len(kinds)]
        arguments, text = prepare(kind, n)
        started, process = time.monotonic(), home.start(*arguments, start_new_session=True)
        # The first run of each is timed. Later ones die in the second part of that time, where the work is.
        try:
            _, error = process.communicate(
                text.encode(), timeout=took[kind] * chance.uniform(0.45, 1.1) if kind in took else None
            )
            assert (process.returncode, b"rror" in error) == (0, False), error
            took[kind] = min(time.monotonic() - started, took.get(kind, 9) * 1.2)
            acknowledged += [n] * (kind == "hook")
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            killed[kind] += 1
            took[kind] *= 1.02
            for lock in remote.rglob("*.lock"):  # A real server outlives its client. This one was killed with it.
                lock.unlink()
        assert len(Counter(page.read_text().split()).most_common()) == 1
        assert page.read_text().count("\n") == 20_000
        n += 1

    akw("import")
    akw("sync")
    other.akw("sync")
    drafts = "".join(path.read_text() for path in home.drafts())
    assert [n for n in acknowledged if drafts.count(f"\nReply {n}.") != 1] == []
    assert [n for n in imported if drafts.count(f"\nImported {n}.") != 1] == []
    assert [n for n in proposed if len(list(other.vault.rglob(f"p{n}.md"))) != 1] == []
    assert [item for item in home.json("review") if item["kind"] == "conflict"] == []
    akw("install")
    assert home.json("doctor")["ok"]
    assert len(home.found("elsewhere", "-t", "knowledge", "--limit", 0)) == len(list(other.vault.rglob("other-*.md")))
    print(f"\n{dict(killed)} in {n} runs; {len(acknowledged)} acknowledged turns")


def test_a_full_disk_loses_nothing_that_was_stored(home, akw):
    home.converse("about the heron")
    home.write("2_knowledges/page.md", "Whole.")
    data = home.data
    shutil.copytree(data, home.root / "copy")
    payload = json.dumps({"session_id": "t", "hook_event_name": "Stop", "last_assistant_message": "x" * 90_000})
    script = f"""
        mount -t tmpfs -o size=2m none {data} && cp -a {home.root}/copy/. {data}; cat /dev/zero > {data}/filler
        echo '{payload}' | "$1" hook claude; echo "hook $?"
        yes | head -c 90000 | "$1" memory update 2_knowledges/page.md --content -; echo "update $?"
        "$1" search heron; rm {data}/filler; "$1" memory read 2_knowledges/page.md; "$1" doctor; true
    """
    ran = home.run(prefix=[*home.mounted("true")[:2], "sh", "-c", script, "sh"])

    assert all(
        text in ran.stdout for text in ("hook 0", "update 1", "1 result", "Whole.", "intact", "Capture failed")
    ), ran
    assert "Traceback" not in ran.stderr


def test_a_clock_that_jumps_back_keeps_the_order_and_the_index_fresh(home, akw, monkeypatch):
    akw("group", "start")
    akw("group", "prompt", stdin='{"prompt": "first heron"}')
    page = home.write("2_knowledges/page.md", "a raven")
    assert len(home.found("heron raven")) == 2
    monkeypatch.setattr(clock, "now", lambda: "2001-01-01T00:00:00.000000Z")
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    akw("group", "prompt", stdin='{"prompt": "second kestrel"}')
    akw("group", "end")
    page.write_text("a robin")
    os.utime(page, (1e9, 1e9))

    assert home.draft().index("> first heron") < home.draft().index("> second kestrel")
    assert (len(home.found("kestrel robin")), home.found("raven")) == (2, [])


def nested_loops(depth):
    return [{"id": "a", "type": "loop", "body": nested_loops(depth - 1)}] if depth else []


CAPPED = ["sh", "-c", 'ulimit -d 1500000; ulimit -t 15; exec "$@"', "sh"]
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("arguments", "content", "said"),
    [
        (
            "memory create --path 1_drafts/x.md --title X --content-file FILE",
            lambda: "x" * (17 << 20),
            "limit of 16 MiB",
        ),
        (
            "memory create --path 1_drafts/x.md --title X --content-file FILE",
            lambda: f"---\n{BOMB}---\n",
            "past a limit",
        ),
        (
            "memory create --path 1_drafts/x.md --title X --content-file FILE",
            lambda: f"---\na: {'[' * 9000}\n---\n",
            "levels",
        ),
        ("runbook check FILE", lambda: BOMB, "past a limit"),
        ("runbook check FILE", lambda: "#" * (5 << 20), "4 MiB"),
        ("runbook check FILE", lambda: "steps:\n" + "- {id: a}\n" * 10_001, "10,000 steps"),
        ("ledger validate --file FILE", lambda: "[" * 500_000, "not valid JSON"),
        ("propose -", lambda: "word " * 500, "2,000 characters"),
        ("blackboard write overview -", lambda: "word " * 100_000, "room left"),
        ("runbook check FILE", lambda: json.dumps({"steps": nested_loops(4)}), "limit of 3"),
        ("propose claim --quote " + "x" * 2001, str, "2,000 characters"),
        ("import FILE --host claude", lambda: '{"type": "user", "x": "' + "x" * (65 << 20) + '"}\n', "64 MiB"),
    ],
)
def test_a_stated_limit_is_refused_within_a_cap_on_memory_and_time(home, akw, arguments, content, said):
    (file := home.root / "input.jsonl").write_text(content())
    with file.open() as stdin:
        out, error = home.start(*arguments.replace("FILE", str(file)).split(), stdin=stdin, prefix=CAPPED).communicate()

    assert said in (out + error).decode()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (lambda: "x" * (17 << 20), "16 MiB"),
        (lambda: f"---\na: {'x' * 1_000_001}\n---\n", "1,000,000 characters"),
        (lambda: f"---\na: {'[' * 9000}\n---\n", "64 levels"),
        (lambda: f"---\n{BOMB}---\n", "1,000,000 values"),
    ],
)
def test_a_page_past_a_limit_is_skipped_and_named_within_the_cap(home, akw, content, said):
    home.write("2_knowledges/large.md", content())
    home.write("2_knowledges/small.md", "a heron")

    ran = home.run("search", "heron", prefix=CAPPED)

    assert "small.md" in ran.stdout
    assert all(words in ran.stderr for words in ("large.md", said))


def test_what_is_recorded_past_a_limit_is_cut_or_continued_within_the_cap(home, akw):
    session = home.session(prefix=CAPPED)
    session.tool("Bash", command="echo " * 1000)
    for word in ("heron ", "raven ", "robin "):
        session.turn(word * 500_000)
    session.end()

    first, *later = [draft.read_text() for draft in home.drafts()]
    assert "2,999 more characters were not kept" in first
    assert len(later) == "".join(later).count("1,999,999 more characters were not kept") == 2


def test_a_query_or_a_prompt_past_its_limit_uses_its_start_within_the_cap(home, akw):
    home.write("2_knowledges/heron.md", "# Heron\nThe heron stalks the kestrel gateway.")
    words = "heron stalks kestrel gateway " + " ".join(f"w{number}x" for number in range(15_000))

    ran = home.run("search", words, prefix=CAPPED)

    assert ("heron.md" in ran.stdout, "64 words" in ran.stderr) == (True, True)
    assert home.run("recall", "-", stdin=words * 100, prefix=CAPPED).returncode == 0


def test_a_file_too_large_to_sync_is_left_out_and_named_within_the_cap(home, akw):
    git(home.root, "init", "-q", "--bare", "remote.git")
    os.truncate(home.write("2_knowledges/film.mp4", ""), 2 << 30)

    ran = home.run("sync", "--remote", home.root / "remote.git", prefix=CAPPED)

    assert (ran.returncode, "film.mp4 is not shared" in ran.stderr, "50 MiB" in ran.stderr) == (0, True, True)


@pytest.mark.parametrize(
    "unit", ["a", "password=", "-----BEGIN PRIVATE KEY-----", "x://a:", "eyJ", "<private>", "Bearer ", '"token": "']
)
def test_redaction_finishes_on_hostile_input(unit):
    """Quadratic time would take hours here. `tests/bench/redaction.py` measures the growth."""
    assert redact.redact(unit * (500_000 // len(unit)))
