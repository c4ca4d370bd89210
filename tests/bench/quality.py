"""How often the right page or session comes first. Pass --semantic to also measure with the model."""

import json
import os
import re
import shutil
import sys
from datetime import datetime

from harness import REPOSITORY, SHARED, bench, notes_queries, report

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines


def first_hits(home, queries):
    """The first hit for each query, or an empty dict where there is none."""
    lines = home.akw("search", "--batch", "--limit", 1, stdin="\n".join(queries)).splitlines()
    return [hits[0] if hits else {} for hits in map(json.loads, lines)]


def notes(home, what, target):
    asked = notes_queries()
    hits = first_hits(home, [each["query"] for each in asked])
    right = [hit.get("path", "").endswith(tuple(each["relevant"])) for each, hit in zip(asked, hits, strict=True)]
    report(what, sum(right) / len(right), target, "", at_least=True, detail=f"of {len(right)} queries")


def conversation(sample):
    """Whether each question's first hit holds evidence."""
    talk = sample["conversation"]
    with bench() as home:
        for name in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            roles = {talk["speaker_a"]: "user", talk["speaker_b"]: "assistant"}
            messages = [(roles[turn["speaker"]], f"{turn['speaker']}: {turn['text']}") for turn in talk[name]]
            start = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            rows = claude_rows(name, str(home.project), messages, start.date().isoformat())
            write_lines(home.root / f".claude/projects/shop/{name}.jsonl", rows)
        home.akw("import")
        asked = [(each["question"], re.findall(r"D(\d+):", str(each.get("evidence")))) for each in sample["qa"]]
        asked = [(question, numbers) for question, numbers in asked if numbers]
        hits = first_hits(home, [question for question, _ in asked])
    found = [hit.get("session_id", "").removeprefix("session_") for hit in hits]
    return [number in numbers for (_, numbers), number in zip(asked, found, strict=True)]


def main():
    with bench() as home:
        shutil.copytree(SHARED / "notes/pages", home.vault / "2_knowledges", dirs_exist_ok=True)
        notes(home, "notes, keyword", 0.82)
        if "--semantic" in sys.argv:
            home.environment |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
            taken, _ = home.measured("embed")
            notes(home, f"notes, with semantic (embedded in {taken:.0f} s)", 0.90)

    samples = json.loads((SHARED / "locomo/locomo3.json").read_text())
    right = [each for sample in samples for each in conversation(sample)]
    report("LoCoMo, keyword", sum(right) / len(right), 0.77, "", at_least=True, detail=f"of {len(right)} questions")


if __name__ == "__main__":
    main()
