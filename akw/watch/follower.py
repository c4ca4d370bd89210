"""A scan of the vault that is kept up to date from file events, for a process that stays running."""

import os
import threading
import time

from watchdog import events
from watchdog.observers import Observer

from akw.base import files
from akw.base.errors import Unavailable
from akw.vault.scan import READ_ENDINGS, Scan, scan, stamp

_MARKER = ".akw-marker-"
_MARKER_WAIT = 0.3  # Seconds.
_MAX_EVENTS = 2_000  # Past this, one scan is quicker.
_A_FOLDER = ""  # Stands among the changed paths for any folder, which takes a whole scan.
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
    """Keeps a scan of one vault current. Events arrive on their own thread; call `current` from one other."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._real_root = ""
        self._followed_inode: tuple[int, int] | None = None
        self._found = Scan()
        self._scanned_at = 0.0

        self._lock = threading.Lock()  # It guards the four below, which the events' thread shares.
        self._changed: set[str] = set()
        self._event_count = 0
        self._marker = ""
        self._marker_seen = threading.Event()

        self._observer = Observer()
        self._observer.start()
        self.current()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(2)

    def move_to(self, root: str) -> None:
        """Follow this folder from now on, if it is another."""
        if root != self._root:
            self._root = root
            self._followed_inode = None

    @property
    def revision(self) -> int:
        """The revision of the scan that `current` last gave. It rises with every change to a page."""
        return self._found.revision

    @property
    def has_news(self) -> bool:
        """Whether `current` may give something new. This is cheap, and misses events that are still on their way."""
        return bool(self._changed) or self._is_scan_old()

    def current(self) -> Scan:
        """The vault as it is now, with every change that was made before this call."""
        has_all_events = self._follow() and self._wait_for_events()
        with self._lock:
            changed = self._changed
            is_flooded = self._event_count >= _MAX_EVENTS
            self._changed = set()
            self._event_count = 0
        needs_scan = not has_all_events or is_flooded or self._is_scan_old() or _A_FOLDER in changed
        # No event tells of a change at the far end of a symbolic link, so each is looked at every time.
        if needs_scan or not all(self._update(path) for path in (*changed, *self._found.links)):
            self._scan_again()
        return self._found

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """Note the paths that an event touches. Hidden files and folders hold no pages."""
        paths = [self._relative(path) for path in (event.src_path, event.dest_path) if path]
        with self._lock:
            if not paths[0].startswith(_MARKER):
                self._event_count += 1
            for path in paths:
                if path and path == self._marker:
                    self._marker_seen.set()
                elif not path.startswith(".") and "/." not in path:
                    self._changed.add(_A_FOLDER if event.is_directory else path)

    def _relative(self, path: str | bytes) -> str:
        return os.fsdecode(path)[len(self._real_root) + 1 :].replace(os.sep, "/")

    def _is_scan_old(self) -> bool:
        return time.monotonic() - self._scanned_at > _TRUSTED_FOR

    def _scan_again(self) -> None:
        earlier = self._found
        self._found = scan(self._root, endings=READ_ENDINGS)
        self._scanned_at = time.monotonic()
        self._found.revision = earlier.revision
        if self._found.stamps != earlier.stamps or earlier.revision == 0:
            self._found.revision += 1

    def _follow(self) -> bool:
        """Ask for events if the vault is new or was replaced. Returns whether they were arriving already."""
        try:
            status = os.stat(self._root)
        except OSError:
            self._followed_inode = None
            return False
        inode = (status.st_dev, status.st_ino)
        if inode == self._followed_inode:
            return True
        self._observer.unschedule_all()
        self._real_root = os.path.realpath(self._root)
        try:
            self._observer.schedule(self, self._real_root, recursive=True, event_filter=_CHANGES)
        except OSError as error:
            hint = "On Linux, raise fs.inotify.max_user_watches or max_user_instances."
            raise Unavailable(f"The vault cannot be watched: {error.strerror or error}.", hint=hint) from None
        self._followed_inode = inode
        return False

    def _wait_for_events(self) -> bool:
        """Wait for the events of all earlier changes, and return whether they came.

        Events come in order, so this writes a marker file. Once its event is here, so are all earlier ones.
        """
        with self._lock:
            self._marker = _MARKER + os.urandom(6).hex()
            self._marker_seen.clear()
        path = os.path.join(self._real_root, self._marker)
        try:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError:
            return False
        try:
            if not self._marker_seen.wait(_MARKER_WAIT) and not self._event_count:
                self._followed_inode = None  # Events have stopped, so the next call asks for them again.
            return self._marker_seen.is_set()
        finally:
            files.remove(path)

    def _update(self, path: str) -> bool:
        """Take in one file's change. Returns False if it is no plain file, which takes a whole scan to judge."""
        found = self._found
        full_path = os.path.join(self._root, path)
        is_known_link = path in found.links
        if path in found.skipped or os.path.isdir(full_path) or os.path.islink(full_path) != is_known_link:
            return False
        try:
            new_stamp = stamp(path, os.stat(full_path)) if path.endswith(READ_ENDINGS) else None
        except OSError:
            new_stamp = None
        if new_stamp == found.stamps.get(path):
            return True
        if is_known_link:
            return False
        found.revision += 1
        if new_stamp is None:
            del found.stamps[path]
        else:
            found.stamps[path] = new_stamp
        return True
