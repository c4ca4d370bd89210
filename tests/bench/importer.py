"""Importing the real sessions and 2,000 ten-turn ones, a repeat, and streaming one very large transcript."""

import argparse
import json
import random
import sys

import corpus
from harness import AKW, REPOSITORY, SHARED, bench, report

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows


def many_sessions(home):
    corpus.write_history(home.root, 2000)
    size = sum(path.stat().st_size for path in home.root.rglob("*.jsonl")) / 1e6
    floors, first, memory = home.in_floors("import")
    report(f"import and index {size:.0f} MB", floors, 60, " floors", detail=f"{first:.1f} s")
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


def real_sessions(home):
    floors, taken, _ = home.in_floors("import", SHARED / "sessions/sessions")
    print(f"       the real sessions: {floors:.3g} floors, {taken:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--akw", default=AKW, help="another installation's akw, to measure in place of this one")
    parser.add_argument("--large", action="store_true", help="also import one transcript of 500 MB")
    options = parser.parse_args()

    measures = [real_sessions] if SHARED.exists() else []
    for measure in [*measures, many_sessions, *([one_large_transcript] if options.large else [])]:
        with bench(options.akw) as home:
            measure(home)


if __name__ == "__main__":
    main()
