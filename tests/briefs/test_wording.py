"""Covers, questions, headings and sentences, as fictional briefs word them."""

import pytest

from dialcli.briefs.sides import side_named

BODY = "\n\nARGUMENT\n\nThe berth was held by Marlow, and so the charge fell due.\n"
CAPTION = "ADA MARLOW,\nPetitioner,\nv.\nCITY OF VERIDIA, ET AL.,\nRespondents.\n\n"


def texts(brief):
    return [sentence.text for section in brief.sections for sentence in section.sentences]


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ("petitioner", ["Petitioners", "APPELLANT", "plaintiff", "Defendant-Appellant", "appellant/cross-appellee"]),
        ("respondent", ["respondent", "Appellees", "defendants", "plaintiffs-appellees", "Plaintiff-Respondent"]),
        (None, ["", "amicus", "intervenor", "the ferry", "not the petitioner"]),
    ],
)
def test_side_named(side, words):
    assert [side_named(word) for word in words] == [side] * len(words)


@pytest.mark.parametrize(
    ("title", "side"),
    [
        ("REPLY BRIEF FOR THE PETITIONER", "petitioner"),
        ("RESPONDENTS' BRIEF ON THE MERITS", "respondent"),
        ("BRIEF FOR THE CITY OF VERIDIA", "respondent"),
        ("BRIEF OF ADA MARLOW", "petitioner"),
        ("BRIEF IN OPPOSITION", "respondent"),
        ("PETITION FOR A WRIT OF CERTIORARI", "petitioner"),
        ("BRIEF OF THE PILOTS GUILD\nAS AMICUS CURIAE\nIN SUPPORT OF RESPONDENTS", "respondent"),
        ("BRIEF FOR AMICI CURIAE SUPPORTING REVERSAL", "petitioner"),
        ("BRIEF OF AMICUS CURIAE IN SUPPORT OF NEITHER PARTY", None),
        ("REPLY BRIEF\n\nCounsel for Petitioner", "petitioner"),
        ("BRIEF", None),
    ],
)
def test_side_on_the_cover(written, title, side):
    brief = written(CAPTION + title + BODY, "fictional.txt")
    assert (brief.caption, brief.side) == ("Ada Marlow v. City of Veridia", side)


@pytest.mark.parametrize(
    ("cover", "caption", "docket", "side"),
    [
        ("# Marlow v. Veridia, No. 31-7\n\n## Brief for Appellee", "Marlow v. Veridia", "31-7", "respondent"),
        ("Nos. 31\u20137, 31\u20139\n\nIN RE MARLOW FERRIES, INC., Debtor", "In re Marlow Ferries, Inc.", "31-7", None),
        (
            "UNITED STATES DISTRICT COURT\nDISTRICT OF VERIDIA\n\n"
            "ADA McCOY,   )\nPlaintiff,   )  Case No. 1:30-cv-12\n"
            "v.   )\nTULL MFG. CO.,   )  DEFENDANT'S OPPOSITION TO\nDefendant.   )  PLAINTIFF'S MOTION",
            "Ada McCoy v. Tull Mfg. Co.",
            "1:30-cv-12",
            "respondent",
        ),
        (
            "UNITED STATES OF AMERICA,\nPlaintiff-Appellee,\n\n-against-\n\nJO ORR,\nDefendant-Appellant.\n\n"
            "BRIEF FOR THE UNITED STATES",
            "United States of America v. Jo Orr",
            "",
            "respondent",
        ),
        (
            "STATE OF VERIDIA, Plaintiff and Respondent,\n\nvs.\n\n"
            "JO ORR, Defendant and Appellant.\n\nDEFENDANT'S BRIEF",
            "State of Veridia v. Jo Orr",
            "",
            "petitioner",
        ),
    ],
)
def test_covers(written, cover, caption, docket, side):
    brief = written(cover + BODY)
    assert (brief.caption, brief.docket, brief.side) == (caption, docket, side)


@pytest.mark.parametrize(
    ("source", "question"),
    [
        ("## Issue Presented for Review\n\nIs the charge a tax?", "Is the charge a tax?"),
        (
            "QUESTION PRESENTED\n\nA city charged a ferry. The question presented is:\n\nWhether it may.",
            "Whether it may.",
        ),
        ("QUESTION PRESENTED\n\nA city charged a ferry. The question presented is whether it may.", "Whether it may."),
        (
            "ISSUES\n\n**I. WHETHER MARLOW MUST PAY.**\n\n**II. IS IT A TAX?**",
            "I. Whether Marlow must pay. II. Is it a tax?",
        ),
        (
            "Counterstatement of the Issues\n\n1. The city may charge.\n2. It is a fee.",
            "1. The city may charge. 2. It is a fee.",
        ),
        ("**Question presented:** Whether the charge is a tax.", "Whether the charge is a tax."),
        ("", ""),
    ],
)
def test_questions(written, source, question):
    assert written(source + BODY).question == question


def test_a_question_runs_over_a_page(written):
    first = "QUESTION PRESENTED\n\nWhether a city may charge a ferry for a berth that the\n"
    second = "ferry has reserved, but which it has never once used or\nvisited."
    assert written(f"{first}\f{second}{BODY}", "fictional.txt").question.endswith(
        "the ferry has reserved, but which it has never once used or visited."
    )


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("The court so held. Pet. App. 25a. It erred badly. Id. at 3.", ["The court so held.", "It erred badly."]),
        ("Under Fed. R. Civ. P. 44.1, a U.S. District Court decides.", None),
        ("In Orr v. Tull Mfg. Co., 9 U.S. 1 (2029), Mr. J. Orr lost.", None),
        ("Marlow, Inc. sued in the U.S. The city answered.", ["Marlow, Inc. sued in the U.S.", "The city answered."]),
        ("It breaks the Act. Cf. Orr v. Tull, 9 U.S. 1 (2029) (holding that a fee is no tax).", ["It breaks the Act."]),
        ("The charge is a fee. Orr v. Tull, 9 F.9th 1, 3 (14th Cir. 2029) (so holding).", ["The charge is a fee."]),
        ("The charge is a fee, see 99 U.S.C. \xa7 12(a).", ["The charge is a fee"]),
        ("The ferry paid (J.A. 12). The city spent it. (R. 14.)", ["The ferry paid", "The city spent it."]),
        ('The master said, "Pay now. Sail later." ER-12.', ['The master said, "Pay now. Sail later."']),
        ("The Act says that a city \u201cmay . . . Charge\u201d for it.", None),
        ("It says that [t]he [/b] sign and <script>alert(1)</script> stay [ here.", None),
        ("The screen \x1b[2Jstays as it was.", ["The screen [2Jstays as it was."]),
    ],
)
@pytest.mark.parametrize("name", ["fictional.md", "fictional.txt"])
def test_sentences(written, prose, expected, name):
    assert texts(written(prose, name)) == (expected or [prose])


def test_an_unknown_reporter_ends_no_sentence(written):
    sentence = "The Halcyon, 2 Wheat. 132 (1824), concerned a ship under way."
    assert texts(written(f"ARGUMENT\n\n{sentence}\n", "fictional.txt")) == [sentence]


def test_markdown_notes_and_links(written):
    source = (
        "The *ferry* [paid](x.html) it.[^1] The city,[^b] too, paid.\n\n[^1]: This is a note.\n    It goes on here.\n"
    )
    assert texts(written(source)) == ["The ferry paid it.", "The city, too, paid."]


@pytest.mark.parametrize("name", ["fictional.md", "fictional.txt"])
def test_notes_are_one_argument(written, name):
    brief = written("The charge is a fee. Orr v. Tull says so.\n\nNobody has ever called it a tax.\n", name)
    assert [(s.part, s.headings, len(s.sentences)) for s in brief.sections] == [("argument", (), 3)]
    assert (brief.pages, brief.caption, brief.docket, brief.side, brief.question) == (1, "", "", None, "")


def test_notes_in_bullets(written):
    brief = written("- the charge is a fee, not a tax\n- nobody in the harbor ever objected to it\n")
    assert texts(brief) == ["the charge is a fee, not a tax", "nobody in the harbor ever objected to it"]


@pytest.mark.parametrize(
    ("headings", "outline"),
    [
        (
            ["I. INTRODUCTION", "II. BACKGROUND", "III. ARGUMENT", "A. It Is a Fee", "IV. CONCLUSION"],
            [("summary",), ("facts",), ("argument",), ("argument", "It Is a Fee")],
        ),
        (
            ["INTRODUCTION", "I. IT IS A FEE", "A. Background", "B. Conclusion", "II. IT IS FAIR", "CONCLUSION"],
            [
                ("summary",),
                ("argument", "It is a fee"),
                ("argument", "It is a fee", "Background"),
                ("argument", "It is fair"),
            ],
        ),
        (
            ["ARGUMENT", "POINT I\n\nIT IS A FEE", "POINT II\n\nIT IS FAIR", "Respectfully submitted,"],
            [("argument",), ("argument", "It is a fee"), ("argument", "It is fair")],
        ),
        (
            ["STANDARD OF REVIEW", "ARGUMENT", "I. IT IS A FEE", "A. Jurisdiction", "CERTIFICATE OF SERVICE"],
            [
                ("argument", "Standard of review"),
                ("argument",),
                ("argument", "It is a fee"),
                ("argument", "It is a fee", "Jurisdiction"),
            ],
        ),
        (
            ["INTRODUCTION", "I. APPELLEE'S STATEMENT OF FACTS", "II. A R G U M E N T"],
            [("summary",), ("facts",), ("argument",)],
        ),
        (["Why it is a fee", "Why it is fair"], [("argument", "Why it is a fee"), ("argument", "Why it is fair")]),
    ],
)
@pytest.mark.parametrize("name", ["fictional.md", "fictional.txt"])
def test_outlines(written, headings, outline, name):
    brief = written(
        "".join(f"{text}\n\nThe ferry paid what was asked of it in year {n}.\n\n" for n, text in enumerate(headings)),
        name,
    )
    assert [(section.part, *section.headings) for section in brief.sections] == outline


def test_a_reply_opens_without_a_title(written):
    tables = "TABLE OF AUTHORITIES\n\nOrr v. Tull, 9 U.S. 1 (2029) ........ 2\n\nREPLY BRIEF FOR PETITIONER\n\n"
    opening = ["The city has abandoned the reasons that it gave below.", "Its new reasons are no better at all."]
    brief = written(CAPTION + tables + " ".join(opening) + "\n\nA. It Is a Tax\n\nThe money went to roads.")
    assert texts(brief) == [*opening, "The money went to roads."]


@pytest.mark.parametrize("end_of_page", ["", "\f"])
def test_typed_footnotes(written, end_of_page):
    first = "Rule 44.1 governs the matter.\n\n1. The ferry paid in full.1 It sailed away.\n\n1 This is only a note.\n"
    brief = written(f"{first}{end_of_page}\nThe city spent the money.", "fictional.txt")
    assert " ".join(texts(brief)) == (
        "Rule 44.1 governs the matter. The ferry paid in full. It sailed away. The city spent the money."
    )
