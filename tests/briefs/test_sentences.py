"""Sentences, their pages and their citations, in fictional paragraphs."""

import pytest

from dialcli.briefs.citations import spoken
from dialcli.briefs.sentences import quotable_sentences, split_sentences
from dialcli.documents.document import NOTE_MARK, PAGE_BREAK, Paragraph


def read(text, **style):
    return list(quotable_sentences(Paragraph(text, 4, **style), {4: "1", 5: "2"}))


@pytest.mark.parametrize(
    "sentences",
    [
        ["The U.S. Congress and the U.S. Second Circuit agree with the U.S. Defendants."],
        ["It sued in the U.S. ", "Second, it lost."],
        ["Orr, 9 F.Supp. 248, 9 S.Ct. 48, 9 L.Ed. 141, 9 Fed.Appx. 1, 9 Cong. Rec. 834, is in point."],
        ["It wrote to Sens. Orr and Tull at the Dep't. Of Harbors."],
        ["The ferry paid . ", "It said \u201cno more. \u201d ", "Then it sailed."],
        ["See https://fictional.example/fees/. ", "The city agrees."],
    ],
)
def test_splitting(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_pages():
    sentences = read(f"The ferry paid. It then sail{PAGE_BREAK}ed away. The city spent it.")
    assert [(s.text, s.page, s.printed_page, s.last_page, s.last_printed_page) for s in sentences] == [
        ("The ferry paid.", 4, "1", None, None),
        ("It then sailed away.", 4, "1", 5, "2"),
        ("The city spent it.", 5, "2", None, None),
    ]


def test_only_the_citation_is_on_the_next_page():
    first, second = read(f"The charge is a fee, {PAGE_BREAK}see J.A. 12. Nobody denies that.")
    assert (first.page, first.last_page, first.citation, second.page) == (4, None, "see J.A. 12.", 5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"The city,{NOTE_MARK} too, paid {NOTE_MARK}.", ["The city, too, paid."]),
        ("It gave notice.2 Marlow then paid.13", ["It gave notice.", "Marlow then paid."]),
        ('It said "no."3 It gave notice. 4 The ferry paid. 5', ['It said "no."', "It gave notice.", "The ferry paid."]),
        ("It paid in 2029.6 The city agreed.", ["It paid in 2029.", "The city agreed."]),
        ("The court read Rule 44.1 The Wrong Way.", None),
        ("The ferry used No.2 Dock all season.", None),
    ],
)
def test_footnote_marks(text, expected):
    assert [sentence.text for sentence in read(text)] == (expected or [text])


@pytest.mark.parametrize("start", ["a city may charge.", "[a] city may charge.", ". . . a city may charge."])
def test_a_block_quotation(start):
    sentences = read(f"{start} No ferry is exempt[.]", quotation=True)
    assert [(s.text, s.in_block) for s in sentences] == [(start, True), ("No ferry is exempt[.]", True)]
    assert start.startswith("[") or not read(start)


def test_a_lead_in():
    assert [s.text for s in read("The Act is plain. It says (J.A. 3):")] == ["The Act is plain.", "It says (J.A. 3):"]


def test_what_follows_and_what_is_cited():
    sentences = read("Id. at 1. It is a fee (J.A. 12). See Orr, 9 U.S. at 3. Marlow says otherwise. No. It is wrong.")
    assert [(s.text, s.follows, s.citation) for s in sentences] == [
        ("It is a fee", False, "(J.A. 12). See Orr, 9 U.S. at 3."),
        ("Marlow says otherwise.", True, ""),
        ("It is wrong.", False, ""),
    ]


def test_a_name_is_not_cut_at_its_comma():
    (sentence,) = read("The court relied on Tull Mills, Inc. v. Orr, 9 U.S. 1 (2029).")
    assert (sentence.text, sentence.citation) == ("The court relied on Tull Mills, Inc. v. Orr", "9 U.S. 1 (2029).")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Smith v. Jones, 500 U.S. 1, 9 (1991), held so.", "Smith v. Jones _ held so."),
        ("In Orr, 9 F.9th 1 (14th Cir. 2029) Congress lost.", "In Orr _ Congress lost."),
        ("Orr, 9 U.S. 1, 9 S. Ct. 2 (2029), and Tull, 8 U.S. at 3, agree.", "Orr _ and Tull _ agree."),
        ("Marlow argues (Br. 23) that it paid.", "Marlow argues _ that it paid."),
        ('It is "a fee," Pet. App. 3a (emphasis added), and no tax.', 'It is "a fee," _ and no tax.'),
        ('It is "a fee," Orr v. Tull, 9 U.S. 1 (2029), and no tax.', 'It is "a fee," _ and no tax.'),
        ("It is a fee, see id. at 3, and no tax.", "It is a fee _ and no tax."),
        ('It is "a fee" (emphasis added).', 'It is "a fee" _'),
        ("The Harbor Act, 99 U.S.C. \xa7 12(a), allows it.", "The Harbor Act _ allows it."),
        ("Thus, 99 U.S.C. \xa7 12(a), which is plain, allows it.", None),
        ("It charges (1) boats (e.g., ferries) and (2) the Guild (\u201cPilots\u201d).", None),
        ("On May 5, 2029 Mr. Orr, a pilot, paid $1,200, 12 U.S. Senators say.", None),
        ("", None),
    ],
)
def test_spoken(text, expected):
    assert spoken(text) == (expected or text).replace("_", "\u2026")
