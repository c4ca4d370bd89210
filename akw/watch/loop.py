"""`akw watch`: the process that keeps the index, the vectors and decisions up to date."""

import contextlib
import os
import subprocess
import sys
import time

from akw.base.errors import explain
from akw.base.text import count
from akw.cli import output
from akw.review import obsidian
from akw.watch.resident import Resident, refresh_index
from akw.workspace import Workspace

_UPKEEP_EVERY, _EMBED_EVERY = 5, 10  # Seconds.


class Watcher:
    def __init__(self, space: Workspace) -> None:

        self._locations = space.locations
        self._resident = Resident(space.locations)
        self._embedder: subprocess.Popen[bytes] | None = None
        self._embedded: object = None
        self._embedded_at = -float(_EMBED_EVERY)
        self._told = ""
        self._applied = 0

    def close(self) -> None:
        if self._embedder:
            self._embedder.terminate()
            self._embedder.wait()
        self._resident.close()

    def run(self) -> None:
        from akw.watch.server import Answerer

        pages = self._upkeep()
        with contextlib.closing(Answerer(self._resident)) as answerer:
            output.say(f"Watching {count(pages, 'page')} in {self._locations.vault}. Press Ctrl-C to stop.")
            kept_at = time.monotonic()
            while True:
                is_idle = not answerer.answer_one()
                if (is_idle and self._resident.follower.has_news) or time.monotonic() - kept_at > _UPKEEP_EVERY:
                    self._upkeep()
                    kept_at = time.monotonic()

    def _upkeep(self) -> int:
        with self._resident.workspace() as space:
            try:
                pages = refresh_index(space)
                self._apply_decisions(space)
                self._embed(space)
            except Exception as error:  # A full disk, say. It is tried again.
                pages = 0
                space.remarks.append(explain(error).message)
            if (said := "\n".join(space.remarks)) and said != self._told:
                output.remark(said)
                self._told = said
        return pages

    def _apply_decisions(self, space: Workspace) -> None:
        if (revision := self._resident.follower.current().revision) != self._applied:
            for applied in obsidian.apply(space, unseen=True):
                output.say(applied.sentence)
            self._applied = revision

    def _embed(self, space: Workspace) -> None:
        """In another process, so that no search waits for it."""
        state = self._resident.follower.current().revision, space.settings.semantic_model
        is_running = self._embedder and self._embedder.poll() is None
        if (
            state[1]
            and state != self._embedded
            and not is_running
            and time.monotonic() > self._embedded_at + _EMBED_EVERY
        ):
            self._embedded, self._embedded_at = state, time.monotonic()
            self._embedder = subprocess.Popen(
                [sys.executable, "-P", "-m", "akw", "embed"],
                stdout=subprocess.DEVNULL,
                env=os.environ | {"AKW_DATA_DIR": self._locations.data, "HF_HUB_OFFLINE": "1"},
            )
            if hasattr(os, "setpriority"):
                os.setpriority(os.PRIO_PROCESS, self._embedder.pid, 19)
