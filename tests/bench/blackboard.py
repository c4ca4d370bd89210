"""The prompt's size over 100 iterations, and the tools in a repository of 50,000 files."""

import json
import random
import sys
from pathlib import Path

import corpus
from harness import REPOSITORY, bench, report

sys.path.append(str(REPOSITORY / "tests"))
from scripted_model import ScriptedModel

chance = random.Random(1)


def main():
    with bench() as home, ScriptedModel() as model:
        texts = [corpus.prose(chance, 3000)[:3000] for _ in range(500)]
        for number in range(50_000):
            file = home.project / f"src/p{number % 50}/m{number % 1000}/f{number}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(texts[number % 500])
        home.run(["git", "init", "-q"])
        reads = [[("file_read", {"path": f"src/p{n % 50}/m{n}/f{n}.py"})] for n in range(0, 1000, 10)]
        first = [
            ("list_dir", {}),
            ("grep_search", {"pattern": r"no_such_\w+_name"}),
            ("grep_search", {"pattern": "sqlite"}),
        ]
        model.script = [*([call] for call in first), *reads]
        done = json.loads(home.akw("analyze", "--provider", "anthropic", "--base-url", model.address, "--json"))
        sizes = list(map(len, model.requests))
        detail = f"{max(sizes[80:]):,} bytes at most in the last 20 of {len(sizes)}"
        report("the prompt in iterations 81-100 against 21-40", max(sizes[80:]) / max(sizes[20:40]), 1.2, detail=detail)
        for call in json.loads((Path(done["folder"]) / "tool-calls.json").read_text())[:3]:
            report(f"{call['name']} {call['input']}", call["duration_ms"] / 1000, 2, " s")


if __name__ == "__main__":
    main()
