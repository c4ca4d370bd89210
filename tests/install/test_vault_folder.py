"""`akw init --vault`: the vault as a folder in the curator's own Obsidian vault."""

import errno
import json
import os
import shutil
import zipfile

import pytest
from support import AGENT, Home, git, repository

from akw.base import files

PAGE = "2_knowledges/concepts/queues.md"
TEXT = "# Queues\n\nThe pelican queue is drained nightly.\n"


class Killed(BaseException):
    pass


def contents(folder, *, without=None):
    paths = (path for path in folder.rglob("*") if path.is_file() and not (without and path.is_relative_to(without)))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def notes(home):
    """The curator's Obsidian vault."""
    top = home.folder / 'Zoë\'s "notes"'
    (top / ".obsidian").mkdir(parents=True)
    (top / ".obsidian/app.json").write_text("{}")
    (top / "Diary.md").write_text("The pelican again.\n")
    return top


def move(home, folder):
    result = home.akw("init", "--vault", folder, "--yes")
    home.vault = folder
    return result


def another_disk(*_):
    raise OSError(errno.EXDEV, "Invalid cross-device link")


def test_the_vault_moves_after_asking_and_takes_the_hosts_along(home, akw, notes):
    (home.folder / ".claude").mkdir()
    (home.folder / ".codex").mkdir()
    sandbox = {"sandbox": {"filesystem": {"allowWrite": ["~/.agent-knowledge"]}}}
    (home.folder / ".claude/settings.json").write_text(json.dumps(sandbox))
    akw("install")
    akw("agent", "link", "scout")
    os.utime(home.write(PAGE, TEXT), (10**9, 10**9))
    (home.vault / "2_knowledges/alias.md").symlink_to(home.vault / PAGE)
    before = contents(home.vault)
    home.write(".obsidian/app.json", "{}")
    old, new = home.vault, notes / "Agents/Memory"

    assert "--yes" in akw("init", "--vault", new, code=1).stderr
    assert "Move the vault" in akw("init", "--vault", new, stdin="n\n", code=1).stderr
    assert "curator" in akw("init", "--vault", new, "--yes", env=AGENT, code=1).stderr
    assert not new.parent.exists()
    moved = akw("init", "--vault", "Agents/Memory/", stdin="y\n", cwd=notes)

    assert (contents(new), old.exists(), (new / PAGE).stat().st_mtime) == (before, False, 10**9)
    assert list(home.data.glob("backup-before-move-*/.obsidian/app.json"))
    assert (home.folder / ".claude/skills/curate").resolve().is_relative_to(new)
    assert str(new) in (home.folder / ".codex/agents/scout.toml").read_text()
    assert "allowWrite" in moved.stderr
    (home.data / "config.json").write_text("{broken")
    home.converse("Why does the walrus job stall?")
    assert list((new / "1_drafts/sessions").rglob("*.md"))
    assert not old.exists()
    (home.data / "config.json").unlink()
    assert home.json("status")["memory_dir"] == home.json("init", "--vault", new)["memory_dir"] == str(new)
    assert PAGE in home.found("pelican")
    assert "Diary.md" not in str(home.found("pelican"))
    create = ("memory", "create", "--path", "2_knowledges/mine.md", "--title", "Mine", "--content", "x")
    assert "curator" in akw(*create, env=AGENT, cwd=notes, code=1).stderr
    akw("ledger", "init", "Queues")
    assert "curator" in akw("handoff", "-o", new / "2_knowledges/mine.md", env=AGENT, code=1).stderr

    akw("init", "--vault", "~/.agent-knowledge/memory", "--yes")
    assert before.items() <= contents(old).items()
    assert not new.exists()
    assert not (home.data / "vault-path").exists()


def test_a_folder_that_cannot_be_the_vault_is_refused(home, akw, notes):
    (home.root / "repository/.git").mkdir(parents=True)
    before = contents(home.root)
    refusals = {
        notes: "Memory",
        home.root / "repository": "other files",
        notes / "Diary.md": "not a folder",
        notes / "Diary.md/below": "not a folder",
        home.vault / "inner": "data folder",
        home.data / "db/pages": "data folder",
        "~": "your home",
        " ": "path of a folder",
    }
    for folder, reason in refusals.items():
        assert reason in akw("init", "--vault", folder, "--yes", code=1).stderr
    assert contents(home.root) == before
    move(home, notes / "Memory")
    assert "inside the other" in akw("init", "--vault", notes / "Memory/inner", "--yes", code=1).stderr


def test_a_vault_from_another_machine_is_joined(home, akw, notes):
    theirs = notes / "Memory"
    shutil.copytree(home.vault, theirs, ignore=shutil.ignore_patterns(".*"))
    (theirs / PAGE).write_text("# Queues\n\nTheirs.\n")
    (theirs / "2_knowledges/only-theirs.md").write_text("# Only theirs\n")
    home.write(PAGE, TEXT)
    home.write("0_configs/agent-guide.md", "My guide.\n")

    assert PAGE in move(home, theirs).stderr

    (copy,) = (theirs / "1_drafts/reviews/conflicts").rglob("*.md")
    assert (copy.read_text(), home.read(PAGE)) == (TEXT, "# Queues\n\nTheirs.\n")
    assert home.read("0_configs/agent-guide.md") == "My guide.\n"
    assert (theirs / "2_knowledges/only-theirs.md").exists()
    assert "queues" in akw("review").stdout.lower()


@pytest.mark.parametrize("steps", [3, 22, 30, 43, 44, 55])
def test_a_move_to_another_disk_that_is_killed_is_finished_by_running_it_again(home, akw, notes, monkeypatch, steps):
    home.write(PAGE, TEXT)
    before = contents(home.vault)
    old, new = home.vault, notes / "Memory"
    taken = iter(range(steps))

    def until_killed(real):
        def step(path, *others):
            if os.path.lexists(path) and next(taken, None) is None:
                raise Killed
            real(path, *others)

        return step

    monkeypatch.setattr(os, "link", another_disk)
    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", until_killed(files.replace))
        patch.setattr(os, "unlink", until_killed(os.unlink))
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        with pytest.raises(Killed):
            move(home, new)
    if (old / PAGE).exists():
        (old / PAGE).write_text("Edited meanwhile.\n")
        before[PAGE] = b"Edited meanwhile.\n"
    akw("group", "start", "--agent", "other")
    move(home, new)

    assert set(before.values()) <= set(contents(new).values())
    assert before.keys() <= contents(new).keys()
    assert not old.exists()
    assert not list(new.glob(".akw-*"))


def test_a_full_disk_leaves_the_vault_where_it_was(home, akw, notes, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(home.vault)
    monkeypatch.setattr(os, "link", another_disk)
    monkeypatch.setattr(shutil, "copyfileobj", full)

    assert "Free some space" in akw("init", "--vault", notes / "Memory", "--yes", code=1).stderr
    assert (contents(home.vault), (notes / "Memory").exists()) == (before, False)


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_missing_vault_is_named_and_never_made_anew(home, notes, leaves_a_mount_point):
    folder = notes / "Memory"
    home.akw("init", "--vault", folder)
    (folder / PAGE).write_text(TEXT)
    folder.rename(notes / "Renamed")
    if leaves_a_mount_point:
        folder.mkdir()

    session = home.session()
    assert str(folder) in session.start()
    session.prompt("Why does the walrus job stall?")
    session.end()
    assert str(folder) in home.akw("search", "pelican").stderr
    (home.folder / ".claude").mkdir()
    home.akw("install")
    for command in (
        ["init"],
        ["init", "--vault", folder],
        ["sync", "--remote", home.root / "remote"],
        ["backup", home.root / "a.zip"],
        ["forget", "--matching", "walrus", "--yes"],
        ["memory", "create", "--path", "2_knowledges/a.md", "--title", "A", "--content", "a"],
        ["doctor", "--fix"],
    ):
        assert f"missing from {folder}" in home.akw(*command, code=1).output
    assert list(folder.iterdir()) == [] if leaves_a_mount_point else not folder.exists()
    assert not home.vault.exists()

    home.akw("init", "--vault", notes / "Renamed")
    assert home.found("pelican") == [PAGE]
    assert home.found("walrus")
    (home.data / "vault-path").write_text("")
    assert "vault-path" in home.akw("init", code=1).stderr


def test_watch_follows_a_move(home, akw, notes):
    with home.watching():
        move(home, notes / "Memory")
        home.write(PAGE, TEXT)
        assert PAGE in home.run("search", "pelican").stdout
    assert not (home.data / "memory").exists()


def test_sync_backup_and_forget_touch_nothing_outside_the_folder(home, akw, notes):
    repository(notes)
    git(notes, "remote", "add", "origin", "nowhere")
    git(home.root, "init", "-q", "--bare", "remote")
    home.write(".obsidian/app.json", "{}")
    akw("backup", home.root / "old.zip")
    folder = notes / "Memory"
    outside = contents(notes)
    move(home, folder)
    home.write(PAGE, TEXT)
    home.write("attachments/scan.txt", "pelican")

    assert "No remote" in akw("sync", code=1).stderr
    akw("sync", "--remote", home.root / "remote")
    assert PAGE in git(home.root / "remote", "log", "--all", "--name-only").split()
    akw("backup", home.root / "new.zip")
    assert f"memory/{PAGE}" in zipfile.ZipFile(home.root / "new.zip").namelist()
    assert "attachments/scan.txt" in akw("forget", "--matching", "pelican", "--yes").output
    akw("restore", home.root / "old.zip", "--force")
    assert not (folder / PAGE).exists()
    assert not (folder / ".obsidian").exists()
    akw("restore", home.root / "new.zip", "--force")
    assert home.read(PAGE) == TEXT
    assert contents(notes, without=folder) == outside

    (home.root / "other").mkdir()
    other = Home(home.root / "other")
    other.akw("restore", home.root / "new.zip")
    assert other.read(PAGE) == TEXT
