import itertools
import shutil

import pytest
from support import git, properties, repository
from transcripts import claude_rows, write_lines

from akw.journal import projects

REMOTE = "https://me:hunter22@example.com/acme/shop.git"
CART = "src/cart.py"


def transcript(home, name, folder, remote="", changed=""):
    """A session that may push to a remote and change a file."""
    messages = [("user", f"Work on {name}")]
    calls = [("Bash", {"command": "git push"}, f"To {remote}")] if remote else []
    calls += [("Write", {"file_path": f"{folder}/{changed}"}, "Written")] if changed else []
    for tool, given, output in calls:
        messages.append(("assistant", [{"type": "tool_use", "id": tool, "name": tool, "input": given}]))
        messages.append(("user", [{"type": "tool_result", "tool_use_id": tool, "content": output}]))
    rows = claude_rows(name, folder, [*messages, ("assistant", "It works now.")])
    return write_lines(home.folder / f".claude/projects/-any/{name}.jsonl", rows)


def filed(home):
    return {group["group_id"]: group["project"] for group in home.json("groups")}


def live(home, folder, name):
    home.akw("group", "start", "--group-id", name, cwd=folder)


def checkout(folder, remote=""):
    (folder / "src").mkdir(parents=True)
    repository(folder, CART)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[::2])
def test_the_order_of_imports_does_not_matter(home, order):
    files = [
        transcript(home, "a", "/gone/conductor/workspaces/store/kabul"),
        transcript(home, "b", "/gone/conductor/workspaces/store/perth", REMOTE),
        transcript(home, "c", "/gone/scratch", REMOTE),
    ]
    for number in order:
        home.akw("import", files[number])

    assert [project["name"] for project in home.json("project", "ls")] == ["shop"]
    assert {properties(draft.read_text())["project"] for draft in home.drafts()} == {"shop"}
    assert home.files_holding("hunter22") == []


@pytest.mark.parametrize("is_live_first", [True, False])
def test_the_real_checkout_gets_its_sessions_whenever_it_is_first_seen(home, is_live_first):
    shop = checkout(home.root / "code/shop", REMOTE)
    transcript(home, "pushed", "/gone/scratch", REMOTE)
    transcript(home, "elsewhere", "/gone/shop-feature", changed=CART)
    transcript(home, "codex", "/gone/.codex/worktrees/9f2c/shop")
    transcript(home, "unrelated", "/gone/shop-admin", changed="src/users.py")
    if not is_live_first:
        home.akw("import")
    live(home, shop, "live")
    home.akw("import")

    assert filed(home) == dict.fromkeys(["pushed", "elsewhere", "codex", "live"], "shop") | {"unrelated": "shop-admin"}
    assert len(home.json("context", cwd=shop)["sessions"]) == 3


def test_a_checkout_with_no_remote_is_briefed_before_it_is_registered(home):
    transcript(home, "old", "/gone/shop-feature", changed=CART)
    home.akw("import")

    assert len(home.json("context", cwd=checkout(home.root / "code/shop"))["sessions"]) == 1


def test_a_name_given_to_the_checkout_covers_the_sessions_imported_before_and_after(home):
    home.akw("import", transcript(home, "before", "/gone/one", REMOTE))
    home.akw("project", "add", "--name", "Storefront", "--path", checkout(home.root / "code/shop", REMOTE))
    home.akw("import", transcript(home, "after", "/gone/two", REMOTE))

    assert filed(home) == {"before": "Storefront", "after": "Storefront"}


def test_two_repositories_at_one_path_stay_apart_live_and_imported(home):
    mount = home.root / "workspace"
    for name in ("shop", "blog"):
        remote = f"git@example.com:acme/{name}.git"
        shutil.rmtree(mount / ".git", ignore_errors=True)
        git(repository(mount, name), "remote", "add", "origin", remote)
        live(home, mount, f"live-{name}")
        transcript(home, name, mount, remote)
    home.akw("import")

    assert filed(home) == {"shop": "shop", "live-shop": "shop", "blog": "blog", "live-blog": "blog"}


@pytest.mark.parametrize("way", ["ignored by name", "ignored by folder", "forgotten", "not chosen"])
def test_leaving_a_project_out_covers_the_sessions_that_join_it(home, way):
    first = transcript(home, "first", "/gone/bazaar", REMOTE, CART)
    transcript(home, "albatross-1", "/workspace", REMOTE)
    transcript(home, "albatross-2", "/gone/bazaar-fix", changed=CART)
    transcript(home, "blog", "/workspace", "git@example.com:acme/blog.git")
    if way == "forgotten":
        home.akw("import", first)
        home.akw("forget", "--project", "shop", "--yes")
    elif way != "not chosen":
        home.configure(ignore=["shop" if way == "ignored by name" else "/gone/bazaar"])

    home.akw("import", *(["--project", "blog"] if way == "not chosen" else []))

    assert filed(home) == {"blog": "blog"}
    assert home.files_holding("albatross") == []
    if way == "not chosen":
        home.akw("import", "--project", "shop")
        assert len(filed(home)) == 4


def file_by_folder(home):
    """Put the journal and the drafts as release 0.3.0 left them: one project for each folder."""
    home.sql("UPDATE segments SET project_id = NULL")
    for table in ("project_marks", "projects", "imported_sources", "notes WHERE key GLOB 'remotes *'"):
        home.sql(f"DELETE FROM {table}")
    for (folder,) in home.sql("SELECT DISTINCT folder FROM segments"):
        made = projects.id_from(f"path:{folder}")
        query = "INSERT INTO projects (id, name, path, created_at) VALUES (?, ?, ?, '2026-05-05')"
        home.sql(query, made, folder.rpartition("/")[2], folder)
        home.sql("INSERT INTO project_marks VALUES (?, ?)", f"path:{folder}", made)
        home.sql("UPDATE segments SET project_id = ?, revision = revision + 1 WHERE folder = ?", made, folder)
    home.akw("search", "work")


def test_split_projects_join_and_mixed_ones_part_but_a_persons_choice_stays(home):
    for city in ("kabul", "perth", "amman"):
        transcript(home, city, f"/gone/conductor/workspaces/shop/{city}")
    transcript(home, "notes", "/gone/notes")
    transcript(home, "pushed", "/workspace", REMOTE)
    transcript(home, "blog", "/workspace", "git@example.com:acme/blog.git")
    home.akw("import")
    file_by_folder(home)
    home.akw("project", "merge", "amman", "notes")
    home.write("2_knowledges/rule.md", "---\ntitle: Round prices down\nproject: perth\n---\nAlways.\n")
    paths = home.drafts()
    (edited,) = [path for path in paths if properties(path.read_text())["project"] == "kabul"]
    edited.write_text(text := edited.read_text() + "\nMy remark.\n")

    home.akw("import")

    expected = dict.fromkeys(["kabul", "perth", "pushed"], "shop") | {"blog": "blog"}
    assert filed(home) == expected | {"amman": "notes", "notes": "notes"}
    assert (home.drafts(), edited.read_text()) == (paths, text)
    assert {properties(path.read_text())["project"] for path in paths} == {"shop", "kabul", "blog", "notes"}
    briefing = home.akw("context", cwd=checkout(home.root / "code/shop", REMOTE)).stdout
    assert "Round prices down" in briefing
    assert "Work on kabul" in briefing
