from akw.review import rivals


def test_contradictions_are_judged_once_and_again_when_a_page_changes(home, akw, monkeypatch):
    def write(name, claim):
        home.write(f"2_knowledges/{name}.md", f"---\nproject: shop\n---\n# {claim}\n\n{claim}.\n")

    def marks():
        return akw("context").stdout.count("contradicts 2_knowledges/")

    write("one", "Use Postgres 15")
    write("two", "Use MySQL 8")
    assert marks() == 2
    with monkeypatch.context() as patch:
        patch.delattr(rivals, "Rivals")
        assert marks() == 2

    known = home.data / "index/contradictions.json"
    assert "one" not in known.read_text()
    known.write_text(known.read_text().replace("[1]", "[7]"))
    assert marks() == 2
    write("two", "Ship on Fridays")
    assert marks() == 0
