"""A scan of the vault that is kept up to date from file events, for a process that stays running."""

import os
import threading
import time

from watchdog import events
from watchdog.observers import Observer

from akw.base import files
from akw.base.errors import Unavailable
from akw.vault.scan import Scan, scan, stamp

_MARKER = ".akw-marker-"
_MARKER_WAIT = 0.3
_TOO_MANY = 2_000  # Events. Past this, one scan is quicker.
_TRUSTED_FOR = 300  # Seconds. No event tells of a write through a hard link, or from another machine.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Follower(events.FileSystemEventHandler):
    """Call `current` from one thread at a time."""

    def __init__(self, root: str) -> None:
        self._given, self._root = root, ""
        self._observer = Observer()
        self._lock = threading.Lock()
        self._changed: set[str] = set()
        self._events = 0
        self._marker, self._marker_seen = "", threading.Event()
        self._found, self._scanned_at, self._identity = Scan(), 0.0, (0, 0)
        self._observer.start()
        self.current()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(2)

    @property
    def revision(self) -> int:
        """Of the scan that `current` last gave."""
        return self._found.revision

    @property
    def has_news(self) -> bool:
        return bool(self._changed) or time.monotonic() - self._scanned_at > _TRUSTED_FOR

    def current(self) -> Scan:
        """The vault as it is now, with every change that was made before this call."""
        is_followed = self._follow() and self._drain()
        with self._lock:
            changed, count, self._changed, self._events = self._changed, self._events, set(), 0
        found = self._found
        is_trusted = is_followed and count < _TOO_MANY and time.monotonic() - self._scanned_at < _TRUSTED_FOR
        if not is_trusted or "" in changed or not all(map(self._update, (*changed, *found.links))):
            self._found, self._scanned_at = scan(self._given), time.monotonic()
            self._found.revision = found.revision + (self._found.stamps != found.stamps or not found.revision)
        return self._found

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path)[len(self._root) + 1 :] for path in (event.src_path, event.dest_path) if path]
        with self._lock:
            self._events += not paths[0].startswith(_MARKER)
            for path in (path.replace(os.sep, "/") for path in paths):
                if path and path == self._marker:
                    self._marker_seen.set()
                elif not path.startswith(".") and "/." not in path:
                    self._changed.add("" if event.is_directory else path)

    def _follow(self) -> bool:
        """Whether events have been arriving. They start again if the vault was replaced."""
        try:
            status = os.stat(self._given)
        except OSError:
            self._identity = (0, 0)
            return False
        if (identity := (status.st_dev, status.st_ino)) == self._identity:
            return True
        self._observer.unschedule_all()
        self._root = os.path.realpath(self._given)
        try:
            self._observer.schedule(self, self._root, recursive=True, event_filter=_CHANGES)
        except OSError as error:
            hint = "On Linux, raise fs.inotify.max_user_watches or max_user_instances."
            raise Unavailable(f"The vault cannot be watched: {error.strerror or error}.", hint=hint) from None
        self._identity = identity
        return False

    def _drain(self) -> bool:
        """Events come in order, so once that of a marker file is here, all earlier ones are."""
        with self._lock:
            self._marker = _MARKER + os.urandom(6).hex()
            self._marker_seen.clear()
        path = os.path.join(self._root, self._marker)
        try:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError:
            return False
        try:
            if not self._marker_seen.wait(_MARKER_WAIT) and not self._events:
                self._identity = (0, 0)
            return self._marker_seen.is_set()
        finally:
            files.remove(path)

    def _update(self, path: str) -> bool:
        """Take in one file's change. False if it is no plain file, which takes a whole scan to judge."""
        found, full = self._found, os.path.join(self._given, path)
        is_known_link = path in found.links
        if path in found.skipped or os.path.isdir(full) or os.path.islink(full) != is_known_link:
            return False
        try:
            now = stamp(path, os.stat(full)) if path[-3:] in (".md", ".MD") else None
        except OSError:
            now = None
        if now != found.stamps.get(path):
            if is_known_link:
                return False
            found.revision += 1
            if now is None:
                del found.stamps[path]
            else:
                found.stamps[path] = now
        return True
