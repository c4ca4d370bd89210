import pytest
from machines import PAGE
from support import Home, git, repository


@pytest.fixture
def remote(home):
    git(home.root, "init", "-q", "--bare", "-b", "trunk", "remote.git")
    return home.root / "remote.git"


@pytest.fixture
def pair(home, akw, remote):
    """Two machines, each with a clone of one project under another name, and each with a vault already."""
    repository(home.project)
    (home.root / "other").mkdir()
    other = Home(home.root / "other")
    git(other.root, "clone", "-q", home.project, "store")
    git(other.root / "store", "remote", "remove", "origin")
    other.project = other.root / "store"
    other.akw("init")
    other.converse("a private heron", session_id="others")
    home.write(PAGE, "---\ntags: [a]\n---\none\ntwo\nthree\n")
    assert "2_knowledges/: 1 file" in akw("sync", "--remote", remote).stderr
    other.akw("sync", "--remote", remote)
    return home, other
