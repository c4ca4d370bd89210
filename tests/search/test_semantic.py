import contextlib
import os
import sqlite3
import time

import pytest
from support import REPOSITORY

from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.locks import locked
from akw.search.semantic import onnx_model

NETWORK = {name: value for name, value in os.environ.items() if name.startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_"))}
PAGES = {
    "spell": "# Codespell\n\nIt catches common misspellings in source comments.",
    "car": "# Automobile upkeep\n\nReplace the tyres and the brake pads every few years.",
    "bread": "# Sourdough\n\nFeed the starter, then bake the loaf in a hot oven.",
}


@pytest.fixture
def folder(home, akw, monkeypatch):
    """The real model, downloaded once."""
    for name, value in NETWORK.items():
        monkeypatch.setenv(name, value)
    for name, text in PAGES.items():
        home.write(f"2_knowledges/{name}.md", text)
    cache = Locations(str(REPOSITORY / ".pytest_cache"))
    cache.make(cache.models)
    try:
        with locked(f"{cache.models}/lock", wait=300, what="the model"):
            return onnx_model.folder_of(cache, onnx_model.obtain(cache, onnx_model.DEFAULT))
    except Unavailable as error:
        pytest.skip(error.message)


def test_meaning_finds_a_page_that_shares_no_word(home, folder):
    assert home.found("vehicle servicing") == []
    assert home.json("embed", "--model", folder)["new_pages"] >= 3

    assert home.found("vehicle servicing") == ["2_knowledges/car.md"]
    assert home.found("vehicle servicing", "--keyword") == home.found("vehicle servicing -tyres") == []
    home.akw("embed", "--off")
    assert home.found("vehicle servicing") == []


def test_vectors_are_kept_by_content_and_a_page_without_one_ranks_fairly(home, folder):
    home.akw("embed", "--model", folder)
    (home.vault / "2_knowledges/car.md").rename(home.vault / "2_knowledges/moved.md")
    home.write("2_knowledges/new.md", "# Bake a rye loaf\n\nA rye loaf needs a slow oven.")

    assert home.found("bake a rye loaf")[:2] == ["2_knowledges/new.md", "2_knowledges/bread.md"]
    assert home.json("embed")["new_passages"] == 1


def test_each_passage_of_a_batch_gets_the_vector_that_it_would_get_alone(home, folder):
    model = onnx_model.Model(Locations(str(home.data)), folder, for_passages=True)
    texts = [*PAGES.values(), "word " * 1000, ""]

    assert [vector.tolist() for vector in model.embed_all(texts)] == [model.embed(text).tolist() for text in texts]


def test_search_carries_on_without_the_vectors_or_the_model(home, folder):
    home.akw("embed", "--model", folder)
    (vectors,) = (home.data / "index").glob("vectors-*")
    vectors.write_bytes(b"junk" * 5000)
    assert home.found("sourdough") == ["2_knowledges/bread.md"]
    assert home.json("embed")["new_pages"] >= 3
    home.configure(semantic_model="nobody/nothing")

    result = home.akw("search", "sourdough")
    assert "bread.md" in result.stdout
    assert "akw embed" in result.stderr
    assert not (home.data / "models").exists()


def test_a_sources_notes_have_vectors_until_it_is_removed(home, folder):
    (home.root / "notes").mkdir()
    (home.root / "notes/dog.md").write_text("# Puppy\n\nWalk the dog twice a day.")
    home.akw("source", "add", home.root / "notes")
    home.akw("embed", "--model", folder)
    assert home.found("canine exercise")[0] == "source://notes/dog.md"
    (vectors,) = (home.data / "index").glob("vectors-*")
    with contextlib.closing(sqlite3.connect(vectors)) as db:
        before = db.execute("SELECT vector FROM passages").fetchall()

    home.akw("source", "remove", "notes")

    assert len([vector for (vector,) in before if vector not in vectors.read_bytes()]) == 1
    assert home.json("embed")["new_pages"] == 0


def test_watch_embeds_new_pages(home, folder):
    home.configure(semantic_model=folder)
    with home.watching():
        deadline = time.monotonic() + 90
        while "car.md" not in home.run("search", "vehicle servicing").stdout:
            assert time.monotonic() < deadline
            time.sleep(0.5)


@pytest.mark.parametrize(("given", "said"), [("no such thing", "neither a folder"), (".", "holds no model")])
def test_a_wrong_model_changes_nothing(home, akw, given, said):
    assert said in akw("embed", "--model", given, code=1).stderr
    assert not (home.data / "config.json").exists()
