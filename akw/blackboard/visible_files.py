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
_BINARY_TEST_BYTES = 8_000  # As git does, a file is taken as binary if these hold a NUL.
_ALWAYS_IGNORED = ("node_modules", ".venv", "__pycache__", ".hg", ".svn")
_SECRET_NAMES = (
    r"\.env(?!\.(?:example|sample|template)$)(?:[.-][^/]*)?",
    r"[^/]*\.env",
    r"\.envrc",
    r"\.(?:netrc|npmrc|pypirc|pgpass|htpasswd)",
    r"\.git-credentials",
    r"kubeconfig",
    r"id_(?:rsa|dsa|ecdsa|ed25519)[^/]*",
    r"\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|xml))?",
    r"service[-_]account[^/]*\.json",
    r"[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate(?:\.backup)?)",
)
_SECRET_FOLDERS = r"\.(?:ssh|aws|gnupg|kube|secrets)"
_SECRET_PATH = re.compile(rf"(?i)(?:^|/)(?:{'|'.join(_SECRET_NAMES)})$|(?:^|/){_SECRET_FOLDERS}/")


class Tree:
    """The visible files of a target folder. Close it after use.

    git does the listing and searching, through an empty repository of our own, so the target need not be one.
    """

    def __init__(self, target: str) -> None:
        self.target = os.path.realpath(target)
        checkout = Checkout(self.target)
        self._top = checkout.top
        self._scratch = tempfile.TemporaryDirectory(prefix="akw-")
        git.run(self._scratch.name, "init", "-q", "--template=")
        excludes = "".join(f"{name}/\n" for name in _ALWAYS_IGNORED).encode()
        if checkout.is_git:
            excludes += _private_excludes(self.target)
        info = os.path.join(self._scratch.name, ".git", "info")
        os.mkdir(info)
        files.write_atomic(os.path.join(info, "exclude"), excludes, durable=False)

    def close(self) -> None:
        self._scratch.cleanup()

    @cached_property
    def paths(self) -> list[str]:
        """The paths of the visible files, sorted and relative to the target."""
        visible = []
        for prefix, listed in self._listings.items():
            visible += [prefix + path for path in listed if not _SECRET_PATH.search(path)]
        return sorted(visible)

    def may_name(self, path: str) -> bool:
        """Whether the model may be told of a path: that of a visible file, or of one that is gone and was no secret."""
        if path in self._visible:
            return True
        return not _SECRET_PATH.search(path) and not os.path.lexists(os.path.join(self.target, path))

    def relative(self, given: str) -> str:
        """A model's path, resolved and relative to the target, which is "". Raises `Refused` if it is out of bounds."""
        full = os.path.realpath(os.path.join(self.target, given.replace("\0", "")))
        if not is_inside(full, self.target):
            raise Refused(f"{given} is outside the target.")
        path = os.path.relpath(full, self.target).replace(os.sep, "/")
        if _SECRET_PATH.search(path) or _SECRET_PATH.search(given):
            raise Refused(f"{given} is withheld, since such a file holds secrets.")
        return "" if path == "." else path

    def text(self, given: str) -> str:
        """A visible file's text, redacted in a way that keeps every line in its place."""
        path = self.relative(given)
        full = os.path.join(self.target, path)
        if path not in self._visible or not os.path.isfile(full):
            raise NotFound(f"{given} is not a file here, or is ignored by git.")
        if os.path.getsize(full) > MAX_FILE_BYTES:
            raise Invalid(f"{given} is larger than {MAX_FILE_BYTES >> 20} MiB.")
        data = files.read_bytes(full) or b""
        decoded = files.decode(data)
        if b"\0" in data[:_BINARY_TEST_BYTES] and not decoded.bom:
            raise Invalid(f"{given} is binary.")
        return redact_in_place(decoded.text.replace("\r\n", "\n"))

    def matches(self, pattern: str, under: str) -> Iterator[tuple[str, int]]:
        """The path and number of each line that matches, in any case, in the file or folder `under`."""
        for prefix in self._listings:
            if under.startswith(prefix):
                within = under.removeprefix(prefix)  # The search is of a part of this repository.
            elif not under or prefix.startswith(f"{under}/"):
                within = ""  # The search takes in all of this repository.
            else:
                continue
            for path, number in self._grep(prefix, pattern, within or "."):
                if prefix + path in self._visible:
                    yield prefix + path, number

    @cached_property
    def _visible(self) -> set[str]:
        return set(self.paths)

    @cached_property
    def _listings(self) -> dict[str, list[str]]:
        """The files of the target and of each repository nested in it, by prefix: "" or a path that ends in a slash."""
        listings = {}
        waiting = [""]
        while waiting:
            prefix = waiting.pop()
            listed = git.paths(
                self._folder(prefix), *self._git_options(prefix), "ls-files", "-z", "--others", "--exclude-standard"
            )
            # git lists a nested repository as a folder, and does not look inside.
            listings[prefix] = [path for path in listed if not path.endswith("/")]
            waiting += [prefix + path for path in listed if path.endswith("/") and path != "./"]
        return listings

    def _folder(self, prefix: str) -> str:
        return posixpath.join(self.target, prefix)

    def _git_options(self, prefix: str) -> list[str]:
        """Point git at our repository. The target's work tree is its whole checkout, whose ignore files all count."""
        work_tree = self._folder(prefix) if prefix else self._top
        return [f"--git-dir={self._scratch.name}/.git", f"--work-tree={work_tree}"]

    def _grep(self, prefix: str, pattern: str, under: str, syntax: str = "-P") -> Iterator[tuple[str, int]]:
        """Stream one repository's matches from `git grep`, which is killed if it takes too long."""
        options = ["grep", "--untracked", "--no-color", "--no-full-name", "--no-column", "-Iinz", syntax, "-e", pattern]
        command = git.command(*self._git_options(prefix), *options, "--", under)
        with subprocess.Popen(
            command, cwd=self._folder(prefix), env=git.environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            timer = threading.Timer(_GREP_SECONDS, process.kill)
            timer.start()
            try:
                for line in process.stdout or ():
                    fields = line.split(b"\0", 2)
                    if len(fields) == 3:
                        path, number, _ = fields
                        yield os.fsdecode(path), int(number)
                _, stderr = process.communicate()
            finally:
                timer.cancel()
                process.kill()
        error = stderr.decode(errors="replace")
        if "USE_LIBPCRE" in error:  # This git was built without Perl's regular expressions.
            yield from self._grep(prefix, pattern, under, "-E")
        elif process.returncode not in (0, 1):
            raise Invalid(f"The search failed: {error.strip()[:200] or 'it took too long'}.")


def _private_excludes(target: str) -> bytes:
    """The ignore rules in the target's own repository, which ours would not see."""
    path = git.output(target, "rev-parse", "--git-path", "info/exclude")
    if not path:
        return b""
    return files.read_bytes(os.path.join(target, path)) or b""
