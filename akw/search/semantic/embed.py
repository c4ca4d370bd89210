"""Switching semantic ranking on, and making the vectors that are missing."""

import glob
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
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

_SAVED_EVERY = 50  # Passages of one page.
_LINK_ADDRESS = re.compile(r"\]\([^()\s]*\)")


@dataclass
class Embedded:
    """How many pages the vault has, and how much of it `embed` had to embed."""

    model: str
    pages: int
    new_pages: int = 0
    new_passages: int = 0


def embed(space: Workspace, given: str | None, progress: Progress) -> Embedded:
    """Switch semantic ranking on, and embed the pages that have no vector. `given` names a model or its folder.

    It can be stopped at any point, and carries on from there.
    """
    space.require_initialised()
    locations = space.locations
    name = onnx_model.obtain(locations, given or space.settings.semantic_model or onnx_model.DEFAULT)
    model = Model(locations, name)
    model.embed("A model that cannot run is not switched on.")
    set_model(space, name)
    with (
        refresh.fresh_index(space, progress=lambda paths: progress(paths, "Indexing")) as own,
        with_sources(space, own) as index,
    ):
        digests = _digests(index)
    space.stores.close()
    sources = space.sources()

    done = Embedded(name, len(digests))
    lock = os.path.join(locations.index, "embed.lock")
    with locked(lock, wait=5, what="the vectors"), closing(_open(vectors.file_of(locations, model.key))) as store:
        known = store.digests()
        missing = [path for path, digest in digests.items() if digest not in known]
        for path in progress(missing, "Embedding"):
            try:
                is_note = is_in_source(path)
                page = load_note(source_of(sources, path), path) if is_note else load_page(locations.vault, path)
            except (FileNotFoundError, Unreadable):
                continue
            done.new_passages += _embed_page(page, model, store)
            done.new_pages += 1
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


def _embed_page(page: Page, model: Model, store: Vectors) -> int:
    """Store a vector for each passage of a page, and their mean. Returns how many of the vectors are new."""
    import numpy

    hashes = []
    blobs = []
    unsaved = {}
    made = 0
    for text in _passage_texts(page):
        content_hash = columns.number_for(text)
        blob = store.passage(content_hash)
        if blob is None:
            blob = vectors.to_blob(model.embed(text))
            unsaved[content_hash] = blob
            made += 1
        hashes.append(content_hash)
        blobs.append(blob)
        if len(unsaved) >= _SAVED_EVERY:
            store.add_passages(unsaved)
            unsaved.clear()
    store.add_passages(unsaved)
    mean = vectors.to_matrix(blobs).mean(axis=0)
    store.add_page(columns.digest(page), vectors.to_blob(mean / numpy.linalg.norm(mean)), hashes)
    return made


def _passage_texts(page: Page) -> list[str]:
    """What the model reads: each passage under the page's title, without the addresses of its links."""
    texts = [_LINK_ADDRESS.sub("]", passage.text) for passage in passages.split(page)]
    return [f"{page.title}\n{text}" for text in texts or [""]]


def _remove_other_models_vectors(folder: str, model: Model) -> None:
    for name in os.listdir(folder):
        if name.startswith("vectors-") and model.key not in name:
            part_files.remove(folder, name)
