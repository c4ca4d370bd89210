"""A seeded vault of any size, as people keep one in Obsidian: properties, wikilinks, callouts, tables and code.

Each page is a public note, or a page of this repository's docs where those are absent. One word in fifty is made
up, so that no two copies are alike and the vocabulary grows with the vault.
"""

import random

from corpus import name
from harness import REPOSITORY, SHARED

OTHER_LANGUAGES = [
    "Die Übersicht für größere Änderungen liegt im Ordner, und wir prüfen sie jede Woche.",
    "Сначала сохраните резервную копию, затем перезапустите службу и проверьте журнал.",
    "设置完成后，请重新启动服务，并检查日志中是否还有错误。",
    "La requête échoue dès que la clé a expiré, même après un redémarrage.",
]


def originals():
    notes = SHARED / "notes/pages"
    paths = notes.rglob("*.md") if notes.exists() else REPOSITORY.glob("docs/*.md")
    return [path.read_text() for path in sorted(paths)]


def varied(chance, text):
    words = text.split(" ")
    for place in chance.sample(range(len(words)), len(words) // 50):
        if words[place].isalpha():
            words[place] = name(chance)
    return " ".join(words)


def properties(chance, number, link):
    day = f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"
    tags = "".join(f"\n  - {name(chance)[:4]}" for _ in range(3))
    return f'---\naliases:\n  - {name(chance)}\ntags:{tags}\ncreated: {day}\nup: "{link}"\npublish: true\n---\n'


def ending(chance, number, links):
    """A callout, a table and a list of links. Every fifth page also has a paragraph in another language."""
    callout = f"> [!tip] See also\n> It’s explained in {links[0]} — read that first. #{name(chance)[:4]}"
    table = "| Page | State |\n|---|---|" + "".join(f"\n| {link} | {name(chance)} |" for link in links[1:3])
    listed = "## Related\n" + "".join(f"\n- {link}" for link in links[3:])
    foreign = " ".join([chance.choice(OTHER_LANGUAGES)] * 4) if number % 5 == 0 else ""
    return "\n\n".join([callout, table, listed, foreign])


def fill(vault, count):
    chance = random.Random(1)
    texts = originals()
    names = [f"{name(chance)} {name(chance)} {number}" for number in range(count)]
    for number, stem in enumerate(names):
        links = [f"[[{chance.choice(names)}]]" for _ in range(7)]
        body = varied(chance, texts[number % len(texts)])
        path = vault / f"2_knowledges/topic-{number % 100}/{stem}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{properties(chance, number, links.pop())}{body}\n{ending(chance, number, links)}\n")
