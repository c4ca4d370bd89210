import json
import shlex


def write_session(home, profile, word):
    folder = profile / "projects/-shop"
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/note.md").write_text(f"- Always feed the {word} before a deploy of the shop.\n")
    row = {"type": "user", "sessionId": word, "cwd": str(home.project), "message": {"content": f"Where is the {word}?"}}
    (folder / f"{word}.jsonl").write_text(json.dumps(row) + "\n")


def test_every_profile_is_imported_once_from_any_shell_and_resumed_in_its_own(home, akw):
    default, work, twin = (home.folder / name for name in (".claude", "claude work", "twin"))
    write_session(home, default, "heron")
    write_session(home, work, "walrus")
    twin.mkdir()
    (twin / "projects").symlink_to(default / "projects")
    in_work = {"CLAUDE_CONFIG_DIR": str(work)}
    akw("install", env=in_work)
    akw("install", env={"CLAUDE_CONFIG_DIR": str(twin)})

    first = akw("import", "--json")

    assert [json.loads(first.stdout)[key] for key in ("files", "sessions", "memory_files")] == [2, 2, 2]
    assert all(f"profile {profile}." in first.stderr for profile in (default, work, twin))
    assert home.json("import", env=in_work)["unchanged_files"] == 2
    assert [each["connected"] for each in home.json("status")["profiles"]] == [False, True, True]
    assert f"{work} is connected" in akw("status").stdout

    def resume(word, env=None):
        return shlex.split(home.json("search", f"where {word}", env=env)[0]["resume"])

    assert resume("walrus") == [f"CLAUDE_CONFIG_DIR={work}", "claude", "--resume", "walrus"]
    assert resume("heron") == ["claude", "--resume", "heron"]
    assert resume("heron", in_work) == ["env", "-u", "CLAUDE_CONFIG_DIR", "claude", "--resume", "heron"]
