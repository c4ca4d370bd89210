"""Switching semantic ranking on, and making the vectors that are missing."""

import glob
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from akw.base import files
from akw.base.json_files import JsonFile
from akw.base.locks import locked
from akw.base.source import is_in_source
from akw.index import columns, part_files, parts, passages
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown.page import Page, Unreadable, load_page
from akw.search import refresh
from akw.search.semantic import onnx_model, vectors
from akw.search.semantic.onnx_model import Model
from akw.search.semantic.vectors import Vectors
from akw.search.source_index import with_sources
from akw.vault import tiers
from akw.vault.source_notes import load_note, source_of
from akw.workspace import Workspace

Progress = Callable[[Sequence[str], str], Iterable[str]]
"""Wraps the paths of a step that has the given label, to show how far the work is."""

_BATCH = 200  # Passages. Their vectors are made side by side, and saved together.
_LINK_ADDRESS = re.compile(r"\]\([^()\s]*\)")


@dataclass
class Embedded:
    """How many pages the vault has, and how much of it `embed` had to embed."""

    model: str
    pages: int
    new_pages: int = 0
    new_passages: int = 0


@dataclass
class _Due:
    """A page that has no vector yet."""

    digest: int
    texts: list[str]
    """What the model is to read of each passage."""


def embed(space: Workspace, given: str | None, progress: Progress) -> Embedded:
    """Switch semantic ranking on, and embed the pages that have no vector. `given` names a model or its folder.

    It can be stopped at any point, and carries on from there.
    """
    space.require_initialised()
    locations = space.locations
    name = onnx_model.obtain(locations, given or space.settings.semantic_model or onnx_model.DEFAULT)
    model = Model(locations, name, for_passages=True)
    model.embed("A model that cannot run is not switched on.")
    set_model(space, name)
    with (
        refresh.fresh_index(space, progress=lambda paths: progress(paths, "Indexing")) as own,
        with_sources(space, own) as index,
    ):
        digests = _digests(index)
    space.stores.close()

    done = Embedded(name, len(digests))
    lock = os.path.join(locations.index, "embed.lock")
    with locked(lock, wait=5, what="the vectors"), closing(_open(vectors.file_of(locations, model.key))) as store:
        known = store.digests()
        missing = [path for path, digest in digests.items() if digest not in known]
        for batch in _batches(_load(space, progress(missing, "Embedding"))):
            done.new_passages += _add_passages([text for page in batch for text in page.texts], model, store)
            for page in batch:
                _add_page(page, store)
            done.new_pages += len(batch)
        added = store.digests() - known  # A page that was edited meanwhile has a digest that the index lacks.
        store.keep_only(set(digests.values()) | added)
    _remove_other_models_vectors(locations.index, model)
    return done


def drop_unused_vectors(space: Workspace) -> None:
    """Delete for good the vectors of every text that is in neither the vault nor a source."""
    paths = glob.glob(os.path.join(glob.escape(space.locations.index), "vectors-*.sqlite"))
    if not paths:
        return
    with refresh.index_of_disk(space) as own, with_sources(space, own) as index:
        digests = set(_digests(index).values())
    for path in paths:
        with closing(_open(path)) as store:
            store.keep_only(digests)
            store.db.execute("VACUUM")


def set_model(space: Workspace, name: str) -> None:
    """Name the model in the settings. An empty name switches semantic ranking off."""
    settings = JsonFile(space.locations.settings)
    if name:
        settings.values["semantic_model"] = name
    else:
        settings.values.pop("semantic_model", None)
    if settings.is_changed:
        settings.save()


def _digests(index: Index) -> dict[str, int]:
    """Each page's digest by path, with the curated pages first and then the newest."""
    order = f"tier NOT IN {parts.among(tiers.CURATED)}, time DESC, path"
    return dict(index.select("path, digest", PageFilter(), f"ORDER BY {order}"))


def _open(path: str) -> Vectors:
    """Open the vectors for writing. A damaged file is replaced by an empty one."""
    try:
        store = Vectors(path, writing=True)
        if store.db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
            return store
        store.close()
    except sqlite3.OperationalError:  # It is locked or cannot be written, which is not damage.
        raise
    except sqlite3.DatabaseError:
        pass
    files.remove(path)
    return Vectors(path, writing=True)


def _load(space: Workspace, paths: Iterable[str]) -> Iterator[Page]:
    """Read pages and the notes of sources, passing over those that are gone or cannot be read."""
    sources = space.sources()
    vault = space.locations.vault
    for path in paths:
        try:
            yield load_note(source_of(sources, path), path) if is_in_source(path) else load_page(vault, path)
        except (FileNotFoundError, Unreadable):
            continue


def _batches(pages: Iterable[Page]) -> Iterator[list[_Due]]:
    """Group the pages, so that even short ones give every core work."""
    batch = []
    held_passages = 0
    for page in pages:
        due = _Due(columns.digest(page), _passage_texts(page))
        batch.append(due)
        held_passages += len(due.texts)
        if held_passages >= _BATCH:
            yield batch
            batch = []
            held_passages = 0
    yield batch


def _add_passages(texts: list[str], model: Model, store: Vectors) -> int:
    """Store a vector for each text that has none. Returns how many that was."""
    new = [text for text in dict.fromkeys(texts) if store.passage(columns.number_for(text)) is None]
    for start in range(0, len(new), _BATCH):
        batch = new[start : start + _BATCH]
        blobs = map(vectors.to_blob, model.embed_all(batch))
        store.add_passages(dict(zip(map(columns.number_for, batch), blobs, strict=True)))
    return len(new)


def _add_page(page: _Due, store: Vectors) -> None:
    """Store a page with the mean of its passages' vectors, which must be stored already."""
    import numpy

    hashes = [columns.number_for(text) for text in page.texts]
    mean = vectors.to_matrix(store.passages(hashes)).mean(axis=0)
    store.add_page(page.digest, vectors.to_blob(mean / numpy.linalg.norm(mean)), hashes)


def _passage_texts(page: Page) -> list[str]:
    """What the model reads: each passage under the page's title, without the addresses of its links."""
    texts = [_LINK_ADDRESS.sub("]", passage.text) for passage in passages.split(page)]
    return [f"{page.title}\n{text}" for text in texts or [""]]


def _remove_other_models_vectors(folder: str, model: Model) -> None:
    for name in os.listdir(folder):
        if name.startswith("vectors-") and model.key not in name:
            part_files.remove(folder, name)
