import shutil

import pytest
from project_names import project_of
from support import git, properties, repository


def test_two_repositories_of_one_name_are_two_projects(home):
    first, second = repository(home.root / "a/app"), repository(home.root / "b/app")

    assert project_of(home, first) == "app"
    assert project_of(home, second).startswith("app-")
    assert len(home.json("context", cwd=second)["sessions"]) == 1


def test_a_worktree_a_clone_a_subfolder_and_a_rename_join_their_project(home):
    original = repository(home.root / "app")
    git(original, "worktree", "add", "-q", "-b", "fix", str(home.root / "tree"))
    git(home.root, "clone", "-q", "app", "copy")
    (original / "src").mkdir()

    assert project_of(home, home.root / "tree") == "app"
    assert properties(home.draft())["branch"] == "fix"
    assert {project_of(home, folder) for folder in (original, home.root / "copy", original / "src")} == {"app"}
    original.rename(home.root / "renamed")
    assert project_of(home, home.root / "renamed") == "app"


def test_clones_of_one_remote_are_one_project_and_its_password_is_not_kept(home):
    for name, url in (("one", "git@example.com:team/app.git"), ("two", "https://me:hunter22@example.com/team/app")):
        git(repository(home.root / name), "remote", "add", "origin", url)
        assert project_of(home, home.root / name) == "one"
    assert home.files_holding("hunter22") == []


def test_a_new_repository_in_an_old_ones_place_is_another_project(home):
    assert project_of(home, repository(home.root / "app")) == "app"
    shutil.rmtree(home.root / "app")

    assert project_of(home, repository(home.root / "app", "OTHER")) != "app"


@pytest.mark.parametrize(
    ("dotenv", "expected"),
    [
        (b"AKW_PROJECT=named\r\nOTHER=1\r\n", "named"),
        (b'\xef\xbb\xbfexport AKW_PROJECT="two words" # why\n', "two words"),
        (b"OTHER=1\n", "mon café"),
    ],
)
def test_a_dotenv_file_may_name_the_project(home, dotenv, expected):
    folder = home.root / "mon café"
    folder.mkdir()
    (folder / ".env").write_bytes(dotenv)

    assert project_of(home, folder) == expected


def test_the_variable_overrides_the_folder(home):
    assert project_of(home, home.project, env={"AKW_PROJECT": "elsewhere"}) == "elsewhere"
