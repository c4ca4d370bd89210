"""Timing whole processes against a floor, in a throwaway home."""

import compileall
import contextlib
import itertools
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared" / "data"
AKW = str(Path(sys.executable).with_name("akw"))
HOOK_FLOOR = [sys.executable, "-c", "import json, sqlite3"]
SEARCH_FLOOR = [sys.executable, "-c", "import click, duckdb"]


class Bench:
    """A throwaway home with one project, in which to run an `akw` executable."""

    def __init__(self, root, executable):
        self.root = root
        self.executable = executable
        self.project = root / "shop"
        self.project.mkdir()
        self.data = root / ".agent-knowledge"
        self.vault = self.data / "memory"
        self.environment = {"HOME": str(root), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    def run(self, command, stdin=""):
        options = {"env": self.environment, "cwd": self.project, "capture_output": True, "text": True}
        ran = subprocess.run(command, input=stdin, **options)
        if ran.returncode:
            sys.exit(f"{command} failed: {ran.stderr}")
        return ran.stdout

    def akw(self, *arguments, stdin=""):
        return self.run([self.executable, *map(str, arguments)], stdin)

    def hook(self, session, event, **fields):
        payload = {"session_id": session, "cwd": str(self.project), "hook_event_name": event, **fields}
        return self.akw("hook", "claude", stdin=json.dumps(payload))

    @contextlib.contextmanager
    def watching(self):
        """Keep `akw watch` running."""
        with subprocess.Popen([self.executable, "watch"], env=self.environment, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            try:
                yield
            finally:
                process.terminate()

    def measured(self, *arguments):
        """Run one command. Returns its seconds and its peak megabytes."""
        started = time.perf_counter()
        command = [self.executable, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, cwd=self.project, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
        return time.perf_counter() - started, usage.ru_maxrss / units_per_megabyte

    def in_floors(self, *arguments):
        """Run one long command between timings of the search floor. Returns its floors, seconds and peak megabytes."""
        floor = {"floor": lambda: self.run(SEARCH_FLOOR)}
        before = medians(floor, rounds=7)["floor"]
        taken, memory = self.measured(*arguments)
        return taken / statistics.mean([before, medians(floor, rounds=7)["floor"]]), taken, memory


@contextlib.contextmanager
def bench(executable=AKW):
    """An initialised `Bench`. The benchmark fails if a hook failed in it, since that hook's time means nothing."""
    compileall.compile_dir(REPOSITORY / "akw", quiet=1)
    with tempfile.TemporaryDirectory(prefix="akw-bench-") as root:
        made = Bench(Path(root).resolve(), executable)
        made.akw("init")
        yield made
        failures = made.data / "db/hook-failures.jsonl"
        if failures.exists():
            sys.exit(f"A hook failed: {failures.read_text()}")


def notes_queries():
    return [json.loads(line) for line in (SHARED / "notes/queries.jsonl").read_text().splitlines()]


def in_turn(action, arguments):
    """A function that calls `action` with the next of these arguments each time, and starts again after the last."""
    waiting = itertools.cycle(arguments)
    return lambda: action(next(waiting))


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def cpu_seconds(action):
    """The processor time of the processes that an action runs. A busy machine changes it less than the clock's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def medians(actions, rounds=21, timer=seconds):
    """The median seconds of each action. They take turns, so that a slow moment falls on all of them alike."""
    times = {name: [] for name in actions}
    for _ in range(rounds):
        for name, action in actions.items():
            times[name].append(timer(action))
    return {name: statistics.median(taken) for name, taken in times.items()}


def report(what, value, target, unit="×", *, at_least=False, detail=""):
    met = value >= target if at_least else value <= target
    bound = "at least" if at_least else "at most"
    print(f"{'met   ' if met else 'MISSED'} {what}: {value:.3g}{unit} ({bound} {target}{unit}) {detail}", flush=True)


def report_ratios(times, floor, target):
    """Report each time as a multiple of the one named `floor`."""
    for name, taken in times.items():
        if name != floor:
            detail = f"{taken * 1000:.0f} ms against {times[floor] * 1000:.0f} ms for {floor}"
            report(name, taken / times[floor], target, detail=detail)
