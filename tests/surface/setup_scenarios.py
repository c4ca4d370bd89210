"""Scenarios for setting up, linking, and keeping the data safe. Each fills the lists that its commands print."""

import contextlib
import sqlite3

from support import git


def installing(home, run):
    run("init")
    (home.folder / ".claude").mkdir()
    run("install")
    run("doctor")
    for kind, name in (("skill", "akw/curate"), ("agent", "akw/scout")):
        run(f"{kind} list")
        run(f"{kind} search", name.removeprefix("akw/"))
        for verb in ("show", "link", "unlink"):
            run(f"{kind} {verb}", name)
    home.write("2_knowledges/drain.md", "Drain the queue.")
    run("skill create", "deploy", "--from", "drain", "--description", "Use when deploying.")
    run("skill rebuild", "deploy")
    run("uninstall")
    run("demo")


def switching(home, run):
    (home.data / "db").mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(home.data / "db/sessions.db")) as db:
        db.executescript("""
            CREATE TABLE projects (id, name, path, tags, created_at, metadata);
            CREATE TABLE turns (id, group_id, kind, request, response, metadata, created_at);
            PRAGMA user_version = 2;
        """)
    run("init")


def keeping_safe(home, run):
    home.akw("init")
    git(home.root, "init", "-q", "--bare", "remote.git")
    run("sync", "--remote", home.root / "remote.git")
    run("backup", home.root / "backup.zip")
    run("restore", home.root / "backup.zip", "--force")


SCENARIOS = [installing, switching, keeping_safe]
