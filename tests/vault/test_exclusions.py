"""Obsidian's Excluded files, and its folders of templates."""

import json

import pytest
from rule_calls import Caller, write_rule

from akw.vault.exclusions import Exclusions

OLD = "2_knowledges/old/deploy.md"
QUESTION = "how do we upload the tarball to the staging host"
PATHS = ["old/a.md", "older/a.md", "b/old/a.md", "b/Cafe\u0301 2024.md", "a" * 60 + ".md"]


def configure(top, name="app.json", **values):
    file = top / ".obsidian" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(values), encoding="utf-8-sig")
    return file


@pytest.mark.parametrize(
    ("filters", "excluded", "fault"),
    [
        ([" AKW/Old/ ", "", "old/"], [0], ""),
        (["akw/old"], [0, 1], ""),
        ([r"/\/old\//", r"/CAFÉ (?<year>\d{4})/"], [0, 2, 3], ""),
        (["/(/", "akw/old/"], [0], "/(/, which cannot be read"),
        (["/(a|aa)+$/", "akw/old/"], [0], "takes too long"),
        ([7, "akw/old/"], [0], "not text"),
    ],
)
def test_filters_are_matched_from_the_top_of_obsidians_vault(tmp_path, filters, excluded, fault):
    configure(tmp_path / "notes", userIgnoreFilters=filters)
    exclusions = Exclusions(str(tmp_path / "notes/akw"))

    assert set(exclusions.among(PATHS)) == {PATHS[at] for at in excluded}
    assert [fault in each for each in exclusions.faults] == [True] * bool(fault)


def test_an_excluded_page_reaches_no_agent_and_is_still_there(home, akw):
    words = "Upload the tarball to the staging host. See [[nowhere]]."
    write_rule(home, OLD, words)
    home.write("2_knowledges/new.md", "---\nproject: shop\n---\n# New\n\nIt follows [[deploy]].\n")
    caller = Caller(home)
    caller.prompt()

    def reached(lint_code=1):
        akw("export", "--to", "out.md")
        return [
            home.found("tarball") == [OLD],
            OLD in akw("recall", QUESTION).stdout,
            OLD in akw("context").stdout,
            "tarball" in (home.project / "out.md").read_text(),
            OLD in akw("lint", code=lint_code).stdout,
            bool(caller.before()),
        ]

    assert all(reached())
    settings = configure(home.vault, userIgnoreFilters=["2_knowledges/old/"])
    assert not any(reached(lint_code=0))
    assert words in akw("memory", "read", OLD).stdout
    assert "new.md" not in akw("lint").stdout
    assert "1 page by the filter 2_knowledges/old/" in akw("doctor").stdout
    assert OLD in akw("forget", "--matching", "tarball", "--dry-run").stdout
    settings.write_text("{")
    assert "app.json is not valid JSON" in akw("search", "tarball").stderr
    assert all(reached())


def test_review_and_recording_go_on_when_drafts_are_excluded(home, akw):
    configure(home.vault, userIgnoreFilters=["1_drafts/"])
    home.converse("Why is the tarball upload slow?")
    for _ in range(2):
        akw("propose", "Upload the tarball with rsync.")

    assert "tarball" in home.draft()
    assert home.found("tarball") == []
    assert "upload slow" not in akw("context").stdout
    assert "Every session is among them" in akw("doctor").stdout
    (proposal,) = (home.vault / "1_drafts/2_knowledges").glob("*.md")
    assert proposal.name in akw("review", "--json").stdout
    akw("promote", f"1_drafts/2_knowledges/{proposal.name}")
    assert len(home.found("tarball")) == 1


def test_a_source_follows_the_settings_of_the_vault_above_it(home, akw):
    notes = home.root / "notes/work"
    (notes / "old").mkdir(parents=True)
    for name in ("old/deploy.md", "new.md"):
        (notes / name).write_text("Upload the tarball to the staging host.")
    configure(notes.parent, userIgnoreFilters=["work/old/"])
    akw("source", "add", notes, "--trust", "curated")

    (found,) = home.found("tarball")
    assert found.endswith("new.md")
    assert "deploy" not in akw("recall", QUESTION).stdout
    assert "tarball" in akw("memory", "read", notes / "old/deploy.md").stdout
    assert "1 page by the filter work/old/" in akw("doctor").stdout


def test_a_running_watch_follows_the_setting(home, akw):
    home.write(OLD, "# Deploy\n\nUpload the tarball.\n")
    with home.watching():
        for filters, is_found in (([], True), (["/old/"], False), (["/older/"], True)):
            configure(home.vault, userIgnoreFilters=filters)
            assert (OLD in home.run("search", "tarball").stdout) == is_found


def test_a_template_is_neither_linted_nor_guidance(home, akw):
    template = "---\npinned: true\ndate: {{date}}\n---\n# {{title}}\n\n[[<% tp.date.now() %>]]\n"
    for folder in ("0_configs/templates", "2_knowledges/Core", "2_knowledges/Templater"):
        home.write(f"{folder}/daily.md", template)
    assert "daily.md" in akw("lint", code=1).stdout

    configure(home.vault, "templates.json", folder="/2_knowledges/Core")
    configure(home.vault, "plugins/templater-obsidian/data.json", templates_folder="2_knowledges/Templater/")

    assert "daily.md" not in akw("lint").stdout + akw("context").stdout
