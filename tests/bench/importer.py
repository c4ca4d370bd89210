"""Importing 2,000 ten-turn sessions, importing them again, and streaming one very large transcript."""

import json
import random
import sys

import corpus
from harness import REPOSITORY, bench, report

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines

chance = random.Random(1)


def exchange():
    return [("user", corpus.prose(chance, 60)), ("assistant", corpus.prose(chance, 1000))]


with bench() as home:
    for number in range(2000):
        messages = [message for _ in range(10) for message in exchange()]
        rows = claude_rows(f"session-{number}", f"/code/project-{number % 20}", messages)
        write_lines(home.root / f".claude/projects/p{number % 20}/{number}.jsonl", rows)
    size = sum(path.stat().st_size for path in home.root.rglob("*.jsonl")) / 1e6
    first, memory = home.measured("import")
    report(f"import and index {size:.0f} MB", 2000 / first, 130, " sessions/s", at_least=True)
    report("its memory", memory, 500, " MB")
    report("a repeat", min(home.measured("import")[0] for _ in range(3)) / first, 0.05)

with bench() as home:
    dump = ("user", [{"type": "tool_result", "tool_use_id": "c", "content": "output " * 2000}])
    messages = (message for _ in range(31_500) for message in [*exchange(), dump])
    with open(home.root / "large.jsonl", "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in claude_rows("large", "/code/large", messages))
    taken, memory = home.measured("import", home.root / "large.jsonl")
    size = (home.root / "large.jsonl").stat().st_size / 1e6
    report(f"memory for one transcript of {size:.0f} MB", memory, 500, " MB", detail=f"in {taken:.0f} s")
