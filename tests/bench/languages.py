"""In each of many languages, whether recall is quiet on courtesy and speaks up on a subject."""

import csv
import sys
from collections import Counter

from harness import REPOSITORY, bench

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines

EXPECTED = {"thanks": False, "same courtesy, other subject": False, "same subject": True}


def main():
    """Each language is a project with one session, in which the prompt was answered and the agent thanked."""
    with open(REPOSITORY / "tests/fixtures/prompts-by-language.tsv", encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["half"] in (sys.argv[1:] or row["half"])]
    right = Counter()
    for row in rows:
        with bench() as home:
            said = [("user", row["earlier prompt"]), ("assistant", row["its reply"]), ("user", row["thanks"])]
            home.akw("import", write_lines(home.project.parent / "s.jsonl", claude_rows("s", home.project, said)))
            for kind, expected in EXPECTED.items():
                is_right = ("akw-recall" in home.akw("recall", row[kind])) == expected
                right[row["half"], kind] += is_right
                if not is_right:
                    print(f"wrong in {row['language']}: {kind}")
    for (half, kind), count in right.items():
        print(f"{half}, {kind}: {count} of {sum(row['half'] == half for row in rows)}")


if __name__ == "__main__":
    main()
