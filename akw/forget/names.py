"""Taking a text out of pages' names. Folders that exist, and the dates and ids in a name, stay as they are."""

import re
from collections.abc import Callable, Collection, Iterable

from akw.pages import archive
from akw.vault import filenames, tiers
from akw.vault.matcher import Hashed, Matcher, replaced

_MARK = "forgotten"
_SLUG_CHARS = 200
_MIN_CUT_BYTES = 20  # Names that akw cuts short are longer than this.
_MIN_START_CHARS = 8

# What marks a conflict copy, which would be taken for a page without it.
_COPY = r"\.conflict-\w+|\.sync-conflict-.*| \([^()]*[Cc]onflicted copy.*| ?\([Cc]onflict[ )].*"
# akw finds these pages by name.
_FIXED = rf"(?:.*/)?(?:plan|spec|document|ledger|SKILL|[^/]*-blackboard)(?:{_COPY})?|.*/ledger/log/.*"
_OPENING = rf"(?:{archive.PREFIX})?(?:\d{{4}}-\d\d-\d\d(?:-|$))?"
_HEX_ID = r"(?:^|-)(?:[0-9a-f]{6}|[0-9a-f]{8}|[0-9a-f]{12})(?:-\d+)?"
_WORK_ID = r"(?:^|-)[^-.]+"


def as_name(text: str) -> str:
    """A text as a page's name would spell it."""
    return filenames.slug(text, _SLUG_CHARS)


def is_distinctive(name: str) -> bool:
    """Whether a text's spelling in a name can only stand for that text. "C++" and "résumé" become other words."""
    return "-" in name


class Names:
    """Gives pages' names without some texts, and remembers the names of the pages that it renamed."""

    def __init__(self, matcher: Matcher, texts: Iterable[str], hashes: Iterable[Hashed]) -> None:
        self._matcher = matcher
        self._slugs = set(map(as_name, texts)) - {""}
        self._in_own_name = Matcher(self._slugs, hashes)
        self._in_any_name = Matcher(filter(is_distinctive, self._slugs), hashes)
        self.renamed: dict[str, str] = {}
        """Each new name by the old one, without `.md` or the archive's prefix."""

    def holds(self, text: str) -> bool:
        """Whether a text holds one of the texts, as it is or as a name would spell it."""
        return self._matcher.holds(text) or self._in_any_name.holds(text)

    def followed(self, target: str) -> str:
        """A path or a link's target as it reads once its page is renamed."""
        before, name, extension = _parts(target)
        return before + self.renamed.get(name, name) + extension

    def cleaned(self, target: str, *, held: bool = False) -> str:
        """A path or a link's target without the text. The name of a page that `held` it is searched more loosely."""
        before, name, extension = _parts(target)
        if name in self.renamed:
            return self.followed(target)
        if re.fullmatch(_FIXED, before + name):
            return target
        id_pattern = _WORK_ID if re.search(r"(?:^|/)work/.*/(?:tasks|ledger)/$", before) else _HEX_ID
        parts = re.fullmatch(rf"(?s)({_OPENING})(.*?)((?:{id_pattern})?(?:{_COPY})?)", name)
        assert parts
        opening, words, ending = parts.groups()
        kept = _without(words, self._matcher, self._in_own_name if held else self._in_any_name)
        if held and len(words.encode()) >= _MIN_CUT_BYTES:
            kept = self._without_start(kept)
        return before + opening + kept + ending + extension

    def cleaned_former(self, path: str, exists: Callable[[str], bool], *, held: bool) -> str:
        """A path that no page has any more without the text, in its name and in those of its folders that are gone."""
        *folders, name = self.cleaned(path, held=held).split("/")
        if path.startswith(f"{tiers.WORK}/"):  # A plan is found by its folder, so undo needs that as it was.
            return "/".join([*folders, name])
        kept = folders[:1]
        for depth, folder in enumerate(folders[1:], start=2):
            is_gone = self.holds(folder) and not exists("/".join(folders[:depth]))
            kept.append(_without(folder, self._matcher, self._in_any_name) if is_gone else folder)
        return "/".join([*kept, name])

    def rename(self, paths: Iterable[str], holding: Collection[str], present: Iterable[str]) -> dict[str, str]:
        """Choose new paths for those of these pages whose names hold the text, and return them by the old ones.

        No page gets the name of one that is `present`, so that a link by name still leads to one page.
        """
        taken = {_parts(path)[1].casefold() for path in present}
        numbers: dict[str, int] = {}
        new_paths = {}
        for path in sorted(paths):
            cleaned = self.cleaned(path, held=path in holding)
            if cleaned == path:
                continue
            old = _parts(path)[1]
            if old not in self.renamed:
                wanted = name = _parts(cleaned)[1]
                while name.casefold() in taken:
                    numbers[wanted] = numbers.get(wanted, 1) + 1
                    name = wanted.replace(_MARK, f"{_MARK}-{numbers[wanted]}", 1)
                taken.add(name.casefold())
                self.renamed[old] = name
            new_paths[path] = self.followed(path)
        return new_paths

    def _without_start(self, words: str) -> str:
        """A name that was cut short in the middle of the text, without that start of it."""
        for word in re.finditer(r"[^-]+", words):
            tail = words[word.start() :]
            start = tail if len(tail) >= _MIN_START_CHARS else f"{tail}-"
            if any(slug.startswith(start) for slug in self._slugs):
                return words[: word.start()] + _MARK
        return words


def _without(words: str, *matchers: Matcher) -> str:
    for matcher in matchers:
        spans = [(start, end) for start, end in matcher.spans(words) if words[start:end] != _MARK]
        words = replaced(words, spans, _MARK)
    return words


def _parts(target: str) -> tuple[str, str, str]:
    """What comes before a page's name, the name, and its extension if it is given."""
    file_name = archive.draft_name(target)
    name = file_name[:-3] if file_name.lower().endswith(".md") else file_name
    return target[: len(target) - len(file_name)], name, file_name[len(name) :]
