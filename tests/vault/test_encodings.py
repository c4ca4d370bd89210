"""Pages that are not UTF-8, and the upgrade that saves those of release 0.3.0."""

import re
import zipfile

import pytest
from support import AGENT, FIXTURES

from akw.base.old_encodings import decode_old

PAGE = "2_knowledges/cafe.md"
TEXT = "---\r\nsummary: Café rules\r\n---\r\n# Heron\r\n\r\nThe heron says „groß“ – naïvely.\r\n"
STRAY = "# Heron\n\nThe café opens".encode() + b" \xff late.\n"
OLD_ENCODINGS = ["cp1252", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.fixture
def released(home):
    """A data folder as release 0.3.0 left it."""
    with zipfile.ZipFile(FIXTURES / "release-0.3.0.zip") as backup:
        backup.extractall(home.data, [name for name in backup.namelist() if name.startswith(("db/", "memory/"))])


def test_a_stray_byte_leaves_the_rest_of_a_page_readable_and_is_named(home, akw):
    home.write(PAGE, STRAY)

    (hit,) = home.json("search", "café")

    assert "café opens" in hit["snippet"]
    assert re.search(rf"{PAGE}:3.*not UTF-8", akw("lint", code=1).stdout)
    assert f"{PAGE} is not UTF-8" in akw("doctor").stdout


def test_a_real_replacement_character_is_valid(home, akw):
    home.write(PAGE, "# Heron\n\nThe terminal showed \ufffd.\n")

    assert "UTF-8" not in akw("lint").stdout + akw("doctor").stdout
    akw("memory", "update", PAGE, "--content", "Changed.")


@pytest.mark.parametrize(
    "command",
    [
        ("memory", "update", PAGE, "--content", "Changed."),
        ("promote", "1_drafts/2_notes/odd.md"),
        ("reject", "1_drafts/2_notes/odd.md"),
        ("promote", "1_drafts/2_notes/odd.md", "--into", "2_knowledges/plain.md"),
        ("promote", "1_drafts/2_notes/plain-draft.md", "--into", PAGE),
        ("promote", "1_drafts/2_notes/plain-draft.md", "--supersedes", PAGE),
    ],
)
def test_a_command_that_would_edit_such_a_page_is_refused_whole(home, akw, command):
    pages = {PAGE: STRAY, "1_drafts/2_notes/odd.md": STRAY}
    pages |= {"2_knowledges/plain.md": b"# Plain\n", "1_drafts/2_notes/plain-draft.md": b"# Draft\n"}
    for path, content in pages.items():
        home.write(path, content)

    assert "is not UTF-8" in akw(*command, code=1).stderr
    assert {path: (home.vault / path).read_bytes() for path in pages} == pages


def test_moving_a_page_that_it_links_to_leaves_it_alone_and_says_so(home, akw):
    content = STRAY + b"See [[1_drafts/2_notes/idea]].\n"
    page = home.write(PAGE, content)
    home.write("1_drafts/2_notes/idea.md", "# Idea\n")

    assert "its links were not updated" in akw("promote", "1_drafts/2_notes/idea.md").stderr
    assert page.read_bytes() == content


def test_forget_names_it_and_leaves_it_alone(home, akw):
    page = home.write("1_drafts/2_notes/odd.md", STRAY)

    assert "1_drafts/2_notes/odd.md" in str(home.json("forget", "--matching", "opens", "--yes")["remaining"])
    assert page.read_bytes() == STRAY


def test_a_file_that_is_not_utf8_is_refused_as_input(home, akw):
    (home.project / "note.txt").write_bytes("One.\nCafé.".encode("cp1252"))

    refused = akw("memory", "create", "--path", "1_drafts/n.md", "--title", "N", "--content-file", "note.txt", code=1)

    assert "note.txt is not UTF-8 (see line 2)" in refused.stderr


@pytest.mark.parametrize("encoding", OLD_ENCODINGS)
@pytest.mark.parametrize("first_command", [("init",), ("search", "heron")])
def test_the_upgrade_saves_a_page_as_utf8_once_and_can_be_undone(home, released, encoding, first_command):
    page = home.write(PAGE, TEXT.encode(encoding))

    said = home.akw(*first_command, env=AGENT).stderr

    assert PAGE in said
    assert page.read_bytes() == TEXT.encode()
    assert home.json("search", "naïvely")[0]["summary"] == "Café rules"

    home.akw("memory", "undo", re.search(r"akw memory undo (\w+)", said)[1])
    home.akw("init")

    assert page.read_bytes() == TEXT.encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        STRAY,
        "é".encode() + b" \x92 \x93 \x94",
        "Цапля ждёт у воды".encode("cp1251"),
        "鷺は水辺で待つ。".encode("shift_jis"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-8-sig"),
        b"\x89PNG\0\0" + bytes(range(160, 192)),
    ],
)
def test_the_upgrade_does_not_guess_at_other_content(content):
    assert decode_old(content) is None


@pytest.mark.parametrize("made_by", ["init", "a hook", "nothing"])
def test_a_new_data_folder_is_never_upgraded(home, made_by):
    if made_by == "init":
        home.akw("init")
    elif made_by == "a hook":
        home.converse("Why do the workers crash?")
    page = home.write(PAGE, TEXT.encode("cp1252"))

    assert home.found("heron") == [PAGE]
    home.akw("init")
    assert page.read_bytes() == TEXT.encode("cp1252")


def test_the_upgrade_keeps_an_accented_project_ignored(home, released):
    (home.data / "config.json").write_bytes('{"ignore": ["café"]}'.encode("cp1252"))

    home.akw("init")
    home.converse("A private matter of herons", session_id="private", env={"AKW_PROJECT": "café"})

    assert home.files_holding("private matter") == []


@pytest.mark.parametrize("encoding", OLD_ENCODINGS)
def test_forget_reaches_the_version_that_the_upgrade_kept(home, released, encoding):
    home.write("1_drafts/2_notes/old.md", TEXT.encode(encoding))
    home.akw("init")

    home.akw("forget", "--matching", "naïvely", "--yes")

    ((before,),) = home.sql("SELECT before FROM edits WHERE summary = 'Saved as UTF-8'")
    assert "heron" in before.decode(encoding)
    assert "naïvely" not in before.decode(encoding)


def test_a_session_that_starts_first_is_briefed_whole_and_the_next_command_reports(home, released):
    home.write(PAGE, "---\npinned: true\n---\n# Menu\n\nCrème brûlée.\n".encode("cp1252"))

    assert "Crème brûlée" in home.session("after-the-upgrade").start()
    assert PAGE in home.akw("status").stderr
    assert PAGE not in home.akw("status").stderr


def test_an_upgrade_by_the_mcp_server_is_reported_by_the_next_command(home, released):
    page = home.write(PAGE, TEXT.encode("cp1252"))

    home.run("mcp")

    assert page.read_bytes() == TEXT.encode()
    assert "akw memory undo" in home.akw("status").stderr


@pytest.mark.parametrize("encoding", OLD_ENCODINGS)
def test_a_page_in_an_old_encoding_is_named_by_forget_and_doctor(home, akw, encoding):
    home.write("1_drafts/2_notes/client.md", "The client is Müller GmbH.".encode(encoding))
    home.write("1_drafts/2_notes/plain.md", "Plain words.".encode("utf-16-le"))

    assert "client.md" in str(home.json("forget", "--matching", "Müller GmbH", "--yes")["remaining"])
    said = akw("doctor").stdout
    assert "client.md is not UTF-8" in said
    assert "plain.md is not UTF-8" in said
