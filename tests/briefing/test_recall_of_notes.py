"""What recall takes from a person's notes: what a prompt is about, and not what it has in common by chance."""

import pytest

LETTERS = {
    "Mektup": "Merhaba, çok teşekkür ederim, elinize sağlık. Kolay gelsin, iyi çalışmalar. Kira sözleşmesi ekte.",
    "Письмо": "Добрый день! Большое спасибо за помощь. Договор аренды во вложении. Хорошего дня!",
    "رسالة": "السلام عليكم ورحمة الله وبركاته. جزاك الله خيرا، بارك الله فيك. عقد الإيجار مرفق.",
    "מכתב": "שלום, תודה רבה על העזרה. כל הכבוד! חוזה השכירות מצורף. יום טוב",
}
COURTESIES = [
    "Çok teşekkür ederim, eline sağlık",
    "Kolay gelsin, iyi çalışmalar",
    "Спасибо, хорошего дня!",
    "السلام عليكم ورحمة الله",
    "جزاك الله خيرا",
    "شكرا، بارك الله فيك",
    "כל הכבוד, יום טוב",
]
NOTES = {
    **LETTERS,
    "Compost": "# Compost heaps\n\nTurn them every fortnight.",
    "2024-05-01": "# Sourdough starter\n\nFeed it daily.",
    "Garden": "The beds get [[Compost]] in spring. These notes are from the garden.",
    "Datensicherung": "Die Datenbanken werden jede Nacht gesichert. Das Zertifikat wird monatlich erneuert.",
    "Резервные копии": "Их делают каждую ночь.",
}
SUBJECTS = {
    "what do my notes say about compost": "Compost",
    "what about compost in my garden notes": "Compost",
    "tell me about sourdough": "2024-05-01",
    "Was steht in meinen Notizen zur Datensicherung?": "Datensicherung",
    "Zertifikat bitte erneuern, monatlich": "Datensicherung",
    "резервные копии": "Резервные копии",
    "Где договор аренды?": "Письмо",
    "أين عقد الإيجار؟": "رسالة",
}


def add_notes(home, notes, *, as_source=True):
    home.akw("init")
    folder = home.root / "notes" if as_source else home.vault / "2_knowledges"
    folder.mkdir(exist_ok=True)
    for name, text in notes.items():
        (folder / f"{name}.md").write_text(text)
    if as_source:
        home.akw("source", "add", folder)


def recalled(home, prompt):
    return [hit["path"].rpartition("/")[2].removesuffix(".md") for hit in home.json("recall", prompt)["pointers"]]


@pytest.mark.parametrize("as_source", [True, False])
def test_a_subject_recalls_its_note_and_a_courtesy_recalls_no_letter(home, as_source):
    add_notes(home, NOTES, as_source=as_source)

    assert [prompt for prompt in [*COURTESIES, "restart the worker"] if recalled(home, prompt)] == []
    assert [prompt for prompt, name in SUBJECTS.items() if name not in recalled(home, prompt)] == []


def test_what_a_note_says_in_passing_is_not_recalled(home):
    filling = "It rained on the hills all week. " * 30
    notes = {
        "Walk": f"# A wet walk\n\nA heading on the map led to the center of the wood. {filling}",
        "Server": f"# Local servers\n\n{'A signing certificate is made. ' * 3}{filling}",
        "Upgrade": "# Upgrading the kettle\n\nIt now runs 1.5.4, and 1.5.4 boils sooner.",
        "Letter": "Have a wonderful weekend, and warm regards. The lease is attached.",
        **{
            f"Day {number}": "I paid the invoice of a customer. That customer had lost the invoice."
            for number in range(5)
        },
    }
    add_notes(home, notes)

    prompts = ["center the heading", "release 1.5.4", "have a wonderful weekend", "show the invoice to the customer"]
    prompts.append("rotate the okapi signing certificate of the gateway")
    assert [prompt for prompt in prompts if recalled(home, prompt)] == []
    assert recalled(home, "does the kettle boil sooner") == ["Upgrade"]
