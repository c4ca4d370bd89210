"""`akw doctor`: checking each thing that capture and search depend on, and mending the journal."""

import os
import sqlite3
from collections.abc import Iterator

from akw import data_folder
from akw.agent_knowledge import migrate
from akw.base import clock, files
from akw.base.errors import AkwError
from akw.base.old_encodings import decode_old
from akw.base.text import clean, count, shorten
from akw.capture.catch_up import catch_up
from akw.doctor import hook_failures
from akw.doctor.check import OK, PROBLEM, WARNING, Check
from akw.install import sandbox
from akw.journal import database, salvage, sessions, spool
from akw.search import refresh
from akw.vault import place
from akw.vault.store import every_page_as_bytes
from akw.workspace import Workspace

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def fix(space: Workspace) -> list[str]:
    """Rebuild a damaged journal from what can be read, and return what was done.

    A journal that is only busy, read-only or from a newer akw is left alone.
    """
    is_damaged = _is_journal_damaged(space)
    space.close()
    if not is_damaged:
        return []
    aside, turns = salvage.rebuild(space.locations)
    catch_up(space)
    hook_failures.dismiss(space)
    return [f"Set the damaged journal aside as {aside}, and saved {count(turns, 'turn')}. Your pages are untouched."]


def _is_journal_damaged(space: Workspace) -> bool:
    try:
        faults = database.integrity_faults(space.reader)
        sessions.totals(space.reader)  # This fails on a missing table, which the integrity check lets pass.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        extended_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        primary_code = extended_code & 0xFF
        return primary_code in _DAMAGE_CODES
    return bool(faults)


def check_data_folder(space: Workspace) -> Iterator[Check]:
    data = space.locations.data
    if not os.path.isdir(space.locations.vault) and not space.locations.is_vault_elsewhere:
        elsewhere = data_folder.vault_elsewhere(space.locations)
        remedy = data_folder.advice_to_use(elsewhere) if elsewhere else "Run `akw init`."
        yield Check("data folder", PROBLEM, f"There is no vault in {data}.", remedy)
    elif not os.access(data, os.W_OK):
        remedy = "Inside an agent's sandbox this is expected. Elsewhere, check the folder's permissions."
        yield Check("data folder", WARNING, f"{data} is read-only.", remedy)
    elif os.name == "posix" and os.stat(data).st_mode & 0o077:
        yield Check("data folder", WARNING, f"Other users can read {data}.", "Run `akw init` to make it private.")
    else:
        yield Check("data folder", OK, data)
    if notice := migrate.redirect_notice(space.folder):
        yield Check("pyproject.toml", WARNING, notice, "Set AKW_DATA_DIR to use that folder.")
    try:
        space.settings.check()
    except AkwError as error:
        yield Check("settings", PROBLEM, error.message, error.hint)


def check_vault(space: Workspace) -> Iterator[Check]:
    vault = space.locations.vault
    if error := place.fault(space.locations):
        yield Check("vault", PROBLEM, error.message, error.hint)
    elif advice := sandbox.advice(space.locations):
        yield Check(
            "vault", WARNING, f"An agent's sandbox can write the data folder, but not {vault}.", " ".join(advice)
        )
    elif os.path.isdir(vault):
        yield Check("vault", OK, clean(vault))


def check_journal(space: Workspace) -> Iterator[Check]:
    remedy = "Run `akw doctor --fix` to set it aside and keep what can be read. Pages are not affected."
    try:
        faults = database.integrity_faults(space.reader)
        totals = sessions.totals(space.reader)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite's message may quote damaged bytes.
        faults = [str(error)]
    except AkwError as error:
        faults = [error.message]
        remedy = error.hint
    if faults:
        space.read_from(database.in_memory())  # So that the later checks can still run.
        yield Check("journal", PROBLEM, f"The journal cannot be used: {shorten('; '.join(faults), 200)}", remedy)
    elif not os.path.exists(space.locations.journal):
        yield Check("journal", OK, "not made yet")
    else:
        yield Check("journal", OK, f"intact, with {count(totals.turns, 'turn')} in {count(totals.groups, 'group')}")
        last = clock.local_minute(totals.last_capture) if totals.last_capture else "nothing yet"
        yield Check("last capture", OK, last)
    if waiting := len(spool.waiting(space.locations)):
        remedy = "The next hook or search stores them once the journal is free."
        yield Check("spool", WARNING, f"{count(waiting, 'event')} could not be stored yet.", remedy)


def check_index(space: Workspace) -> Iterator[Check]:
    from akw.index import engine

    found = space.stores.scan()
    index = space.stores.index
    try:
        waiting = len(index.compare(found))
        skipped = refresh.skipped(index, found.skipped)
    except engine.Error:
        yield Check("index", WARNING, "The index is damaged.", "The next search rebuilds it.")
        return
    state = f"; the next search adds {waiting:,}" if waiting else ", up to date"
    yield Check("index", OK, count(index.totals.pages, "page") + state)
    if skipped:
        listed = "\n".join(f"{path}: {reason}" for path, reason in skipped.items())
        them = "it" if len(skipped) == 1 else "them"
        yield Check("skipped files", WARNING, listed, f"Repair or remove {them}. Search works without {them}.")


def check_encodings(space: Workspace) -> Iterator[Check]:
    pages = every_page_as_bytes(space.locations.vault)
    paths = [clean(path) for path, data in pages if not files.decode(data).is_valid or decode_old(data)]
    if paths:
        listed = "\n".join(f"{path} is not UTF-8" for path in paths)
        them = "it" if len(paths) == 1 else "them"
        remedy = f"Save {them} as UTF-8. Until then akw searches what it can read of {them}, and never edits {them}."
        yield Check("encodings", WARNING, listed, remedy)
