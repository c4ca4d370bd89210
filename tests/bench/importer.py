"""Importing 2,000 ten-turn sessions, importing them again, and streaming one very large transcript."""

import json
import random
import sys

import corpus
from harness import REPOSITORY, bench, report

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows


def many_sessions(home):
    corpus.write_history(home.root, 2000)
    size = sum(path.stat().st_size for path in home.root.rglob("*.jsonl")) / 1e6
    first, memory = home.measured("import")
    report(f"import and index {size:.0f} MB", 2000 / first, 130, " sessions/s", at_least=True)
    report("its memory", memory, 500, " MB")
    report("a repeat", min(home.measured("import")[0] for _ in range(3)) / first, 0.05)


def one_large_transcript(home):
    chance = random.Random(1)
    dump = ("user", [{"type": "tool_result", "tool_use_id": "c", "content": "output " * 2000}])
    messages = (message for _ in range(31_500) for message in [*corpus.exchange(chance), dump])
    transcript = home.root / "large.jsonl"
    with open(transcript, "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in claude_rows("large", "/code/large", messages))
    taken, memory = home.measured("import", transcript)
    size = transcript.stat().st_size / 1e6
    report(f"memory for one transcript of {size:.0f} MB", memory, 500, " MB", detail=f"in {taken:.0f} s")


def main():
    with bench() as home:
        many_sessions(home)
    with bench() as home:
        one_large_transcript(home)


if __name__ == "__main__":
    main()
