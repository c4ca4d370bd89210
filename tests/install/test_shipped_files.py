import pytest
import yaml

pytestmark = pytest.mark.usefixtures("akw")


def test_install_links_the_shipped_skills_and_the_views_are_yaml(home):
    (home.folder / ".claude").mkdir()
    home.akw("install")
    assert (home.folder / ".claude/skills/curate/SKILL.md").exists()
    home.akw("uninstall")

    assert not (home.folder / ".claude/skills").exists()
    views = {path.stem: yaml.safe_load(path.read_text()) for path in home.vault.rglob("*.base")}
    assert {name: view["views"][0]["name"].lower() for name, view in views.items()} == {
        name: name for name in ("inbox", "sessions", "knowledge", "stale")
    }
