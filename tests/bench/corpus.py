"""Seeded vaults and transcripts of any size. A page has about 3.6 KB.

Pages are paragraphs drawn from the public notes, or from this repository where those are absent. Each also gets names
of its own, so that the vocabulary grows with the vault as a real one does.
"""

import functools
import random
import sys

from harness import REPOSITORY, SHARED

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines

PAGE_BYTES = 3_400
QUERIES = [
    "how do I run a scheduled job in github actions",
    "sqlite full text search with porter stemming",
    "why does the docker build fail on arm",
    "pytest fixture temporary directory",
    "convert json to csv",
]


@functools.cache
def paragraphs():
    notes = SHARED / "notes/pages"
    files = notes.rglob("*.md") if notes.exists() else [*REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("akw/*/*.py")]
    texts = (path.read_text() for path in sorted(files))
    return [part for text in texts for part in text.split("\n\n") if 30 < len(part) < 900 and "```" not in part]


def name(chance):
    """A made-up word."""
    return "".join(chance.choice("bcdfghklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 4)))


def prose(chance, size):
    """Paragraphs of at least `size` characters in all."""
    parts = []
    while sum(map(len, parts)) < size:
        parts.append(chance.choice(paragraphs()).lstrip("# "))
    return "\n\n".join(parts) + f" See {name(chance)}_{name(chance)} and {name(chance)}."


def fill(vault, count):
    """Write pages into a vault. A third are session drafts of twenty projects, and the rest curated pages."""
    chance = random.Random(1)
    for number in range(count):
        project = "shop" if number % 20 == 0 else f"project-{number % 20}"
        day = f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"
        title = " ".join(prose(chance, 60).split()[:7])
        if number % 3 == 0:
            path = vault / f"1_drafts/sessions/{project}/{day}-{name(chance)}-{number}.md"
            head = f"date: {day}\nproject: {project}\nagent: claude\nsession_id: s{number}\ntags:\n  - session"
            asked = prose(chance, 100).replace("\n", "\n> ")
            turn = f"### Turn 1 · 09:00 UTC\n\n> [!question] User\n> {asked}\n\n^turn-1"
            body = f"## Conversation\n\n{turn}\n\n{prose(chance, PAGE_BYTES - 550)}"
        else:
            path = vault / f"2_knowledges/topic-{number % 100}/{name(chance)}-{number}.md"
            head = f"date: {day}\ntags: [{name(chance)}]"
            if number % 7 == 0:
                head += f"\nproject: {project}"
            body = prose(chance, PAGE_BYTES - 100)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\n{head}\n---\n# {title}\n\n{body}\n")


def exchange(chance):
    """The two messages of one turn."""
    return [("user", prose(chance, 60)), ("assistant", prose(chance, 1000))]


def write_history(home_folder, sessions):
    """Write Claude Code's transcripts of ten-turn sessions in twenty projects."""
    chance = random.Random(1)
    for number in range(sessions):
        messages = [message for _ in range(10) for message in exchange(chance)]
        rows = claude_rows(f"session-{number}", f"/code/project-{number % 20}", messages)
        write_lines(home_folder / f".claude/projects/p{number % 20}/{number}.jsonl", rows)
