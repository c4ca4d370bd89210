import pytest
from search_pages import part_files, write_worker_pages


@pytest.fixture
def pages(home, akw):
    write_worker_pages(home)


@pytest.mark.parametrize("damage", ["garbage", "truncated", "middle"])
def test_a_damaged_index_rebuilds_itself(home, pages, damage):
    expected = home.found("workers")
    (part,) = part_files(home)
    data = part.read_bytes()
    part.write_bytes(
        {"garbage": b"junk", "truncated": data[:20_000], "middle": data[:13_000] + bytes(len(data) - 13_000)}[damage]
    )

    assert home.found("workers") == expected
