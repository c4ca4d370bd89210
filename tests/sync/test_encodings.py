import pytest
from machines import PAGE
from support import repository

from akw.sync.merge import Clash, merge


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32"])
def test_a_secret_in_an_old_encoding_is_not_pushed(home, akw, remote, encoding):
    home.write(PAGE, f"token ghp_{'Zq7Lm2Xv9Rt4' * 3}".encode(encoding))

    assert "github_token" in akw("sync", "--remote", remote, code=1).stderr


def test_a_page_that_one_machine_saved_as_utf8_takes_the_others_edit():
    base, edited = "Café.\n", "Café.\nCrème.\n"

    assert merge(PAGE, base.encode("cp1252"), base.encode(), edited.encode("cp1252")) == edited.encode()
    assert merge(PAGE, base.encode("cp1252"), edited.encode("cp1252"), base.encode()) == edited.encode()


@pytest.mark.parametrize("start", [b"Caf\xe9\n", b"Caf\xc3\xa9 \xff\n"])
def test_a_page_that_is_not_utf8_on_either_machine_is_not_merged(start):
    with pytest.raises(Clash):
        merge(PAGE, start + b"a\nb\nc\n", start + b"A\nb\nc\n", start + b"a\nb\nC\n")


def test_sync_does_not_claim_to_have_replaced_text_in_such_a_page(home, akw, remote):
    home.write("1_drafts/2_notes/odd.md", b"Zorblax caf\xc3\xa9 \xff")
    akw("forget", "--matching", "Zorblax", "--yes")

    assert "another machine" not in akw("sync", "--remote", remote).stderr


@pytest.mark.parametrize(("prose", "is_updated"), [(b"Ours.", True), (b"Caf\xe9.", False)])
def test_a_projects_page_keeps_its_line_ends_and_bytes(home, akw, remote, prose, is_updated):
    repository(home.project)
    akw("plan", "create", "--title", "Queue")
    akw("sync", "--remote", remote)
    (page,) = (home.vault / "0_configs/projects").iterdir()
    page.write_bytes(b"---\r\nmarks: []\r\n---\r\n" + prose + b"\r\n")

    akw("sync")

    data = page.read_bytes()
    assert data.endswith(prose + b"\r\n")
    assert data.count(b"\n") == data.count(b"\r\n")
    assert (b"commit:" in data) == is_updated
