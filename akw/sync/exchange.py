"""One round of a sync: merging what the remote has into the vault, and pushing the result."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from akw.base.text import clean, count
from akw.capture import rollback
from akw.capture.catch_up import catch_up
from akw.forget import again, kept_copies
from akw.journal import notes
from akw.pages import archive
from akw.projects import project_page
from akw.review import obsidian
from akw.rules import arrivals
from akw.sync import disk, forgotten, incoming, losses, outgoing, personal_pages, unshared_links
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import Repository
from akw.sync.personal_pages import Split
from akw.sync.removals import Removals
from akw.sync.rewritten import Rewritten
from akw.vault import conflict_copy, lesson_turn, tombstones
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

Answer = Literal["delete", "keep"]
"""What a person says to a mass deletion."""


@dataclass
class Versions:
    """The two sides of a conflict. Each is by a person on a machine, and the page's may be its deletion."""

    path: str
    page_by: str
    copy: str
    copy_by: str


@dataclass
class Synced:
    """What a sync did, or on a dry run would do."""

    remote: str
    sessions: bool
    dry_run: bool
    pulled: list[str] = field(default_factory=list)
    pushed: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    awaiting_confirmation: list[str] = field(default_factory=list)
    """The pages of forgotten sessions that stay for now, because a person edited them here."""
    removed: list[str] = field(default_factory=list)
    """The files that were removed here, and that `akw memory undo` brings back."""
    rules: list[str] = field(default_factory=list)
    """A sentence on each rule that arrived and will refuse tool calls."""
    personal: bool = False
    """Whether personal pages are shared too."""
    withdrawn: list[str] = field(default_factory=list)
    """The files that were taken off the remote because they are personal now."""
    versions: list[Versions] = field(default_factory=list)
    """Whose version is whose, in each of the `conflicts`."""


class _Listings(NamedTuple):
    """The vault's files in the last shared state, here and on the remote."""

    base: Listing
    ours: Listing
    theirs: Listing
    left_out: set[str]
    """Their files that this disk cannot hold, which are in neither `base` nor `theirs`."""
    personal: Split
    """Another person's personal files are not in `theirs`, so a copy that is here counts as deleted there."""


class Exchange:
    """The rounds of one sync, which add what they do to `done`. `head` is the remote's latest commit, or ""."""

    def __init__(
        self, space: Workspace, store: Repository, done: Synced, answer: Answer | None, list_name: str
    ) -> None:
        self._space = space
        self._store = store
        self._done = done
        self._answer = answer
        self._root = space.locations.vault
        self._removals = Removals(space)
        self._finder = personal_pages.Finder(space, store)
        self._list_name = list_name
        self._kept_here: set[str] = set()

    def run(self, head: str, announce: Callable[[str], None] | None) -> None:
        """Take in and push, once. Raises `Conflict` if either side changed meanwhile."""
        done = self._done
        leaving, own_list = (self._preview(head), {}) if done.dry_run else self._update_vault(head)
        listed_at = losses.now()
        if announce:
            announce(outgoing.describe(leaving, done.remote, sessions=done.sessions, personal=done.personal))
        outgoing.refuse_secrets(leaving)
        if not done.dry_run:
            self._push(head, leaving, own_list)
            losses.note_sync(self._space, listed_at)
            personal_pages.note_kept(self._space, self._kept_here)
        done.pushed = sorted(map(clean, leaving))

    def _preview(self, head: str) -> Writes:
        """Note what would be taken in, and return what would leave."""
        space = self._space
        done = self._done
        base, ours, theirs, _, personal = self._listings(head)
        base = self._guarded_base(head, base, ours, theirs)
        clashes = {} if done.personal else self._finder.clashes(base, ours, theirs)
        for old, new in clashes.items():
            space.remarks.append(clean(f"A teammate's page would arrive at {old}, and your personal one become {new}."))
        renamed = {path for path, page in self._finder.here(ours, theirs).items() if page in clashes}
        ours = _without(ours, renamed)
        personal = Split(personal.own - renamed, personal.foreign)
        planned = incoming.plan(self._root, self._store, base, ours, theirs, personal.own)
        done.pulled = sorted(map(clean, planned.writes))
        self._label_conflicts(head, planned, ())
        personal.own.update(kept.copy for kept in planned.conflicts if kept.page in personal.own)
        project_pages = project_page.unpublished(space, with_sessions=done.sessions, withheld=personal.own | renamed)
        unwritten: Writes = {**project_pages, **planned.writes}
        unwritten |= personal_pages.without_successions(self._root, unwritten, ours, personal.own | personal.foreign)
        leaving = outgoing.plan(space, self._store, ours, theirs, unwritten, personal, sessions=done.sessions)
        done.withdrawn = personal_pages.withdrawn(self._root, self._store, personal.own, theirs, leaving)
        if any(path.startswith(tombstones.FOLDER) for path in planned.writes):
            space.remarks.append("What another machine forgot would also be removed here, for good.")
        return leaving

    def _update_vault(self, head: str) -> tuple[Writes, Writes]:
        """Write the drafts that are due, their changes and our project pages.

        Returns the files that are to leave, and the change to our list of unshared links.
        """
        space = self._space
        done = self._done
        root = self._root
        catch_up(space)
        # A decision that left undone would be carried out by a teammate's machine, and bear that person's name.
        space.remarks += [applied.sentence for applied in obsidian.apply(space)]
        with space.vault.change("Sync", by_rule=True) as change:
            lesson_turn.take_off_curated(self._root, change)
            theirs, foreign = self._take_in(head)
            if again.carry_out(space):
                space.remarks.append(
                    "The vault was an older copy. What was forgotten or purged since is removed again."
                )
            ours = disk.listing(root, space.remarks)
            own = set() if done.personal else set(self._finder.here(ours, theirs))
            self._kept_here = own
            is_changed = personal_pages.move_successions(space, ours, own | foreign)
            if project_page.publish(space, with_sessions=done.sessions, withheld=own) or is_changed:
                ours = disk.listing(root, space.remarks)
            leaving = outgoing.plan(space, self._store, ours, theirs, {}, Split(own, foreign), sessions=done.sessions)
            done.withdrawn = personal_pages.withdrawn(root, self._store, own, theirs, leaving)
            forgotten.note_edits(space, leaving, theirs)
            unshared_links.take_in(root, self._store, theirs, foreign)
            return leaving, unshared_links.publish(root, self._list_name, ours, theirs, leaving)

    def _push(self, head: str, leaving: Writes, own_list: Writes) -> None:
        if leaving or own_list:
            subject = f"Sync {count(len(leaving), 'file')}"
            trailers = [
                conflict_copy.trailer(versions.copy, conflict_copy.Sides(versions.page_by, versions.copy_by))
                for versions in self._done.versions
                if leaving.get(versions.copy) is not None
            ]
            head = self._store.push(head, leaving | own_list, subject, trailers)
            self._store.set_base(head)
        if head:
            self._store.show_as_checkout(head)

    def _take_in(self, head: str) -> tuple[Listing, set[str]]:
        """Write their changes here, and remove what they forgot. Returns their listing, and others' personal files."""
        space = self._space
        root = self._root
        base, ours, theirs, left_out, personal = self._listings(head)
        noted_before = _noted_left_out(space)
        has_new_tombstones = any(path.startswith(tombstones.FOLDER) for path in (ours | theirs).keys() - base.keys())
        base = self._guarded_base(head, base, ours, theirs)
        if rollback.undone_tombstones(space.reader, root):
            rollback.keep_tombstones(space.journal, space.vault)
            ours = disk.listing(root, space.remarks)
        if incoming.rename_clashing_plans(space, self._store, base, ours, theirs):
            ours = disk.listing(root, space.remarks)
        if personal.own and self._finder.make_way(base, ours, theirs):
            ours = disk.listing(root, space.remarks)
            personal = Split(set(self._finder.here(ours, theirs)) - (personal.foreign - personal.own), personal.foreign)
        # Until the base has moved, the files that were left out before are still missing here.
        _note_left_out(space, left_out | (personal.foreign - ours.keys()) | _noted_left_out(space))
        if personal.foreign - noted_before:
            space.remarks.append(
                "Another machine shares personal pages, which are left on the remote. "
                "If they are yours, and the remote is too, add --personal."
            )

        # Tombstones come first: they say which of the other changes are moot, and which deletions must wait.
        arrived = self._take_in_tombstones(base, ours, theirs)
        if arrived:
            ours = disk.listing(root, space.remarks)
        known = tombstones.load(root)
        edited = self._edited_and_forgotten(head, known, base, ours)

        # Forgetting a text renames and rewrites pages, so all three sides must be without it when they are compared.
        texts = forgotten.new_texts(space, known) if theirs != base else Tombstones()
        listed = ours
        if texts.texts:
            new_paths = forgotten.erase_texts(space, texts)
            edited = {new_paths.get(path, path) for path in edited}
            ours = disk.listing(root, space.remarks)
        shared = Rewritten(root, self._store, texts, base, listed, ours, theirs)
        planned = incoming.plan(root, shared, shared.base, ours, shared.theirs, personal.own)
        doomed = forgotten.pages_among(root, known, ours)
        self._label_conflicts(head, planned, doomed)

        wanted = {
            path: data
            for path, data in planned.writes.items()
            if path not in doomed and not forgotten.is_forgotten(known, path, data)
        }
        self._removals.expect(wanted, ours, known)
        self._done.rules += arrivals.note(space, wanted)  # First, so that a kill cannot let one block unannounced.
        disk.write(root, wanted, ours, self._store.scripts(head), before_replacing=self._removals.record)
        self._done.removed = sorted(self._removals.paths)
        if has_new_tombstones:
            kept_copies.erase_all(space.journal, space.vault, known)
        self._done.forgotten += forgotten.carry_out(space, known, doomed, edited)
        if head:
            self._store.set_base(head)
        _note_left_out(space, left_out | personal.foreign)

        self._done.pulled += sorted(map(clean, wanted.keys() | arrived))
        self._done.awaiting_confirmation = sorted(edited)
        if wanted:
            archive.reconcile(space)
        project_page.adopt(space)
        return theirs, personal.foreign

    def _label_conflicts(self, head: str, planned: incoming.Incoming, doomed: Collection[str]) -> None:
        """Say whose version is whose, on each planned conflict copy and in the result."""
        us = str(self._store.identity)
        for kept in planned.conflicts:
            them = str(self._store.changed_by(head, kept.their_path))
            sides = conflict_copy.Sides(them, us) if kept.is_ours else conflict_copy.Sides(us, them)
            planned.writes[kept.copy] = conflict_copy.labelled(kept.copy, planned.writes[kept.copy] or b"", sides)
            versions = Versions(clean(kept.page), sides.page_by, clean(kept.copy), sides.copy_by)
            if kept.page not in doomed and versions not in self._done.versions:
                self._done.conflicts.append(versions.path)
                self._done.versions.append(versions)

    def _take_in_tombstones(self, base: Listing, ours: Listing, theirs: Listing) -> set[str]:
        """Write their changes to the tombstones, and return the paths written."""
        root = self._root
        sides = [_tombstones_in(listing) for listing in (base, ours, theirs)]
        writes = incoming.plan(root, self._store, *sides).writes
        unsent = [disk.read(root, path) for path in _tombstones_in(ours).keys() - base.keys()]
        undone = rollback.undone_tombstones(self._space.reader, root)
        _look_again_for_texts(self._space, [*writes.values(), *unsent, *undone.values()])
        disk.write(root, writes, ours, executable=())
        return set(writes)

    def _edited_and_forgotten(self, head: str, known: Tombstones, base: Listing, ours: Listing) -> set[str]:
        """The pages of forgotten sessions that a person has edited here."""
        space = self._space
        returned = again.returned_sessions(space, again.undone(space))
        paths = forgotten.pages_among(self._root, known, ours).keys() - returned.keys()
        # A restored vault has no base, but the remote's history still tells what was shared.
        unlisted = {path: ours[path] for path in paths if path not in base}
        once_shared = self._store.seen_before(head, unlisted) if head else set()
        return forgotten.edited_here(space, paths, base | {path: ours[path] for path in once_shared})

    def _guarded_base(self, head: str, base: Listing, ours: Listing, theirs: Listing) -> Listing:
        """The base to merge against, in which what must be kept does not count as deleted. It may raise `Stopped`."""
        base = losses.base_that_keeps_tombstones(self._store, self._root, base, ours, theirs)
        if self._answer == "delete":
            return base
        # A page whose personal mark was removed may be as it was once shared, and yet is no older copy.
        unmarked = personal_pages.kept_before(self._space, ours.keys() - base.keys())
        survey = losses.Survey(self._space, self._store, base, _without(ours, unmarked), theirs)
        sent = survey.sent(head, sessions=self._done.sessions)
        received = survey.received()
        must_ask = sent.needs_consent or received.needs_consent
        if self._answer == "keep":
            for side, lost in ((ours, sent), (theirs, received)):
                # If one side lost much, the other's few deletions are meant.
                if lost.needs_consent or not must_ask:
                    base = losses.base_that_keeps(base, side, lost)
        elif must_ask and self._done.dry_run:
            self._space.remarks.append(f"A real sync will ask first. {losses.describe(sent, received)}")
        elif must_ask:
            raise losses.Stopped(
                losses.describe(sent, received),
                hint="Nothing was changed. Run `akw sync --keep-pages` to keep these files and get them back, "
                "or `akw sync --yes` to go ahead.",
            )
        return base

    def _listings(self, head: str) -> _Listings:
        space = self._space
        base_commit = self._store.base(head)
        base = _without(self._store.tree(base_commit), _noted_left_out(space))
        ours = disk.listing(self._root, space.remarks)
        theirs = self._store.tree(head)
        reasons = disk.cannot_hold(self._root, base, ours, theirs)
        space.remarks += [f"{path} is left on the remote: {why}. Rename it there." for path, why in reasons.items()]
        personal = Split(set(), set()) if self._done.personal else self._finder.split(base_commit, base, ours, theirs)
        theirs = _without(theirs, reasons.keys() | personal.foreign)
        not_at_stake = (personal.foreign - ours.keys()) | (personal.own - theirs.keys())
        return _Listings(_without(base, reasons.keys() | not_at_stake), ours, theirs, set(reasons), personal)


def _tombstones_in(listing: Listing) -> Listing:
    return {path: blob for path, blob in listing.items() if path.startswith(tombstones.FOLDER)}


def _look_again_for_texts(space: Workspace, contents: list[bytes | None]) -> None:
    """Treat these tombstones as not yet carried out. The side that lacked one may still have its text."""
    if not contents:
        return
    words = {word for data in contents for word in (data or b"").split()}
    salts = notes.get(space.reader, notes.FORGOTTEN_TEXTS).split()
    notes.put(space.journal, notes.FORGOTTEN_TEXTS, " ".join(salt for salt in salts if salt.encode() not in words))


def _note_left_out(space: Workspace, paths: set[str]) -> None:
    """Remember their files that this disk cannot hold, since a file that was never here must not count as deleted."""
    notes.put(space.journal, notes.SYNC_LEFT_OUT, json.dumps(list(paths)))


def _noted_left_out(space: Workspace) -> set[str]:
    return set(json.loads(notes.get(space.reader, notes.SYNC_LEFT_OUT) or "[]"))


def _without(listing: Listing, paths: Collection[str]) -> Listing:
    return {path: blob for path, blob in listing.items() if path not in paths}
