"""Search and recall in languages other than English."""

import csv

from support import FIXTURES
from transcripts import claude_transcript

from akw.briefing import filler

# A page's text, what is typed, and the word that is then marked.
FOUND = [
    ("نَسْخُ قَاعِدَةٌ البيانات كل ليلة", "قاعدة", "قَاعِدَةٌ"),
    ("تعطل الخـــادم أمس", "خادم", "الخـــادم"),
    ("راجع الإعدادات أولا", "اعدادات", "الإعدادات"),
    ("שָׁלוֹם לכולם", "שלום", "שָׁלוֹם"),
    ("הבעיה נמצאת בשרתים שלנו", "השרת", "בשרתים"),
    ("המסמכים נשמרו", "מסמך", "המסמכים"),
    ("IŞIK yanıyor", "ışık", "IŞIK"),
    ("İzmir şubesi kapalı", "izmir", "İzmir"),
    ("Sunucularımızda bellek doldu", "sunucu", "Sunucularımızda"),
    ("Миграции падают ночью", "миграцией", "Миграции"),
    ("Откройте новый файл", "файлами", "файл"),
    ("Помилка в налаштуваннях", "налаштування", "налаштуваннях"),
    ("Οι διακομιστές έπεσαν", "ΔΙΑΚΟΜΙΣΤΗΣ", "διακομιστές"),
    ("सभी फ़ाइलों को हटाओ", "फाइल", "फ़ाइलों"),
    ("սերվերը կանգնել է", "սերվերներ", "սերվերը"),
    ("கோப்பில் பிழை உள்ளது", "கோப்புகள்", "கோப்பில்"),
    ("Die Datenbank ist voll", "Datenbanken", "Datenbank"),
    ("Tiedostossa on virhe", "tiedostojen", "Tiedostossa"),
    ("Błąd w konfiguracji bramy", "konfiguracja", "konfiguracji"),
    ("서버가 멈췄다", "서버에서", "서버"),
]


def test_a_word_is_found_and_marked_whatever_its_marks_case_or_ending(home, akw):
    for number, (text, _, _) in enumerate(FOUND):
        home.write(f"2_knowledges/{number}.md", f"{text}\n")

    for number, (_, typed, marked) in enumerate(FOUND):
        hits = home.json("search", typed)
        assert [(hit["path"], hit["matched"][0]) for hit in hits] == [(f"2_knowledges/{number}.md", marked)], typed
    for number, phrase in ((0, "نسخ قاعدة"), (3, "שלום לכולם"), (6, "ışık YANIYOR")):
        assert [hit["path"] for hit in home.json("search", f'"{phrase}"')] == [f"2_knowledges/{number}.md"]


def test_a_shared_beginning_ranks_below_the_word_and_is_not_used_in_english(home, akw):
    home.write("2_knowledges/a.md", "Die Rechnungen sind alle da, Rechnungen über Rechnungen.\n")
    home.write("2_knowledges/b.md", "Die Rechnung ist seit gestern nicht mehr da.\n")
    home.write("2_knowledges/c.md", "The server is slow.\n")
    home.write("2_knowledges/d.md", "Go serverless to cut costs.\n")

    assert [hit["path"][-4:] for hit in home.json("search", "Rechnung")] == ["b.md", "a.md"]
    assert [hit["path"][-4:] for hit in home.json("search", "server")] == ["c.md"]


def test_courtesy_recalls_nothing_and_a_subject_does(home, akw):
    with open(FIXTURES / "prompts-by-language.tsv", encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["half"] == "tune"]
    for row in rows:
        claude_transcript(home, row["language"], row["earlier prompt"], row["its reply"], row["thanks"])
    akw("import")

    def recalled(prompt):
        return [hit["session_id"] for hit in home.json("recall", prompt)["pointers"]]

    for row in rows:
        answers = [recalled(row[kind]) for kind in ("thanks", "same courtesy, other subject", "same subject")]
        assert answers == [[], [], [row["language"]]], row["language"]


def test_the_language_of_a_request_decides_what_is_filler():
    assert not filler.is_english("Die Kasse ist leer")
    assert filler.without("Die Kasse ist leer") == "Kasse leer"
    assert filler.is_english("continuous delivery pipeline")
    assert filler.without("Fix the die tag in 設定 please") == "Fix the die tag in 設定 please"


def test_other_endings_are_found_in_a_source(home, akw):
    (notes := home.root / "notes").mkdir()
    (notes / "db.md").write_text("Die Datenbank ist voll\n")
    akw("source", "add", notes)

    assert [hit["matched"] for hit in home.json("search", "Datenbanken")] == [["Datenbank"]]


def test_a_snippet_says_where_another_speaker_begins(home, akw):
    claude_transcript(home, "s", "Should we drop\nthe kestrel table", "no, keep it\n\n> It is in use")
    akw("import")

    (hit,) = home.json("search", "kestrel")
    assert hit["snippet"] == "Should we drop the kestrel table — Agent: no, keep it It is in use"
