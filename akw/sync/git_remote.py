"""The vault's git repository, used only as a store and a carrier. git never touches a page, so a kill cannot either."""

import glob
import hashlib
import os
import re
import stat
import tempfile
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from akw.base import files, git
from akw.base.errors import Conflict, Unavailable
from akw.base.identity import Identity, as_name
from akw.base.text import clean, shorten
from akw.redaction.redact import redact

_BASE = "refs/akw/base"  # The last commit that this machine took in or pushed.
_NEXT = "refs/akw/next"  # The commit that is being pushed.
_FETCHED = "refs/akw/fetched"  # The remote's latest commit.

_NOBODY = "akw"  # The author where no name is known.
_MACHINE = "Machine: "  # This line of a commit's message names the machine. Release 0.3.0 wrote none.

_NETWORK_SECONDS = 600
_PLAIN_REPOSITORY = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}  # Whatever git's defaults are.
_PUSHED_MEANWHILE = rb"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value"


class _TreeEntry(NamedTuple):
    mode: str
    blob: str
    path: str


def blob_id(data: bytes) -> str:
    """The id that git gives a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Repository:
    """The repository in a folder, which is made if need be, and its remote.

    Open it under the sync lock, because it clears the git locks that a killed run left.
    """

    def __init__(self, folder: str, remote: str, identity: Identity) -> None:
        self.identity = identity
        self._folder = folder
        self._remote = remote
        self.branch = "main"
        self._trees: dict[str, list[_TreeEntry]] = {}
        for lock in glob.glob(os.path.join(glob.escape(folder), ".git/refs/akw/*.lock")):
            files.remove(lock)
        if not os.path.lexists(os.path.join(folder, ".git")):
            with tempfile.TemporaryDirectory(prefix=".akw-", dir=folder) as scratch:
                git.run(scratch, "init", "-q", more=_PLAIN_REPOSITORY)
                os.rename(os.path.join(scratch, ".git"), os.path.join(folder, ".git"))

    def fetch(self) -> str:
        """Choose the remote's branch and fetch it. Returns its latest commit, or "" if it has none."""
        listed = self._ask_remote("ls-remote", "--symref", "--", self._remote, "HEAD", "refs/heads/*")
        heads: list[tuple[str, str]] = re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listed)
        branches = {name: commit for commit, name in heads}
        if not branches:
            self.branch = self._unborn_branch()
            return ""
        default = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listed)
        preferred = [name for name in (*default, "main", "master") if name in branches]
        self.branch = preferred[0] if preferred else next(iter(branches))
        if branches[self.branch] in self._commits_at(_BASE):
            return branches[self.branch]  # Nothing is new, so the remote need not be asked again.
        refspec = f"+refs/heads/{self.branch}:{_FETCHED}"
        self._ask_remote("fetch", "-q", "--no-tags", "--no-auto-gc", "--", self._remote, refspec)
        return self._output("rev-parse", _FETCHED)

    def base(self, theirs: str) -> str:
        """The last commit that both sides had, or "" if there is none."""
        if not theirs:
            return ""
        # The commit that was being pushed counts too: it may have landed just before a kill.
        shared = [commit for commit in self._commits_at(_NEXT, _BASE, "HEAD") if self._is_ancestor(commit, theirs)]
        for commit in shared:
            if all(self._is_ancestor(other, commit) for other in shared):
                return commit
        return self._output("merge-base", "HEAD", theirs)

    def tree(self, commit: str) -> dict[str, str]:
        """By path, the blob id of each plain file in a commit. A link is never taken from another machine."""
        return {entry.path: entry.blob for entry in self._entries(commit) if entry.mode.startswith("100")}

    def scripts(self, commit: str) -> set[str]:
        """The paths of a commit's executable files."""
        return {entry.path for entry in self._entries(commit) if entry.mode == "100755"}

    def ignored(self, root: str) -> set[str]:
        """The paths that the vault's own `.gitignore` files exclude."""
        places = (f"--git-dir={os.path.join(self._folder, '.git')}", f"--work-tree={root}")
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-per-directory=.gitignore")
        return set(git.paths(root, *places, *listing))

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The content of each of these blobs, by its id."""
        wanted = list(dict.fromkeys(ids))
        if not wanted:
            return {}
        request = "".join(f"{blob}\n" for blob in wanted).encode()
        answer = git.run(self._folder, "cat-file", "--batch", stdin=request).stdout
        # For each blob, git gives the line "ID blob SIZE", the content, and a line end.
        found = {}
        position = 0
        for blob in wanted:
            start = answer.index(b"\n", position) + 1
            size = int(answer[position:start].split()[2])
            found[blob] = answer[start : start + size]
            position = start + size + 1
        return found

    def seen_before(self, commit: str, listing: Mapping[str, str]) -> set[str]:
        """Those of these paths that had the given blob id at some time in a commit's history."""
        if not listing:
            return set()
        request = "".join(f"{blob}\n" for blob in listing.values()).encode()
        if " blob " not in self._checked("cat-file", "--batch-check", stdin=request):
            return set()  # All of it is new, as it mostly is, so the history need not be read.
        commits = self._checked("rev-list", commit).encode()
        changes = self._checked("diff-tree", "--stdin", "-r", "-z", "-m", "--root", "--no-renames", stdin=commits)
        versions = re.findall(r":\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0", changes)
        return {path for blob, path in versions if listing.get(path) == blob}

    def changed_by(self, commit: str, path: str, word: str = "") -> Identity:
        """Who last changed or deleted a file in a commit's history. With `word`, only a line that has it counts."""
        only = ("-i", f"-G{word}") if word else ()
        shown = self._output("log", "-1", "--no-show-signature", "--format=%an%n%b", *only, commit, "--", path)
        author, *lines = shown.split("\n")
        machines = [line.removeprefix(_MACHINE) for line in lines if line.startswith(_MACHINE)]
        return Identity("" if author == _NOBODY else as_name(author), as_name(machines[-1]) if machines else "")

    def is_by_another(self, commit: str, path: str, word: str) -> bool:
        """Whether it is known that another person wrote a file's line that has this word."""
        git_name = as_name(self._committer().partition(" <")[0])
        return self.changed_by(commit, path, word).person not in ("", self.identity.person, git_name)

    def push(self, parent: str, changes: Mapping[str, bytes | None], subject: str, trailers: list[str]) -> str:
        """Push one commit on top of theirs, so that no earlier local state leaves. Returns its id.

        Raises `Conflict` if another machine has pushed since the fetch.
        """
        message = "\n".join([f"{subject} from {self.identity}", "", _MACHINE + self.identity.machine, *trailers, ""])
        stream = self._import_stream(parent, changes, message)
        # Where the disk ignores case, git would take a page's old and new spellings for one, and drop both.
        self._checked("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--force", "--done", stdin=stream)
        refspec = f"{_NEXT}:refs/heads/{self.branch}"
        ran = git.run(self._folder, "push", "-q", "--no-verify", "--", self._remote, refspec, timeout=_NETWORK_SECONDS)
        if ran.returncode:
            error = Conflict if re.search(_PUSHED_MEANWHILE, ran.stderr) else Unavailable
            raise error(
                f"The push was rejected: {_complaint(ran.stderr)}",
                hint="What others sent is merged, and your changes are kept here. "
                "Check your access, then run `akw sync` again.",
            )
        return self._output("rev-parse", _NEXT)

    def set_base(self, commit: str) -> None:
        """Record the commit that the next sync will compare both sides with."""
        self._checked("update-ref", _BASE, commit)

    def show_as_checkout(self, commit: str) -> None:
        """Point HEAD at a commit, only so that `git log` and `git status` make sense. A person's own commits stay."""
        if not self._output("remote", "get-url", "origin"):
            self._output("remote", "add", "origin", "--", self._remote)
        head = git.head(self._folder)
        if not head:
            self._output("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        elif not self._is_ancestor(head, commit):
            return
        self._output("update-ref", "HEAD", commit)
        self._output("read-tree", commit)

    def _import_stream(self, parent: str, changes: Mapping[str, bytes | None], message: str) -> bytes:
        """The commands from which `git fast-import` makes the next commit."""
        committer = self._committer()
        author = f"{self.identity.person or _NOBODY} <{committer.partition('<')[2]}"
        opening = f"reset {_NEXT}\ncommit {_NEXT}\nauthor {author}\ncommitter {committer}\n"
        stream = [opening.encode(errors="replace"), _data_command(message.encode())]
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in changes.items():
            if content is None:
                stream.append(b"D %s\n" % _quoted(path))
            else:
                mode = b"100755" if content and self._is_executable(path) else b"100644"
                stream += [b"M %s inline %s\n" % (mode, _quoted(path)), _data_command(content)]
        stream.append(b"done\n")
        return b"".join(stream)

    def _committer(self) -> str:
        """git's line for the committer: a name, an address and the time."""
        stated = clean(self._output("var", "GIT_COMMITTER_IDENT"))
        return stated or f"{self.identity.person or _NOBODY} <akw@localhost> {int(time.time())} +0000"

    def _is_executable(self, path: str) -> bool:
        return os.name == "posix" and bool(os.stat(os.path.join(self._folder, path)).st_mode & stat.S_IXUSR)

    def _entries(self, commit: str) -> list[_TreeEntry]:
        if not commit:
            return []
        if commit not in self._trees:
            listed = re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", self._checked("ls-tree", "-rz", commit))
            self._trees[commit] = [_TreeEntry(*fields) for fields in listed]
        return self._trees[commit]

    def _commits_at(self, *refs: str) -> list[str]:
        """The commits that these refs point at, each once. A ref that is missing is left out."""
        request = "".join(f"{ref}\n" for ref in refs).encode()
        answer = git.run(self._folder, "cat-file", "--batch-check", stdin=request).stdout
        return list(dict.fromkeys(re.findall(r"(?m)^(\w+) commit ", os.fsdecode(answer))))

    def _unborn_branch(self) -> str:
        """The branch that a clone of this empty remote would look for."""
        with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
            git.run(scratch, "clone", "-q", "--bare", "--", self._remote, ".")
            return git.output(scratch, "symbolic-ref", "--short", "HEAD") or self.branch

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or git.run(self._folder, "merge-base", "--is-ancestor", older, newer).returncode == 0

    def _output(self, *arguments: str) -> str:
        return git.output(self._folder, *arguments)

    def _checked(self, *arguments: str, stdin: bytes = b"") -> str:
        """The output of a local git command that must succeed."""
        ran = git.run(self._folder, *arguments, stdin=stdin)
        if ran.returncode:
            raise Unavailable(
                f"git failed: {_complaint(ran.stderr)}", hint="Your pages are unharmed. Mend that, and sync again."
            )
        return os.fsdecode(ran.stdout)

    def _ask_remote(self, *arguments: str) -> str:
        """The output of a git command that reads from the remote."""
        ran = git.run(self._folder, *arguments, timeout=_NETWORK_SECONDS)
        if ran.returncode:
            raise Unavailable(
                f"The remote cannot be reached: {_complaint(ran.stderr)}",
                hint="Nothing was changed. Check the address and your connection, then run `akw sync` again.",
            )
        return os.fsdecode(ran.stdout)


def _data_command(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    """A path for `git fast-import`, with every byte as an octal escape so that any name is safe."""
    return b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) + b'"'


def _complaint(stderr: bytes) -> str:
    """What git said, on one short line and without secrets."""
    return shorten(redact(clean(stderr.decode(errors="replace"))), 300)
