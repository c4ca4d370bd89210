"""Seeded vaults of any size, of about 3.6 KB a page.

Pages are paragraphs drawn from the public notes, or from this repository where those are absent. Each also gets names
of its own, so that the vocabulary grows with the vault as a real one does.
"""

import functools
import random

from harness import REPOSITORY, SHARED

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
    return "".join(chance.choice("bcdfghklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 4)))


def prose(chance, size):
    parts = []
    while sum(map(len, parts)) < size:
        parts.append(chance.choice(paragraphs()).lstrip("# "))
    return "\n\n".join(parts) + f" See {name(chance)}_{name(chance)} and {name(chance)}."


def fill(vault, count):
    """A third are session drafts of twenty projects, and the rest curated pages."""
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
            head = f"date: {day}\ntags: [{name(chance)}]" + f"\nproject: {project}" * (number % 7 == 0)
            body = prose(chance, PAGE_BYTES - 100)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\n{head}\n---\n# {title}\n\n{body}\n")
