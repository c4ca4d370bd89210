"""The one write path: resolve, guard, redact, lock, record, write atomically."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext

from akw.base import files
from akw.base.errors import Conflict, Invalid, NotFound, Refused, Unavailable
from akw.base.locations import Locations
from akw.base.locks import locked
from akw.base.text import clean
from akw.journal import edits, shown
from akw.journal.database import Database
from akw.markdown import canvas, frontmatter
from akw.markdown.page import MAX_PAGE_BYTES, Page, Unreadable, page_from_bytes, read_page_bytes
from akw.redaction import known_secrets
from akw.redaction.redact import redact, secret_lines
from akw.vault import approval, guard, place, tiers
from akw.vault.guard import Actor
from akw.vault.scan import scan

_MAX_SECRET_WARNINGS = 5


def digest(data: bytes) -> str:
    """The hash by which history and the drafts know a page's content."""
    return hashlib.sha256(data).hexdigest()[:32]


def remove_empty_folders(root: str, path: str) -> None:
    """Remove the folders that a file's removal left empty. The vault's standard folders stay."""
    folder = path.rpartition("/")[0]
    while folder and not any(f"{standard}/".startswith(f"{folder}/") for standard in tiers.FOLDERS):
        try:
            os.rmdir(os.path.join(root, folder))
        except OSError:
            return
        folder = folder.rpartition("/")[0]


def every_page_as_bytes(root: str) -> Iterator[tuple[str, bytes]]:
    """Each page's path and content, in order of path. One that cannot be opened is passed over."""
    for path in sorted(scan(root).stamps):
        try:
            yield path, read_page_bytes(root, path)
        except (Unreadable, FileNotFoundError):
            continue


class Vault:
    """The pages of one data folder, as one actor sees them."""

    def __init__(
        self, locations: Locations, journal: Callable[[], Database], actor: Actor, *, wait: float, warnings: list[str]
    ) -> None:
        self.actor = actor
        self.warnings = warnings
        self._locations = locations
        self._journal = journal
        self._wait = wait
        self._change: Change | None = None

    @property
    def root(self) -> str:
        return self._locations.vault

    def resolve(self, path: str) -> str:
        """Where a path really leads, relative to the vault. Raises if that is outside it."""
        return guard.resolve(self.root, path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def read_bytes(self, path: str) -> bytes:
        try:
            return read_page_bytes(self.root, self.resolve(path))
        except FileNotFoundError:
            raise NotFound(f"Page not found: {clean(path)}", hint="Find its path with `akw search`.") from None

    def read(self, path: str) -> Page:
        return page_from_bytes(self.resolve(path), self.read_bytes(path))

    def read_to_edit(self, path: str) -> files.Decoded:
        """A page's text, for saving it again with changes. Raises `Invalid` for a page that is not UTF-8."""
        return files.decode_whole(self.read_bytes(path), clean(path))

    def vetted(self, text: str, *, where: str) -> str:
        """Text that the actor supplied, fit to store. An agent's is redacted; a person's only draws a warning."""
        if self.actor.is_agent:
            return self.redacted(text)
        for line, kind in secret_lines(text)[:_MAX_SECRET_WARNINGS]:
            self.warnings.append(f"Line {line} of {where} looks like a secret ({kind}). It was kept as you wrote it.")
        return self._without_known_secrets(text, "")

    def redacted(self, text: str, session_id: str = "") -> str:
        """Redact a text, and also remove the secrets that a session has shown: this one, or else the actor's."""
        return self._without_known_secrets(redact(text), session_id)

    def _without_known_secrets(self, text: str, session_id: str) -> str:
        session_id = session_id or self.actor.group_id or ""
        if not session_id:
            return text
        return known_secrets.without(text, shown.secret_marks(self._journal(), session_id))

    @contextmanager
    def change(self, summary: str, *, by_rule: bool = False) -> Iterator["Change"]:
        """Hold the vault's lock for writes that history shows as one. A change inside another joins it.

        `by_rule` is for pages that akw composes, and whose own rules the caller has checked. Without it, an agent may
        write only drafts.
        """
        outer = self._change
        change = Change(self, self._journal(), summary, by_rule, outer.id if outer else edits.new_id())
        self._change = change
        try:
            if outer:
                yield change
            else:
                root = self.root
                with locked(self._locations.vault_lock, wait=self._wait, what="the vault"):
                    place.require(self._locations)
                    if self.root != root:
                        raise Unavailable("The vault was moved just now.", hint="Try again.")
                    yield change
        finally:
            self._change = outer


class Change:
    """Writes made under the vault's lock."""

    def __init__(self, vault: Vault, db: Database, summary: str, by_rule: bool, change_id: str) -> None:
        self.id = change_id
        self.group_id = vault.actor.group_id
        self.undoes = ""
        self._vault = vault
        self._db = db
        self._summary = redact(clean(summary))
        self._by_rule = by_rule
        self._vouched: set[approval.Claim] = set()

    def vouch(self, properties: Mapping[str, object], quotation: str = "") -> None:
        """Let this change write these properties and this quotation for an agent, since akw has checked them."""
        self._vouched |= approval.claims_in(properties, quotation)

    def check_claims(self, path: str, data: bytes) -> None:
        """Raise if these bytes would let an agent decide on a page, or claim approval or evidence for it.

        They are parsed as a reader will parse them. A claim that the page makes already may stay. A decision may not,
        since it was made on other words.
        """
        if self._vault.actor.is_curator or not approval.is_read_at(path):
            return
        if self._by_rule and not path.startswith(tiers.WORK + "/"):
            return  # akw lays out such a page itself, and a hook that writes one must not wait for YAML.
        try:
            page = page_from_bytes(path, data)
        except Unreadable:
            return  # No reader takes anything from it either.
        claims = approval.claims_of(page) - self._vouched
        if not claims:
            return
        if self._vault.exists(path):
            claims -= approval.claims_of(self._vault.read(path))
        if claims:
            names = ", ".join(sorted({claim.name for claim in claims}))
            raise Refused(
                f"An agent cannot give {clean(path)} {names}: only the curator approves, and only akw finds evidence.",
                hint="Leave that out. For evidence, use `akw propose --quote`.",
            )
        if approval.decision_of(page) and tiers.tier_of(path) in tiers.REVIEWED:
            raise Refused(
                f"The curator has decided on {clean(path)} as it reads now, so an agent cannot change it.",
                hint="Run `akw review --apply` first.",
            )

    def create(self, path: str, content: str | bytes) -> str:
        """Add a page. Returns its resolved path."""
        path = self.free(path)
        data = _encoded(content)
        with self._recorded(path, "create", None, data):
            self._put(path, data)
        return path

    def restore(self, path: str, data: bytes) -> None:
        """Put back a page that was deleted, under the name that it had, whatever that was."""
        path = self._allowed(path)
        with self._recorded(path, "create", None, data):
            self._put(path, data)

    def replace(self, path: str, content: str | bytes, *, any_encoding: bool = False) -> str:
        """Replace a page's content. One that is not UTF-8 is refused, unless the caller handles `any_encoding`."""
        path = self._allowed(path)
        before = self._vault.read_bytes(path)
        if not any_encoding:
            files.decode_whole(before, clean(path))
        return self._update(path, before, _encoded(content))

    def edit(self, path: str, transform: Callable[[str, str], str]) -> str:
        """Replace a page by `transform(text, newline)`, in the encoding that it has."""
        path = self._allowed(path)
        before = self._vault.read_bytes(path)
        decoded = files.decode_whole(before, clean(path))
        return self._update(path, before, decoded.encode(transform(decoded.text, decoded.newline)))

    def set_properties(self, path: str, changes: Mapping[str, object]) -> str:
        """Set a page's properties, or remove those whose value is None. Returns its resolved path."""
        return self.edit(path, lambda text, newline: frontmatter.set_properties(text, changes, newline))

    def move(self, source: str, target: str, *, action: str = "move") -> str:
        """Move a page to a path that is free, and return that path. History records it as `action`."""
        source = self._allowed(source)
        data = self._vault.read_bytes(source)
        target = self.free(target, carried=source)
        if not self._by_rule:
            self.check_claims(target, data)
        with self._recorded(target, action, None, None, moved_from=source, after_hash=digest(data)):
            os.makedirs(os.path.dirname(self._full(target)), exist_ok=True)
            files.replace(self._full(source), self._full(target))
        return target

    def delete(self, path: str, *, keep: bool = True) -> str:
        """Remove a page. History keeps its content unless `keep` is off."""
        path = self._allowed(path)
        before = self._vault.read_bytes(path) if keep else None
        with self._recorded(path, "delete", before, None):
            os.unlink(self._full(path))
        return path

    def write_derived(self, path: str, data: bytes, *, durable: bool = True, replacing: bytes | None = None) -> None:
        """Write a page of which history keeps no copy, such as a session draft. Only its creation is noted.

        `replacing` is what the caller saw in the file. If a person has saved it since, `SavedMeanwhile` is raised.
        """
        path = self._allowed(path)
        if replacing is not None or self._vault.exists(path):
            before = self._vault.read_bytes(path) if replacing is None else replacing
            self._put(path, data, durable, replacing)
            edits.note_rewrite(self._db, clean(path), digest(before), digest(data))
        else:
            with self._recorded(path, "create", None, None):
                self._put(path, data, durable)

    def erase(self, path: str, *, noted_as: str = "") -> None:
        """Remove a page whose very name is to go. History says nothing of it, or only that `noted_as` was deleted.

        A folder that this empties goes too.
        """
        path = self._allowed(path)
        with self._recorded(noted_as, "delete", None, None) if noted_as else nullcontext():
            os.unlink(self._full(path))
        remove_empty_folders(self._vault.root, path)

    def rename_quietly(self, source: str, target: str) -> None:
        """Rename a page and record nothing, since its earlier name is to go."""
        os.rename(self._full(self._allowed(source)), self._full(self._allowed(target)))

    def free(self, path: str, carried: str = "") -> str:
        """Resolve a path, and raise unless a page can be put there. A page `carried` there may keep any name."""
        path = self._allowed(path)
        own_name = os.path.basename(carried).rpartition("__")[2]  # The archive puts `folder__` before a name.
        keeps_name = carried and os.path.basename(path).endswith(own_name)
        guard.check_new_name(self._vault.root, os.path.dirname(path) if keeps_name else path)
        folder, name = os.path.split(self._full(path))
        # Names that differ only in case are one file on macOS and Windows.
        if os.path.isdir(folder) and name.casefold() in map(str.casefold, os.listdir(folder)):
            raise Conflict(f"Page already exists: {clean(path)}", hint="Choose another path.")
        return path

    def _allowed(self, path: str) -> str:
        """The resolved path, if this change may write it."""
        path = self._vault.resolve(path)
        if not (self._by_rule or self._vault.actor.is_curator):
            guard.check_draft(path)
            guard.check_not_a_copy(path)
        return path

    def _full(self, path: str) -> str:
        return os.path.join(self._vault.root, path)

    def _update(self, path: str, before: bytes, data: bytes) -> str:
        if data != before:
            _check_canvas(path, data)
            with self._recorded(path, "update", before, data):
                self._put(path, data, replacing=before)
        return path

    def _put(self, path: str, data: bytes, durable: bool = True, replacing: bytes | None = None) -> None:
        if len(data) > MAX_PAGE_BYTES:
            raise Invalid(f"{path} would be larger than the limit of {MAX_PAGE_BYTES >> 20} MiB.", hint="Split it.")
        self.check_claims(path, data)
        os.makedirs(os.path.dirname(self._full(path)), exist_ok=True)
        files.write_atomic(self._full(path), data, durable=durable, replacing=replacing)

    @contextmanager
    def _recorded(
        self,
        path: str,
        action: str,
        before: bytes | None,
        after: bytes | None,
        moved_from: str = "",
        after_hash: str = "",
    ) -> Iterator[None]:
        """Record the write that is made inside this context, and withdraw the record if it fails.

        The record comes first, so that a kill cannot take the earlier content with it.
        """
        edit = edits.Edit(
            group_id=self.group_id,
            page_path=clean(path),
            tier=tiers.audit_tier(path),
            action=action,
            summary=self._summary,
            actor=self._vault.actor.name,
            moved_from=clean(moved_from),
            change_id=self.id,
            undoes=self.undoes,
            after_hash=digest(after) if after is not None else after_hash,
        )
        edits.add(self._db, edit, before, after)
        try:
            yield
        except Exception:
            edits.withdraw(self._db, edit.id)
            raise


def _check_canvas(path: str, data: bytes) -> None:
    """Raise if a canvas would stop being one. It is read as Markdown, but must never be saved as that."""
    if not path.endswith(canvas.ENDING):
        return
    try:
        canvas.as_markdown(files.decode(data).text)
    except ValueError:
        raise Invalid(
            f"{clean(path)} is a canvas, and this change would spoil its JSON.", hint="Edit it in Obsidian."
        ) from None


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="replace")
