"""Pages and helpers that the tests of the index and of search share."""

import duckdb


def write_note(home, name, text, head=""):
    home.write(f"2_knowledges/{name}.md", f"---\n{head}\n---\n{text}\n" if head else f"# Note\n\n{text}\n")


def found_names(home, *arguments):
    return [path.rpartition("/")[2][:-3] for path in home.found(*arguments)]


def write_birds(home):
    write_note(
        home, "heron", "A grey heron stands in the pool.", "tags: [bird/wading]\nstatus: in progress\ndate: 2025-03-10"
    )
    write_note(home, "raven", "A raven, grey with dust, by the pool. #bird", "project: zoo\ndate: 2026-01-31")
    write_note(home, "deep/pump", "The pool's pump: heron grey. Use -p 80.", "status: done\ndate: 2024-07-01")


def write_worker_pages(home):
    home.write("2_knowledges/crash.md", "# Workers crash after deploy\n\nIntro.\n\nThe pool opens before the fork.\n")
    home.write("2_knowledges/other.md", "# Deploy steps\n\nTag, build, push.\n")
    home.write("1_drafts/2_notes/note.md", "A note on workers.\n")
    home.write("3_intelligences/skills/ops/restart/SKILL.md", "---\ndescription: Restart workers\n---\nSteps.\n")


def part_files(home):
    return sorted((home.data / "index/pages").glob("*.duckdb"))


def alter_parts(home, statement):
    """Run SQL in every part of the index. Returns their files."""
    files = part_files(home)
    assert files
    for file in files:
        with duckdb.connect(str(file)) as db:
            db.execute(statement)
    return files
