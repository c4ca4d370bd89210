"""Seeing shared pages as forgetting a text leaves them, so that its renames and rewrites are no changes to merge."""

from collections.abc import Iterable, Mapping

from akw.base import files
from akw.forget import kinds, page_text
from akw.forget.prose import Cleaner
from akw.sync import disk
from akw.sync.disk import Listing
from akw.sync.git_remote import Repository, blob_id
from akw.vault.tombstones import Tombstones


class Rewritten:
    """The base and their listing without some forgotten texts, and the contents that those list.

    The vault must be without the texts already. `listed` is how it was listed before, and `ours` how it is now.
    """

    def __init__(
        self,
        root: str,
        store: Repository,
        known: Tombstones,
        base: Listing,
        listed: Listing,
        ours: Listing,
        theirs: Listing,
    ) -> None:
        self._store = store
        self._contents: dict[str, bytes] = {}
        self.base = base
        self.theirs = theirs
        if not known.texts:
            return
        differing = {path for path in base | theirs if not base.get(path) == theirs.get(path) == ours.get(path)}
        was, yours = self._read(base, differing), self._read(theirs, differing)
        cleaner = _cleaner_for(known, [*was.items(), *yours.items()])
        base_paths, their_paths = _new_paths(cleaner, was, base), _new_paths(cleaner, yours, theirs)
        self.base = self._cleaned(cleaner, base, was, base_paths)
        self.theirs = self._cleaned(cleaner, theirs, yours, their_paths)

        # Two machines may word a rewritten draft differently. Where only forgetting touched ours, theirs stands.
        for path, blob in base.items():
            new_path = base_paths.get(path, path)
            if listed.get(path) == blob and new_path in ours and self.theirs.get(new_path) != self.base.get(new_path):
                self._contents[ours[new_path]] = disk.read(root, new_path) or b""
                self.base[new_path] = ours[new_path]

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The content of each of these blobs, by its id."""
        wanted = list(ids)
        return self._contents | self._store.blobs(blob for blob in wanted if blob not in self._contents)

    def _read(self, listing: Listing, paths: set[str]) -> dict[str, bytes]:
        blobs = {path: listing[path] for path in paths & listing.keys() if path.lower().endswith(".md")}
        contents = self._store.blobs(blobs.values())
        return _rewritable({path: contents[blob] for path, blob in blobs.items()})

    def _cleaned(
        self, cleaner: Cleaner, listing: Listing, pages: dict[str, bytes], new_paths: dict[str, str]
    ) -> Listing:
        cleaned = {path: blob for path, blob in listing.items() if path not in pages}
        for path, data in pages.items():
            content = _without(cleaner, path, data)
            self._contents[blob_id(content)] = content
            cleaned[new_paths.get(path, path)] = blob_id(content)
        return cleaned


def renamed(known: Tombstones, pages: Mapping[str, bytes]) -> dict[str, str]:
    """By its path, the new path of each of these pages that forgetting renames."""
    if not known.texts:
        return {}
    rewritable = _rewritable(pages)
    return _new_paths(_cleaner_for(known, rewritable.items()), rewritable, rewritable)


def _rewritable(pages: Mapping[str, bytes]) -> dict[str, bytes]:
    """The drafts and work pages among these files."""
    found = {}
    for path, data in pages.items():
        if not path.lower().endswith(".md") or not files.decode(data).is_valid:
            continue
        page = disk.as_page(path, data)
        if kinds.is_in_own_folder(path) or kinds.is_session(page) or kinds.is_proposal(page):
            found[path] = data
    return found


def _cleaner_for(known: Tombstones, pages: Iterable[tuple[str, bytes]]) -> Cleaner:
    """A cleaner that knows how these pages spell the texts, which it takes to recognise them in a name."""
    seeker = Cleaner(hashes=known.texts)
    for path, data in pages:
        _without(seeker, path, data)
    return Cleaner(seeker.spellings, known.texts, known.names)


def _new_paths(cleaner: Cleaner, pages: dict[str, bytes], present: Mapping[str, object]) -> dict[str, str]:
    holding = {path for path, data in pages.items() if cleaner.matcher.holds(files.decode(data).text)}
    new_paths = cleaner.names.rename(pages, holding, present)
    return {path: new_path for path, new_path in new_paths.items() if new_path not in present}


def _without(cleaner: Cleaner, path: str, data: bytes) -> bytes:
    decoded = files.decode(data)
    cleaned = page_text.without(cleaner, path, decoded.text, decoded.newline)
    return data if cleaned == decoded.text else decoded.encode(cleaned)
