"""Whether the curator has already kept or dismissed a lesson, told quickly enough for the prompt hook.

The index is too slow to open for this. What it takes to compare claims is loaded only if a page may hold the lesson.
"""

import contextlib
import os
import re
from collections.abc import Iterator

from akw.base import clock
from akw.journal import projects
from akw.journal.database import Database
from akw.vault import tiers

_FOLDERS = (tiers.KNOWLEDGE, tiers.REJECTIONS, tiers.MERGED)
_PAGES_READ = 500
_PAGE_CHARS = 20_000
_FROM_A_LESSON = "found_as: lesson"


def is_decided(root: str, db: Database, project_id: str, sentence: str) -> bool:
    """Whether a curated page in force here holds a sentence's lesson, or the lesson was dismissed here."""
    words = re.findall(r"\w+", sentence.lower())
    telling = sorted(set(words), key=lambda word: (-len(word), word))[:5]
    near = []
    for path, text in _texts(root):
        lowered = text.lower()
        if _FROM_A_LESSON in text or sum(word in lowered for word in telling) >= 2:
            near.append((path, text))
    if not near:
        return False
    from akw.lessons import passages, signs

    cores = [signs.without_framing(passage.core) for passage in passages.of(sentence)] or [sentence]
    for path, text in near:
        if _holds(path, text, cores[0]) and _is_in_force(db, project_id, path, text):
            given = _as_given(root, db, project_id, path, [path for path, _ in near])
            if given is None or _holds(path, given, cores[0]):
                return True
    return False


def _as_given(root: str, db: Database, project_id: str, path: str, near: list[str]) -> str | None:
    """A page's text without the merged claims that are other projects' alone, or None if it has no merged claim."""
    drafts = [each for each in near if each.startswith(tiers.MERGED)]
    if not drafts:
        return None
    from akw.pages import merged

    claims = merged.by_page(root, [path, *drafts]).get(path)
    if not claims:
        return None
    page = merged.without_others(
        claims[0].page, claims, lambda each: _is_in_force(db, project_id, each.path, each.text)
    )
    return page.text


def _texts(root: str) -> Iterator[tuple[str, str]]:
    for top in _FOLDERS:
        walked = os.walk(os.path.join(root, top))
        paths = [os.path.join(folder, name) for folder, _, names in walked for name in names if name.endswith(".md")]
        for path in filter(os.path.isfile, paths[:_PAGES_READ]):
            with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                yield top + path.removeprefix(os.path.join(root, top)), file.read(_PAGE_CHARS)


def _holds(path: str, text: str, core: str) -> bool:
    """Whether a page was made from the lesson, however it is worded now, or has a sentence that says the same."""
    from akw.markdown import frontmatter, syntax
    from akw.review import said_again
    from akw.vault import found_page

    if found_page.ids_for([said_again.key_of(core)])[0] in text:
        return True
    block = frontmatter.locate(text)
    starts = said_again.starts_of(core)
    for line in text[block.body if block else 0 :].split("\n"):
        if line.startswith(">") and (_FROM_A_LESSON in text or not path.startswith(tiers.KNOWLEDGE)):
            continue  # A turn may hold other lessons, and a rejected proposal may have misread its quotation.
        if sum(start in line.lower() for start in starts) * 2 < len(starts):
            continue
        plain = syntax.readable(line.lstrip(">#-* "))
        if core.lower() in plain.lower() and line.startswith(">"):
            return True
        if any(said_again.are_one(core, each) for each in (plain, *re.split(r"(?<=[.!?])\s+", plain))):
            return True
    return False


def _is_in_force(db: Database, project_id: str, path: str, text: str) -> bool:
    from akw.markdown.page import parse_page

    page = parse_page(path, text)
    if page.get("superseded_by") or "" < page.get("expires") < clock.today():
        return False
    names = page.get_list("project_id") or page.get_list("project")
    if not names:
        return True
    project = projects.named(db, project_id)
    return project is not None and any(name.lower() in projects.spellings(db, project) for name in names)
