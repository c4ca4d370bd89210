"""Switching semantic ranking on, and making the vectors that are missing."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from akw.base import files
from akw.base.json_files import JsonFile
from akw.base.locks import locked
from akw.index import columns, part_files, parts, passages
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown.page import Page, Unreadable, load_page
from akw.search import refresh
from akw.search.semantic import onnx_model, vectors
from akw.search.semantic.onnx_model import Model
from akw.search.semantic.vectors import Vectors
from akw.vault import tiers
from akw.workspace import Workspace

Progress = Callable[[Sequence[str], str], Iterable[str]]

_SAVED_EVERY = 50  # Passages of one page.


@dataclass
class Embedded:
    model: str
    pages: int
    new_pages: int = 0
    new_passages: int = 0


def embed(space: Workspace, given: str | None, progress: Progress) -> Embedded:
    """Curated pages first, then the newest. It can be stopped at any point, and carries on from there."""
    space.require_initialised()
    locations = space.locations
    name = onnx_model.obtain(locations, given or space.settings.semantic_model or onnx_model.DEFAULT)
    model = Model(locations, name)
    model.embed("A model that cannot run is not switched on.")
    set_model(space, name)
    with refresh.fresh_index(space, progress=lambda paths: progress(paths, "Indexing")) as index:
        digests = _digests(index)
    space.stores.close()
    done, path = Embedded(name, len(digests)), vectors.file_of(locations, model.key)
    with locked(os.path.join(locations.index, "embed.lock"), wait=5, what="the vectors"), closing(_open(path)) as store:
        known = store.digests()
        for each in progress([page for page, digest in digests.items() if digest not in known], "Embedding"):
            try:
                done.new_passages += _embed_page(load_page(locations.vault, each), model, store)
                done.new_pages += 1
            except (FileNotFoundError, Unreadable):
                continue
        store.keep_only(set(digests.values()) | (store.digests() - known))
    for other in os.listdir(locations.index):
        if other.startswith("vectors-") and model.key not in other:
            part_files.remove(locations.index, other)
    return done


def set_model(space: Workspace, name: str) -> None:
    """ "" switches semantic ranking off."""
    settings = JsonFile(space.locations.settings)
    if name:
        settings.values["semantic_model"] = name
    else:
        settings.values.pop("semantic_model", None)
    if settings.is_changed:
        settings.save()


def _digests(index: Index) -> dict[str, int]:
    order = f"tier NOT IN {parts.among(tiers.CURATED)}, time DESC, path"
    return dict(index.select("path, digest", PageFilter(), f"ORDER BY {order}"))


def _open(path: str) -> Vectors:
    try:
        store = Vectors(path, writing=True)
        if store.db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
            return store
        store.close()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        pass
    files.remove(path)
    return Vectors(path, writing=True)


def _embed_page(page: Page, model: Model, store: Vectors) -> int:
    import numpy

    texts = [re.sub(r"\]\([^()\s]*\)", "]", passage.text) for passage in passages.split(page)] or [""]
    hashes, found, unsaved, made = [], [], {}, 0
    for text in (f"{page.title}\n{text}" for text in texts):
        hashes.append(columns.number_for(text))
        if (vector := store.passage(hashes[-1])) is None:
            vector = unsaved[hashes[-1]] = model.embed(text).astype(numpy.float16).tobytes()
            made += 1
        found.append(vector)
        if len(unsaved) >= _SAVED_EVERY:
            store.add_passages(unsaved)
            unsaved.clear()
    store.add_passages(unsaved)
    mean = numpy.frombuffer(b"".join(found), numpy.float16).reshape(len(found), -1).mean(axis=0, dtype=numpy.float32)
    store.add_page(columns.digest(page), (mean / numpy.linalg.norm(mean)).astype(numpy.float16).tobytes(), hashes)
    return made
