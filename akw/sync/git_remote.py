"""The vault's git repository, used only as a store and a carrier. git never touches a page, so a kill cannot either."""

import glob
import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterable, Mapping

from akw.base import files, git
from akw.base.errors import Conflict, Unavailable
from akw.base.text import clean, shorten
from akw.redaction.redact import redact

_BASE, _NEXT, _FETCHED = "refs/akw/base", "refs/akw/next", "refs/akw/fetched"
_NETWORK_SECONDS = 600
_PLAIN_REPOSITORY = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}  # Whatever git's defaults are.


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Repository:
    """Open it under the sync lock: it clears what a killed run left."""

    def __init__(self, folder: str, remote: str) -> None:
        self._folder, self._remote, self.branch = folder, remote, "main"
        for lock in glob.glob(os.path.join(glob.escape(folder), ".git/refs/akw/*.lock")):
            files.remove(lock)
        if not os.path.lexists(os.path.join(folder, ".git")):
            with tempfile.TemporaryDirectory(prefix=".akw-", dir=folder) as scratch:
                git.run(scratch, "init", "-q", more=_PLAIN_REPOSITORY)
                os.rename(os.path.join(scratch, ".git"), os.path.join(folder, ".git"))

    def fetch(self) -> str:
        """The remote's latest commit, or "" if it has none."""
        listed = self._remotely("ls-remote", "--symref", "--", self._remote, "HEAD", "refs/heads/*")
        branches = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listed)
        named = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listed)
        if not branches:
            self.branch = self._unborn_branch()
            return ""
        self.branch = next(name for name in (*named, "main", "master", *branches) if name in branches)
        self._remotely(
            "fetch", "-q", "--no-tags", "--no-auto-gc", "--", self._remote, f"+refs/heads/{self.branch}:{_FETCHED}"
        )
        return self._output("rev-parse", _FETCHED)

    def base(self, theirs: str) -> str:
        """The last commit that both sides had. A push may have landed just before a kill."""
        shared = [ref for ref in (_NEXT, _BASE, "HEAD") if theirs and self._is_ancestor(ref, theirs)]
        latest = next((ref for ref in shared if all(self._is_ancestor(other, ref) for other in shared)), "")
        if latest:
            return self._output("rev-parse", latest)
        return self._output("merge-base", "HEAD", theirs) if theirs else ""

    def tree(self, commit: str) -> dict[str, str]:
        """Each plain file's blob. A link is never taken from another machine."""
        return {path: blob for mode, blob, path in self._entries(commit) if mode.startswith("100")}

    def scripts(self, commit: str) -> set[str]:
        """The files that are executable."""
        return {path for mode, _, path in self._entries(commit) if mode == "100755"}

    def ignored(self, root: str) -> set[str]:
        """What the vault's own `.gitignore` files exclude."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-per-directory=.gitignore")
        return set(git.paths(root, f"--git-dir={os.path.join(self._folder, '.git')}", f"--work-tree={root}", *listing))

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted, found, at = list(dict.fromkeys(ids)), {}, 0
        if not wanted:
            return {}
        data = git.run(
            self._folder, "cat-file", "--batch", stdin="".join(f"{each}\n" for each in wanted).encode()
        ).stdout
        for each in wanted:
            start = data.index(b"\n", at) + 1
            at = start + int(data[at:start].split()[2]) + 1
            found[each] = data[start : at - 1]
        return found

    def push(self, parent: str, changes: Mapping[str, bytes | None], message: str) -> str:
        """One commit on top of theirs, so no earlier local state leaves. Raises `Conflict` if they moved on."""
        author = self._output("var", "GIT_COMMITTER_IDENT") or f"akw <akw@localhost> {int(time.time())} +0000"
        stream = [f"reset {_NEXT}\ncommit {_NEXT}\ncommitter {author}\n".encode(), _data(message.encode())]
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in changes.items():
            name = b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) + b'"'
            mode = (
                b"100755"
                if content and os.name == "posix" and os.stat(os.path.join(self._folder, path)).st_mode & 0o100
                else b"100644"
            )
            stream += [b"D %s\n" % name] if content is None else [b"M %s inline %s\n" % (mode, name), _data(content)]
        # Where the disk ignores case, git would take a page's old and new spellings for one, and drop both.
        self._checked(
            "-c",
            "core.ignoreCase=false",
            "fast-import",
            "--quiet",
            "--force",
            "--done",
            stdin=b"".join([*stream, b"done\n"]),
        )
        self._remotely("push", "-q", "--no-verify", "--", self._remote, f"{_NEXT}:refs/heads/{self.branch}")
        return self._output("rev-parse", _NEXT)

    def set_base(self, commit: str) -> None:
        self._checked("update-ref", _BASE, commit)

    def show_as_checkout(self, commit: str) -> None:
        """Only so that `git log` and `git status` make sense. Commits that a person made here are left as they are."""
        if not self._output("remote", "get-url", "origin"):
            self._output("remote", "add", "origin", "--", self._remote)
        if not git.head(self._folder):
            self._output("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        elif not self._is_ancestor("HEAD", commit):
            return
        self._output("update-ref", "HEAD", commit)
        self._output("read-tree", commit)

    def _entries(self, commit: str) -> list[tuple[str, str, str]]:
        """Mode, id and path."""
        return re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", self._checked("ls-tree", "-rz", commit)) if commit else []

    def _unborn_branch(self) -> str:
        """The branch that a clone of this empty remote would look for."""
        with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
            git.run(scratch, "clone", "-q", "--bare", "--", self._remote, ".")
            return git.output(scratch, "symbolic-ref", "--short", "HEAD") or self.branch

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return git.run(self._folder, "merge-base", "--is-ancestor", older, newer).returncode == 0

    def _output(self, *arguments: str) -> str:
        return git.output(self._folder, *arguments)

    def _checked(self, *arguments: str, stdin: bytes = b"") -> str:
        if (ran := git.run(self._folder, *arguments, stdin=stdin)).returncode:
            raise Unavailable(
                f"git failed: {_said(ran.stderr)}",
                hint="Your pages are unharmed. Mend that, and sync again.",
            )
        return os.fsdecode(ran.stdout)

    def _remotely(self, *arguments: str) -> str:
        if not (ran := git.run(self._folder, *arguments, timeout=_NETWORK_SECONDS)).returncode:
            return os.fsdecode(ran.stdout)
        if arguments[0] != "push":
            hint = "Nothing was changed. Check the address and your connection, then run `akw sync` again."
            raise Unavailable(f"The remote cannot be reached: {_said(ran.stderr)}", hint=hint)
        is_race = re.search(
            rb"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value", ran.stderr
        )
        hint = (
            "What others sent is merged, and your changes are kept here. Check your access, then run `akw sync` again."
        )
        raise (Conflict if is_race else Unavailable)(f"The push was rejected: {_said(ran.stderr)}", hint=hint)


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _said(stderr: bytes) -> str:
    return shorten(redact(clean(stderr.decode(errors="replace"))), 300)
