"""`akw export`: what the block holds, and what becomes of the rest of the file."""

import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AGENT

import akw as library
from akw.export import block, page_section
from akw.hosts import instruction_files
from akw.markdown.page import parse_page

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
SESSION = "1_drafts/sessions/shop/2026-03-18-my-boss-hates-mocks-3fa2c1"


def page(home, name, body, properties="project: shop"):
    return home.write(f"2_knowledges/{name}.md", f"---\n{properties}\n---\n{body}\n")


def test_the_block_has_this_projects_current_guidance_and_nothing_private(home, akw):
    evidence = f"## Evidence\n\n> [!quote] The user said, in [[{SESSION}#^turn-1]]\n> leak one\n\n> leak two"
    words = f"See [[queue|the queue]] and [[{SESSION}]]. Use {TOKEN}. %%leak%% <private>leak</private>"
    page(home, "mocks", f"# Use fakes\n\n{words}\n\n## Why\n\nThey drift.\n\n{evidence}")
    page(home, "tabs", "# Indent with tabs", "scope: global")
    page(home, "other", "# leak of another project", "project: blog\npinned: true")
    page(home, "german", "# leak in German", "scope: global\npersonal: true\nsupersedes: '[[tabs]]'")
    page(home, "expired", "# leak that expired", "project: shop\nexpires: 2020-01-01")
    page(home, "old", "# leak that was replaced")
    page(home, "gen", "# Generated code", "project: shop\nwhen_path: gen/**\nwhen_text: TODO\nsupersedes: '[[old]]'")
    page(home, "shared", "# Databases\n\nA leak that is for no project.", "tags: [db]")
    home.write("1_drafts/2_knowledges/draft.md", "---\nproject: shop\n---\n# leak in a draft\n")
    akw("remember", "Use pnpm, not npm", "--when-command", "npm install", "--action", "block")
    draft = home.json("propose", "Migrations run before the deploy", env=AGENT)["path"]
    akw("promote", draft, "--into", "2_knowledges/shared.md")

    said = akw("export").stdout

    assert (home.project / "AGENTS.md").read_text().partition("## Project guidance\n\n")[2] == (
        "- Indent with tabs\n\n"
        "### Databases\n\nMigrations run before the deploy\n\n"
        "### Generated code\n\nThis applies when you write `TODO` in `gen/**`.\n\n"
        "### Use fakes\n\nSee the queue and an earlier session. Use [REDACTED:github_token].  [private]\n\n"
        "#### Why\n\nThey drift.\n\n"
        "### Use pnpm, not npm\n\nDo not run `npm install`.\n\n"
        "<!-- akw:end -->\n"
    )
    assert "5 pages" in said
    assert "1 global page" in said
    assert "1 personal page" in said


@pytest.mark.parametrize(
    "before",
    [
        b"# Ours\n",
        b"# Ours",
        b"\xef\xbb\xbf# Ours\r\n\r\nMore  \r\n",
        "# Ours\r\n".encode("utf-16"),
        b"```\n<!-- akw:begin -->\n```\n\n\n",
    ],
)
def test_the_rest_of_the_file_stays_byte_for_byte(home, akw, before):
    file = home.project / "AGENTS.md"
    file.write_bytes(before)
    source = page(home, "tabs", "# Tabs\n\nIndent with tabs.")

    assert "added: Tabs" in akw("export", "--check", env=AGENT, code=1).stdout
    assert "curator" in akw("export", env=AGENT, code=1).stderr
    assert file.read_bytes() == before
    akw("export")
    written = file.read_bytes()
    assert written.startswith(before)
    assert written != before
    assert b"\r" not in before or written.count(b"\n") == written.count(b"\r")

    os.utime(source, (0, 0))
    akw("export", "--check")
    assert not home.json("export")["written"]
    assert file.read_bytes() == written
    source.unlink()
    akw("export")
    assert file.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links and modes")
def test_a_link_and_a_mode_stay_and_no_link_leads_out_of_the_repository(home, akw):
    file, link = home.project / "AGENTS.md", home.project / "CLAUDE.md"
    file.write_text("Above\r\n<!-- akw:begin -->\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n<!-- akw:end -->\nBelow")
    file.chmod(0o640)
    link.symlink_to("AGENTS.md")
    (home.project / "out.md").symlink_to(home.folder / ".profile")
    page(home, "tabs", "# Tabs")

    with library.open() as memory:
        assert memory.export(to="CLAUDE.md").written

    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o640
    assert file.read_bytes().startswith(b"Above\r\n<!--")
    assert file.read_bytes().endswith(b"guidance\r\n\r\n- Tabs\r\n\r\n<!-- akw:end -->\nBelow")
    assert "leads out" in akw("export", "--to", "out.md", code=1).stderr
    assert "vault" in akw("export", "--to", home.vault / "README.md", code=1).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{block.BEGIN}\nOurs\n", "line 1"),
        (f"{block.END}\nOurs\n{block.BEGIN}\n", "line 1, 3"),
        (f"{block.BEGIN}\n{block.END}\n" * 2, "doubled"),
        (f"{block.BEGIN}\n{block.END} Ours\n", "broken"),
        (f"<<<<<<< HEAD\n{block.BEGIN}\n=======\nOurs\n>>>>>>> x\n{block.END}\n", "conflict"),
        ("```\nOurs\n", "never closed"),
        ("caf\xe9\n", "not UTF-8"),
    ],
)
def test_a_file_in_which_the_block_has_no_clear_place_is_left_alone(home, akw, text, cause):
    page(home, "tabs", "# Tabs")
    (home.project / "AGENTS.md").write_bytes(text.encode("latin-1"))

    assert cause in akw("export", code=1).stderr
    assert (home.project / "AGENTS.md").read_bytes() == text.encode("latin-1")


def test_one_line_guidance_is_a_bullet_and_reads_back_from_every_form(home, akw):
    short, long = "Run the examples with PYTHONPATH=src", "Drain the queue " + "and wait for the workers " * 6 + "first"
    akw("remember", short)
    akw("remember", long)
    akw("export")
    text = (home.project / "AGENTS.md").read_text()

    assert f"guidance\n\n- {long}\n- {short}\n\n{block.END}" in text
    as_headings = text.replace(f"- {long}", f"### Drain the queue…\n\n{long}").replace("\n- ", "\n\n### ")
    formatted = text.replace("\n- ", "\n* ").replace(" first", "\n  first")
    for form in (text, as_headings, formatted):
        assert [each.words for each in block.sections_in(form)] == [f"- {long}", f"- {short}"]


PIECES = [block.BEGIN, block.END, "```", "~~~", "`", "\n", "\n", "\n\n", " ", "    ", "> ", "- ", "### ", "\\", "word"]
PIECES += ["@.env", "<!--", "-->", "%%", "<<<<<<< ", "[[", "]]", "&lt;", "\r"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_of_a_page_ends_the_block_or_imports_a_file(body):
    sections = [page_section.of(parse_page("2_knowledges/a.md", text)) for text in (f"# {body}", f"# A\n\n{body}")]
    wanted = block.render([*sections, block.Section("Last", "`@.env`")])
    text = block.replaced("Ours\n", "AGENTS.md", wanted, "\n")

    assert block.find(text, "AGENTS.md").text == wanted
    assert {each.words for each in block.sections_in(text)} > {each.words for each in sections}
    assert block.replaced(text, "AGENTS.md", "", "\n") == "Ours\n"
    assert instruction_files.imports("AGENTS.md", text) == []


def test_an_import_skips_the_block(home, akw):
    page(home, "tabs", "# Tabs\n\nIndent every file with tabs.")
    file = home.project / "AGENTS.md"
    file.write_text("- Run the linter before a commit.\n")
    akw("export")
    file.write_text(file.read_text() + "Keep each commit small.\n")

    akw("import", "AGENTS.md")

    proposed = "".join(path.read_text() for path in (home.vault / "1_drafts/2_knowledges").rglob("*.md"))
    assert "Run the linter" in proposed
    assert "Keep each commit" in proposed
    assert "tabs" not in proposed.lower()
    assert "Project guidance" not in proposed


@pytest.mark.parametrize(
    ("host", "files", "is_loaded"),
    [
        ("claude", {}, True),
        ("claude", {"CLAUDE.md": "Ours. `@AGENTS.md`"}, False),
        ("claude", {"CLAUDE.md": "@AGENTS.md"}, True),
        ("codex", {"CLAUDE.md": "Ours"}, True),
        ("codex", {"AGENTS.override.md": "Ours"}, False),
        ("codex", {".codex/config.toml": "project_doc_max_bytes = 170"}, False),
        ("gemini", {}, False),
        ("gemini", {"GEMINI.md": "@./AGENTS.md"}, True),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}, True),
    ],
)
def test_the_briefing_leaves_out_only_what_the_host_loads_in_its_current_words(home, akw, host, files, is_loaded):
    page(home, "tabs", "# Tabs\n\nIndent with tabs.")
    page(home, "queue", "# Queue\n\nDrain it first.")
    page(home, "german", "# German\n\nAnswer in German.", "project: shop\npersonal: true")
    akw("export")
    page(home, "queue", "# Queue\n\nDrain it last.")
    for name, text in files.items():
        (home.project / name).parent.mkdir(exist_ok=True)
        (home.project / name).write_text(text)

    briefing = home.session(host=host).start()

    assert "Drain it last" in briefing
    assert "Answer in German" in briefing
    assert ("Indent with tabs" not in briefing) == is_loaded
    assert ("AGENTS.md no longer matches" in briefing) == is_loaded


def test_a_subagent_that_loads_no_instructions_is_briefed_in_full(home, akw):
    page(home, "tabs", "# Tabs\n\nIndent with tabs.")
    akw("export", "--to", "CLAUDE.md")

    assert "Indent with tabs" in home.session().send("SubagentStart", agent_id="a", agent_type="Explore")
    assert "Indent with tabs" not in home.session().send("SubagentStart", agent_id="b", agent_type="general-purpose")


def test_the_projects_skills_are_copied_without_what_is_private(home, akw):
    def copied():
        return sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/**/*") if path.is_file())

    folder = home.project / "skills"
    for name in ("deploy", "blog", "mine", "stale"):
        page(home, name, f"# Steps\n\nDo the {name} steps.", f"project: {'blog' if name == 'blog' else 'shop'}")
        akw("skill", "create", name, "--from", f"2_knowledges/{name}.md", "--description", "Use it to ship.")
    page(home, "mine", "# Steps\n\nDo the mine steps.", "project: shop\npersonal: true")
    (home.vault / "2_knowledges/stale.md").unlink()
    deploy = "3_intelligences/skills/general/deploy"
    home.write(f"{deploy}/references/why.md", "See [it](how.md).\n\n> [!quote] The user said, in [[x]]\n> leak\n")
    home.write(f"{deploy}/references/own.md", "---\npersonal: true\n---\nleak\n")
    script = home.write(f"{deploy}/scripts/run.sh", f"#!/bin/sh\npush {TOKEN}\n")

    warnings = akw("export", "--skills", "skills").stderr

    assert copied() == ["deploy/SKILL.md", "deploy/references/why.md", "deploy/scripts/run.sh"]
    assert "skill rebuild stale" in warnings
    assert "run.sh has a secret" in warnings
    assert (folder / "deploy/SKILL.md").read_text().startswith('---\nname: deploy\ndescription: "Use it to ship."\n---')
    assert (folder / "deploy/references/why.md").read_text() == "See [it](how.md).\n\n"
    assert TOKEN not in (folder / "deploy/scripts/run.sh").read_text()
    assert os.access(folder / "deploy/scripts/run.sh", os.X_OK)
    akw("export", "--skills", "skills", "--check")
    script.unlink()
    akw("export", "--skills", "skills", "--check", code=1)
    akw("export", "--skills", "skills")
    assert copied() == ["deploy/SKILL.md", "deploy/references/why.md"]


def test_a_skill_that_the_team_wrote_or_edited_is_never_overwritten(home, akw):
    page(home, "tabs", "# Tabs")
    home.write("3_intelligences/skills/ops/deploy/SKILL.md", "---\nname: deploy\ndescription: Ship.\n---\nMine\n")
    theirs = home.project / "skills/deploy/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("Theirs")

    assert "did not write" in akw("export", "--skills", "skills", code=1).stderr
    assert theirs.read_text() == "Theirs"
    assert not (home.project / "AGENTS.md").exists()

    theirs.parent.rename(home.project / "skills/release")
    akw("export", "--skills", "skills")
    theirs.write_text("Edited")
    assert "did not write" in akw("export", "--skills", "skills", code=1).stderr
    (home.vault / "3_intelligences/skills/ops/deploy/SKILL.md").unlink()
    akw("export", "--skills", "skills")
    assert theirs.read_text() == "Edited"
    assert (home.project / "skills/release/SKILL.md").read_text() == "Theirs"
