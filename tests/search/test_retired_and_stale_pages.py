import pytest
from proposals import RULE, promoted, propose

pytestmark = pytest.mark.usefixtures("akw")


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_superseded_page_is_not_injected_and_names_its_successor(home, by_hand):
    old = promoted(home, "Install packages with npm")
    path = propose(home, "Install packages with pnpm", "--supersedes", old)["path"]
    if by_hand:
        (home.vault / path).rename(home.vault / (new := "2_knowledges/pnpm.md"))
    else:
        new = home.json("promote", path)["path"]

    hits = home.json("search", "install packages with npm")
    assert [(hit["path"], hit["trust"], hit["successor"]) for hit in hits] == [
        (new, "curated", None),
        (old, "curated", new),
    ]
    assert [page["path"] for page in home.json("context")["guidance"]] == [new]
    assert old not in home.akw("recall", "install packages with npm").stdout


def test_expired_global_and_other_projects_pages(home):
    home.write("2_knowledges/old.md", "---\npinned: true\nexpires: 2020-01-01\n---\n# Freeze")
    everywhere, here = promoted(home, "Write in British English", "--global"), promoted(home)
    (zoo := home.root / "zoo").mkdir()

    assert [page["path"] for page in home.json("context")["guidance"]] == [everywhere, here]
    assert [page["path"] for page in home.json("context", cwd=zoo)["guidance"]] == [everywhere]
    assert home.json("search", "freeze")[0]["expired"]


def test_a_page_is_stale_once_a_cited_file_changes(home):
    (file := home.project / "pool.py").write_text("one")
    path = propose(home, RULE, "--file", "pool.py")["path"]
    file.write_text("two")
    home.akw("promote", path)
    assert not home.json("search", "drain")[0]["stale"]
    file.write_text("three")

    assert home.json("search", "drain", cwd=home.root)[0]["changed_files"] == ["pool.py"]
    assert "stale: pool.py changed" in home.akw("context").stdout
    assert "stale-citation" in {finding["rule"] for finding in home.json("lint")}
    assert "not a file" in home.akw("propose", "Other", "--file", "nope.py", code=1).stderr
