"""The files that a model may see: those in the target that git would not ignore, and that hold no secrets by nature."""

import os
import posixpath
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from functools import cached_property

from akw.base import files, git
from akw.base.checkout import Checkout
from akw.base.errors import Invalid, NotFound, Refused
from akw.base.locations import is_inside
from akw.redaction.redact import redact_in_place

MAX_FILE_BYTES = 2 << 20

_GREP_SECONDS = 20
_NEVER = ("node_modules", ".venv", "__pycache__", ".hg", ".svn")
_SECRET = re.compile(
    r"(?i)(?:^|/)(?:\.env(?!\.(?:example|sample|template)$)(?:[.-][^/]*)?|[^/]*\.env|\.envrc|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd)"
    r"|\.git-credentials|kubeconfig|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|xml))?"
    r"|service[-_]account[^/]*\.json|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate(?:\.backup)?))$"
    r"|(?:^|/)\.(?:ssh|aws|gnupg|kube|secrets)/"
)


class Tree:
    """git does the listing and searching, through an empty repository of our own. So the target need not be one."""

    def __init__(self, target: str) -> None:
        self.target = os.path.realpath(target)
        self._scratch = tempfile.TemporaryDirectory(prefix="akw-")
        git.run(self._scratch.name, "init", "-q", "--template=")
        checkout = Checkout(self.target)
        own = git.output(self.target, "rev-parse", "--git-path", "info/exclude") if checkout.is_git else ""
        excluded = (files.read_bytes(os.path.join(self.target, own)) if own else None) or b""
        os.mkdir(info := os.path.join(self._scratch.name, ".git", "info"))
        files.write_atomic(
            os.path.join(info, "exclude"), "".join(f"{name}/\n" for name in _NEVER).encode() + excluded, durable=False
        )
        self._top = checkout.top

    def close(self) -> None:
        self._scratch.cleanup()

    @cached_property
    def paths(self) -> list[str]:
        """Sorted, and relative to the target."""
        return sorted(
            prefix + path for prefix, listed in self._listings.items() for path in listed if not _SECRET.search(path)
        )

    def may_name(self, path: str) -> bool:
        """A file that is gone may be named too."""
        return path in self._known or not (_SECRET.search(path) or os.path.lexists(os.path.join(self.target, path)))

    def relative(self, given: str) -> str:
        """ "" for the target itself."""
        full = os.path.realpath(os.path.join(self.target, given.replace("\0", "")))
        if not is_inside(full, self.target):
            raise Refused(f"{given} is outside the target.")
        if _SECRET.search(path := os.path.relpath(full, self.target).replace(os.sep, "/")) or _SECRET.search(given):
            raise Refused(f"{given} is withheld, since such a file holds secrets.")
        return "" if path == "." else path

    def text(self, given: str) -> str:
        """Redacted, with every line in its place."""
        full = os.path.join(self.target, path := self.relative(given))
        if path not in self._known or not os.path.isfile(full):
            raise NotFound(f"{given} is not a file here, or is ignored by git.")
        if os.path.getsize(full) > MAX_FILE_BYTES:
            raise Invalid(f"{given} is larger than {MAX_FILE_BYTES >> 20} MiB.")
        decoded = files.decode(data := files.read_bytes(full) or b"")
        if b"\0" in data[:8000] and not decoded.bom:
            raise Invalid(f"{given} is binary.")
        return redact_in_place(decoded.text.replace("\r\n", "\n"))

    def matches(self, pattern: str, under: str) -> Iterator[tuple[str, int]]:
        """The path and number of each line that matches, in any case."""
        for prefix in self._listings:
            if f"{under}/".startswith(prefix) or prefix.startswith(f"{under}/") or not under:
                within = under.removeprefix(prefix) if under.startswith(prefix) else ""
                found = ((prefix + path, line) for path, line in self._grep(prefix, pattern, within or "."))
                yield from (each for each in found if each[0] in self._known)

    @cached_property
    def _known(self) -> set[str]:
        return set(self.paths)

    @cached_property
    def _listings(self) -> dict[str, list[str]]:
        """By the prefix of the target and of each repository nested in it, their files."""
        listings, waiting = {}, [""]
        while waiting:
            prefix = waiting.pop()
            listed = git.paths(
                self._folder(prefix), *self._within(prefix), "ls-files", "-z", "--others", "--exclude-standard"
            )
            listings[prefix] = [path for path in listed if path[-1] != "/"]
            waiting += [prefix + path for path in listed if path[-1] == "/" and path != "./"]
        return listings

    def _folder(self, prefix: str) -> str:
        return posixpath.join(self.target, prefix)

    def _within(self, prefix: str) -> list[str]:
        return [f"--git-dir={self._scratch.name}/.git", f"--work-tree={self._folder(prefix) if prefix else self._top}"]

    def _grep(self, prefix: str, pattern: str, under: str, syntax: str = "-P") -> Iterator[tuple[str, int]]:
        options = ["grep", "--untracked", "--no-color", "--no-full-name", "--no-column", "-Iinz", syntax, "-e", pattern]
        command, pipe = git.command(*self._within(prefix), *options, "--", under), subprocess.PIPE
        with subprocess.Popen(
            command, cwd=self._folder(prefix), env=git.environment(), stdout=pipe, stderr=pipe
        ) as process:
            (timer := threading.Timer(_GREP_SECONDS, process.kill)).start()
            try:
                for fields in (line.split(b"\0", 2) for line in process.stdout or ()):
                    if len(fields) == 3:
                        yield os.fsdecode(fields[0]), int(fields[1])
                error = process.communicate()[1].decode(errors="replace")
            finally:
                timer.cancel()
                process.kill()
        if "USE_LIBPCRE" in error:
            yield from self._grep(prefix, pattern, under, "-E")
        elif process.returncode not in (0, 1):
            raise Invalid(f"The search failed: {error.strip()[:200] or 'it took too long'}.")
