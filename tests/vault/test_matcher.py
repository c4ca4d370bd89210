import hashlib
import unicodedata

import pytest

from akw.vault.matcher import Hashed, Matcher, hashed


@pytest.mark.parametrize(
    ("text", "said", "left"),
    [
        ("Ted", "TED's _ted_ started Teddy, [Ted](x)", "§'s _§_ started Teddy, §(x)"),
        ("émile", unicodedata.normalize("NFD", "Ça, ÉMILE. Emile"), unicodedata.normalize("NFD", "Ça, §. Emile")),
        ("Rene", unicodedata.normalize("NFD", "René Rene"), unicodedata.normalize("NFD", "René §")),
        ("straße", "ß STRASSE ß", "ß § ß"),
        ("İpek", "ipek İPEK", "§ §"),
        ("Acme Corp", "> to  Acme \r\n> corp\n> today, acme\u00a0corp™", "> to  §\n> today, §™"),
        ("a <b> #1 & [[x]]", "é a &lt;b> \\#1 & \\[\\[x]] é", "é § é"),
        ("C++", "C++17, ObjC++", "§17, ObjC++"),
        ("@ted", "me@ted @teddy", "me§ @teddy"),
        ("田中太郎", "私は田中\n太郎です", "私は§です"),
        ("Acme", "これはAcmeです", "これは§です"),
        ("김철수", "김철수는 김철순", "§는 김철순"),
        ("Ted", 'printf "hi\\nTed"', 'printf "hi\\n§"'),
        ("José Müllerz", "**José** Müllerz, _José_\n> `Müllerz`, José **M**", "**§** §, _§_\n> `§`, José **M**"),
        ("Acme Corp", "[Acme](http://a.b) Corp, <b>Acme</b>&nbsp;Corp", "§(http://a.b) §, <b>§</b>&nbsp;§"),
        ("Acme Corp", "&lt;i>Acme&lt;/i> ~~Corp~~, *Acme* Corps", "&lt;i>§&lt;/i> ~~§~~, *Acme* Corps"),
        ("田中太郎", "私は*田中*太郎です", "私は*§*§です"),
        ("محمد الخطيب", "قال مُحَمَّدٌ الخَطِيبُ، ومع محـــمد\u200f الخطيبـ لا محمد الخطيبُون", "قال §، ومع § لا محمد الخطيبُون"),
        ("أَحْمَـــدُ اللَّٰه", "احمد الله، أحمد ٱلله", "§، §"),
        ("علي", "ـعَلِيّ، علی، عَلَى، فَعَلِيٌّ", "§، §، عَلَى، فَعَلِيٌّ"),
        ("דוד", "דָּוִד, \ufb33וד, בֶּן־דָּוִ֖ד, דּוֹדָה", "§, §, בֶּן־§, דּוֹדָה"),
        ("מֹשֶׁה", "משה **מֹשֶׁה**", "§ **§**"),
        ("abc", "a*bc a_bc a[bc]", "a*bc a_bc a[bc]"),
        ("forgotten", "[forgotten] forgotten", "§ §"),
    ],
)
def test_a_text_and_its_hash_match_the_same_whole_words(text, said, left):
    for matcher in (Matcher([text]), Matcher(hashes=[hashed(text)])):
        assert matcher.scrub(said) == left.replace("§", "[forgotten]")


@pytest.mark.parametrize("text", ["Ted", "Émile  Z", "מֹשֶׁה", "مُحَمَّـدٌ"])
def test_a_hash_from_the_first_release_matches_at_word_edges(text):
    data = text.encode().lower()
    outline = "".join(str((byte ^ byte >> 2) % 4) for byte in data[:8])
    old = Hashed(len(data), outline, "ab", hashlib.sha256(b"ab" + data).hexdigest()[:24], is_folded=False)

    assert Matcher(hashes=[old]).scrub(f"é {text.upper()} star{text}") == f"é [forgotten] star{text}"
