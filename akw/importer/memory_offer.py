"""Proposing the items of memory files, each of them once.

Pages tell what is waiting, decided or accepted on another machine. The journal's hashes tell what has since gone.
"""

import os
import re

from akw.base import clock
from akw.capture import rollback
from akw.capture.excerpts import topic
from akw.current_project import Scope
from akw.importer.memory_items import Item
from akw.journal import database, imports
from akw.markdown import escape, frontmatter, syntax
from akw.markdown.page import Page, parse_page
from akw.review import claims, memory_page, proposal_page, similar
from akw.search import refresh
from akw.vault import claim_text, filenames, found_page, tiers
from akw.workspace import Workspace

_TITLE_CHARS = 120
_HEADING_CHARS = 40
_KEPT_BY_REWORDING = 0.6  # The least share of its terms that a line keeps when it is only reworded.
_TABLE_RULE = re.compile(r"\s*\|[ :|]*-[-\s:|]*")
_FORBIDS = re.compile(r"(?i)\b(?:don['’]?ts?|not|never|avoid|forbidden|banned|anti-?patterns?|deprecated)\b")


class Offer:
    """One import's proposals from memory files."""

    def __init__(self, space: Workspace, *, dry_run: bool) -> None:
        self._space = space
        self._dry_run = dry_run
        self.removed = rollback.tombstones_in_force(space.reader if dry_run else space.journal, space.locations.vault)
        if not dry_run:
            memory_page.withdraw_accepted(space)
        self._pages = memory_page.every(space)

    def add(self, project: Scope | None, file_name: str, items: list[Item]) -> int:
        """Propose those of one file's items that are new, and return how many. With no project they are global."""
        pages = [page for page in self._pages if memory_page.holds_in(page, project)]
        on_pages = {imports.key(each): page for page in pages for each in page.get_list(found_page.IDS)}
        ids = [_id_of(item) for item in items]
        # An item's place is between its neighbours. What stands there later has taken over from it.
        around = ["", *ids, ""]
        places = [f"{file_name} {around[at]} {around[at + 2]}" for at in range(len(ids))]
        present = set(map(imports.key, ids))
        left = [page for key, page in on_pages.items() if key not in present and _is_from(page, file_name)]
        new: dict[str, Item] = {}
        noted = []
        for item, item_id, place in zip(items, ids, places, strict=True):
            earlier = self._owner(project, place)
            is_known = imports.key(item_id) in on_pages or self._owner(project, item_id) is not None
            follows_a_removed_one = earlier is not None and earlier not in on_pages and earlier not in present
            if is_known:
                noted.append((item_id, place))
            elif not (follows_a_removed_one or self._was_forgotten(item) or _rewords(item, left)):
                new.setdefault(item_id, item)
        new = self._uncovered(project, new)
        noted += [(item_id, place) for item_id, place in zip(ids, places, strict=True) if item_id in new]
        written = [_laid_out(project, file_name, item_id, item) for item_id, item in new.items()]
        self._pages += written
        if not self._dry_run:
            self._store(project, written, noted)
        return len(written)

    def _owner(self, project: Scope | None, name: str) -> int | None:
        """The key of the item that an earlier import noted under this id or place."""
        rows = [memory_page.journal_key(whose, name) for whose in (sorted(project.spellings) if project else [""])]
        owners = (imports.owner_of(self._space.reader, row) for row in rows)
        return next((owner for owner in owners if owner is not None), None)

    def _was_forgotten(self, item: Item) -> bool:
        words = f"{item.title}\n{item.heading}\n{item.lead}\n{item.text}"
        return self.removed.scrub(words) != words

    def _uncovered(self, project: Scope | None, items: dict[str, Item]) -> dict[str, Item]:
        """The items whose claim no curated, rejected or waiting page makes."""
        if not items or not os.path.isdir(self._space.locations.vault):
            return items
        scope = similar.scope_of(self._space, project.id or project.name) if project else None
        with refresh.index_of_disk(self._space) as index:

            def is_covered(item: Item) -> bool:
                if _has_code(item):
                    return False  # Only prose can be compared.
                same = [each for each in similar.similar(index, _claim(item), scope) if each.verdict == claims.SAME]
                return any(project or not each.entry.project for each in same)

            return {item_id: item for item_id, item in items.items() if not is_covered(item)}

    def _store(self, project: Scope | None, pages: list[Page], noted: list[tuple[str, str]]) -> None:
        """Write the pages first, so that a kill cannot leave an item noted and never offered."""
        if pages:
            with self._space.vault.change("Imported memory", by_rule=True) as change:
                for page in pages:
                    change.write_derived(page.path, page.text.encode())
        whose = project.id or project.name if project else ""
        with database.transaction(self._space.journal):
            for item_id, place in noted:
                rows = [memory_page.journal_key(whose, name) for name in (item_id, place)]
                imports.claim_rows(self._space.journal, rows, imports.key(item_id))


def _id_of(item: Item) -> str:
    """It is made from the words alone, so that a line is still known once it is wrapped anew or made bold."""
    return found_page.ids_for([" ".join(re.findall(r"[^\W_]+", _body(item).lower()))])[0]


def _is_from(page: Page, file_name: str) -> bool:
    return page.get(memory_page.FILE) == file_name


def _rewords(item: Item, left: list[Page]) -> bool:
    """Whether an item repeats one that has left its file. A new number, name or "not" makes a new claim."""
    claim = _claim(item)
    ours = claims.read(claim)
    for earlier in map(proposal_page.claim_of, left):
        theirs = claims.read(earlier)
        shared = set(ours.terms) & set(theirs.terms)
        differing = set(ours.terms) ^ set(theirs.terms)
        is_close = len(shared) >= _KEPT_BY_REWORDING * max(len(set(ours.terms)), len(set(theirs.terms)), 1)
        changes_a_name = not differing.isdisjoint(ours.exact | theirs.exact)
        if is_close and not (changes_a_name or ours.negates(theirs) or claims.differ_in_sense(claim, earlier)):
            return True
    return False


def _has_code(item: Item) -> bool:
    return any(is_code for _, is_code in syntax.lines_with_code(item.text.split("\n")))


def _body(item: Item) -> str:
    """An item with the words that it cannot be read without."""
    stands_alone = not syntax.FENCE.match(item.text) and not item.text.startswith("|")
    needs_heading = bool(item.heading) and (not stands_alone or _FORBIDS.search(item.heading) is not None)
    opening = " ".join(filter(None, [f"{item.heading}:" if needs_heading else "", item.lead]))
    return f"{opening}{' ' if stands_alone else chr(10) * 2}{item.text}".strip()


def _claim(item: Item) -> str:
    paragraph = _body(item).split("\n\n")[0].split("\n**Why")[0]
    prose = [line for line, is_code in syntax.lines_with_code(paragraph.split("\n")) if not is_code]
    return " ".join(map(syntax.readable, prose))


def _has_table(item: Item) -> bool:
    return any(map(_TABLE_RULE.fullmatch, item.text.split("\n")))


def _listed(item: Item) -> str:
    """An item's lines of code and the rows below its table's head, on one line."""
    found: list[str] = []
    for line, is_code in syntax.lines_with_code(item.text.split("\n")):
        if is_code:
            found.append("" if syntax.FENCE.match(line) else line.strip())
        elif _TABLE_RULE.fullmatch(line):
            del found[-1:]
        elif line.lstrip().startswith("|"):
            cells = (syntax.readable(cell).strip() for cell in line.split("|"))
            found.append(", ".join(filter(None, cells)))
    return "; ".join(filter(None, found))


def _title(item: Item) -> str:
    prose = _claim(item)
    if _has_table(item):
        prose = prose.partition("|")[0].strip()
    title = item.title or topic(prose).rstrip(":")
    if not item.title and (not prose or prose.endswith(":")):  # It only leads in to the code or the table.
        title = ": ".join(filter(None, [title, _listed(item)]))
    if item.heading and not title.startswith(item.heading):
        title = f"{escape.plain(item.heading, _HEADING_CHARS)}: {title}"
    return escape.plain(title, _TITLE_CHARS) or "Imported memory"


def _laid_out(project: Scope | None, file_name: str, item_id: str, item: Item) -> Page:
    title = _title(item)
    body = f"# {escape.line(title)}\n\n{escape.block(_body(item))}\n"
    reach = {"project": project.name, "project_id": project.id or None} if project else {"scope": "global"}
    properties = {
        "kind": item.kind,
        "status": proposal_page.PENDING,
        **reach,
        "date": clock.today(),
        "evidence": proposal_page.NONE,  # A model may have written any of these files.
        "seen": 1,
        "proposed_by": "akw",
        memory_page.FILE: file_name,
        found_page.SOURCE: memory_page.SORT,
        found_page.IDS: [item_id],
        claim_text.HEADING_HASHES: claim_text.heading_hashes(body),
    }
    path = f"{tiers.PROPOSALS}/{filenames.slug(title) or memory_page.SORT}-{os.urandom(2).hex()}.md"
    text = frontmatter.render(properties) + body
    return parse_page(path, found_page.sealed(path, text))
