from recording import say


def test_the_former_path_of_a_curated_page_loses_the_text(home, akw):
    home.write("2_knowledges/kept/page.md", "Bill yearly.\n")
    for name in ("zorblatt-notes", "kept/zorblatt__notes", "zorblatt/notes", "kept/Zorblatt files/plan"):
        home.write(f"2_knowledges/{name}.md", "Bill monthly.\n")
        akw("memory", "rm", f"2_knowledges/{name}.md")
    for folder in ("zorblatt", "kept/Zorblatt files"):
        if (home.vault / "2_knowledges" / folder).exists():
            (home.vault / "2_knowledges" / folder).rmdir()

    akw("forget", "--matching", "Zorblatt", "--yes")

    assert home.sql("SELECT page_path FROM edits WHERE page_path LIKE '%zorblatt%'") == []
    akw("memory", "undo")
    assert home.read("2_knowledges/kept/forgotten files/plan.md") == "Bill monthly.\n"


def test_a_purged_page_leaves_no_name_behind(home, akw):
    say(home, "old", "Zorblatt wants a letter", "Done.", end=True)
    akw("archive", home.drafts()[0].relative_to(home.vault))

    akw("maintain", "purge", "--older-than-days", "0")

    assert home.files_holding("zorblatt") == []
