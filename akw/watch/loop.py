"""`akw watch`: the process that keeps the index, the vectors and decisions up to date, and answers callers."""

import contextlib
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable

from akw.base import files, watch_state
from akw.base.errors import Conflict, Unavailable, explain
from akw.base.locations import Locations
from akw.base.locks import locked
from akw.base.text import count
from akw.install import older_watch
from akw.review import obsidian
from akw.watch import launch
from akw.watch.lifetime import Lifetime
from akw.watch.prompts import Prompts
from akw.watch.resident import Resident, refresh_index
from akw.watch.server import RunCommand, Server
from akw.workspace import Workspace

Print = Callable[[str], None]

_UPKEEP_EVERY = 5  # Seconds.
_UPKEEP_WHEN_BUSY = 30
_EMBED_EVERY = 10
_LOWEST_PRIORITY = 19


def watch(locations: Locations, run_command: RunCommand, *, say: Print, remark: Print) -> None:
    """Watch a data folder for a person or a service. `say` prints what was done, and `remark` what went wrong."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(locations.watch_lock, wait=0.5, what="the socket"))
        except Unavailable:
            hint = older_watch.notice(locations) or "One is enough. `akw watch --stop` ends it."
            raise Conflict("akw watch is already running for this data folder.", hint=hint) from None
        launch.note_process(locations, os.getpid())
        watch_state.forget_launch(locations)
        _run(locations, Lifetime(locations, is_launched=False), run_command, say, remark)


def watch_for_sessions(locations: Locations, run_command: RunCommand, lock: int) -> None:
    """Watch a data folder in silence. `lock` is the descriptor of the lock, which the launching hook took."""
    os.set_inheritable(lock, False)
    _run(locations, Lifetime(locations, is_launched=True), run_command, lambda _: None, lambda _: None)


def _run(locations: Locations, lifetime: Lifetime, run_command: RunCommand, say: Print, remark: Print) -> None:
    files.remove(locations.socket)  # A killed watch leaves it behind.
    try:
        with contextlib.closing(_Watcher(locations, say, remark)) as watcher:
            watcher.run(run_command, lifetime)
    finally:
        if lifetime.has_lock:
            files.remove(locations.socket)
            files.remove(locations.watch_process)


class _Watcher:
    def __init__(self, locations: Locations, say: Print, remark: Print) -> None:
        self._say = say
        self._remark = remark
        self._resident = Resident(locations)
        self._prompts = Prompts(self._resident)
        self._embedder = _Embedder(locations)
        self._last_remarks = ""
        self._applied_revision = 0
        self._prepared_revision = 0

    def close(self) -> None:
        self._embedder.close()
        self._resident.close()

    def run(self, run_command: RunCommand, lifetime: Lifetime) -> None:
        """Answer callers. Upkeep runs when none is waiting and the vault has changed, and every few seconds anyway."""
        pages = self._upkeep()
        with self._resident.workspace() as space, contextlib.suppress(Exception):  # Upkeep has named the fault.
            self._prompts.rehearse(space)
        gc.freeze()  # No request then waits while the collector walks the modules.
        with contextlib.closing(Server(self._resident, self._prompts, run_command)) as server:
            self._say(f"Watching {count(pages, 'page')} in {self._resident.locations.vault}. Press Ctrl-C to stop.")
            upkept_at = time.monotonic()
            lifetime.note_ready()
            while True:
                is_idle = not server.answer_one()
                if not is_idle:
                    lifetime.note_use()
                if lifetime.is_over():
                    return
                is_due = time.monotonic() - upkept_at > (_UPKEEP_EVERY if is_idle else _UPKEEP_WHEN_BUSY)
                if is_due or (is_idle and self._resident.follower.has_news):
                    self._upkeep()
                    upkept_at = time.monotonic()

    def _upkeep(self) -> int:
        """Refresh the index, apply decisions and start embedding. Returns the number of pages, or 0 on a failure."""
        with self._resident.workspace() as space:
            try:
                pages = refresh_index(space)
                self._apply_decisions(space)
                self._prepare_for_prompts(space)
                self._embedder.start_if_due(
                    self._revision() + self._source_revision(space), space.settings.semantic_model
                )
            except Exception as error:  # A full disk, say. It is tried again.
                pages = 0
                space.remarks.append(explain(error).message)
            remarks = "\n".join(space.remarks)
            if remarks and remarks != self._last_remarks:
                self._remark(remarks)
                self._last_remarks = remarks
        return pages

    def _apply_decisions(self, space: Workspace) -> None:
        revision = self._revision()
        if revision != self._applied_revision:
            for applied in obsidian.apply(space, unseen=True):
                self._say(applied.sentence)
            self._applied_revision = revision

    def _prepare_for_prompts(self, space: Workspace) -> None:
        revision = self._resident.follower.revision
        if revision != self._prepared_revision:
            self._prompts.refresh_rules(space)
            refresh_index(space)  # Only a refresh that finds nothing to do spares the next caller its own.
            self._prepared_revision = revision

    def _revision(self) -> int:
        return self._resident.follower.current().revision

    def _source_revision(self, space: Workspace) -> int:
        return self._resident.source_follower.current(space.sources()).revision


class _Embedder:
    """Runs `akw embed` in another process, so that no search waits for it."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._process: subprocess.Popen[bytes] | None = None
        self._started_for: tuple[int, str] | None = None
        self._started_at = -float(_EMBED_EVERY)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    def start_if_due(self, revision: int, model: str) -> None:
        """Start a run if the vault or the model has changed, unless the last run is recent or still going."""
        is_running = self._process is not None and self._process.poll() is None
        is_recent = time.monotonic() <= self._started_at + _EMBED_EVERY
        if not model or (revision, model) == self._started_for or is_running or is_recent:
            return
        self._started_for = (revision, model)
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "akw", "embed"],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"AKW_DATA_DIR": self._locations.data, "HF_HUB_OFFLINE": "1"},
        )
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, _LOWEST_PRIORITY)
