import shutil

import pytest
from machines import PAGE, pages, sync
from support import git


@pytest.mark.parametrize("renamed", ["2_knowledges/ops/Deploy.md", "2_knowledges/Ops/deploy.md"])
def test_a_rename_in_case_alone_keeps_the_page_and_an_edit_to_it(pair, renamed):
    a, b = pair
    file = a.write("2_knowledges/ops/deploy.md", "one\n")
    sync(a, b)
    old, new = (file, a.vault / renamed) if "Deploy" in renamed else (file.parent, file.parent.with_name("Ops"))
    old.rename(a.vault / "meanwhile").rename(new)
    b.write("2_knowledges/ops/deploy.md", "one\ntwo\n")

    sync(a, b)

    assert pages(a) == pages(b)
    assert {path: text for path, text in pages(b).items() if "eploy" in path} == {renamed: b"one\ntwo\n"}


def test_pages_that_this_disk_cannot_tell_apart_stay_whole_on_the_remote(pair, remote, case_blind):
    a, _ = pair
    git(a.root, "clone", "-q", remote, "linux")
    (clone := a.root / "linux").joinpath("twin").write_text("a twin")
    blob = git(clone, "hash-object", "-w", "twin").strip()
    git(
        clone,
        "-c",
        "core.ignoreCase=false",
        "update-index",
        "--add",
        "--cacheinfo",
        f"100644,{blob},2_knowledges/Page.md",
    )
    git(clone, "commit", "-qm", "Add a twin")
    git(clone, "push", "-q")

    assert "2_knowledges/Page.md" in a.akw("sync").stderr
    assert "one" in a.read(PAGE)
    (a.vault / PAGE).unlink()
    sync(a)

    assert git(remote, "show", "trunk:2_knowledges/Page.md") == a.read("2_knowledges/Page.md") == "a twin"


def test_a_script_stays_executable_and_an_emptied_folder_goes(pair):
    a, b = pair
    a.write(script := "3_intelligences/skills/ops/drain/run.sh", "true\n").chmod(0o755)
    sync(a, b)
    assert (b.vault / script).stat().st_mode & 0o100

    shutil.rmtree(a.vault / "3_intelligences/skills/ops")
    sync(a, b)

    assert not (b.vault / "3_intelligences/skills/ops").exists()


def test_a_remote_cannot_write_into_git_through_a_linked_folder(pair):
    a, b = pair
    if not (b.root / "HOME").exists():
        (b.vault / "2_knowledges/linked").symlink_to(b.vault / ".git")
    a.write("2_knowledges/linked/planted.md", "x")

    sync(a, b)

    assert not (b.vault / ".git/planted.md").exists()
