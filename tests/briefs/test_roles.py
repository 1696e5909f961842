"""Fictional opinions, papers of the record, motions and amicus briefs."""

import pytest

from dialcli.briefs.brief import Brief
from dialcli.briefs.cases import same_case
from dialcli.briefs.reading import read_brief

APPEAL = "No. 31-7\n\nADA MARLOW,\nAppellant,\nv.\nCITY OF VERIDIA,\nAppellee.\n\n"
TRIAL = "ADA MARLOW,\nPlaintiff,\nv.\nCITY OF VERIDIA,\nDefendant.\n\nCase No. 1:30-cv-12\n\n"
OWN = "The ferry held the berth for the whole season, and so the charge fell due in the autumn."
MORE = "Nothing in the record shows that the city ever waived the charge or promised that it would."
OTHER = "The city never gave the ferry any notice, and that alone should have decided the whole case."


def texts(brief):
    return [sentence.text for section in brief.sections for sentence in section.sentences]


def unused(brief):
    return [(run.first, run.last, run.reason) for run in brief.unused]


@pytest.mark.parametrize("name", ["fictional.md", "fictional.txt"])
@pytest.mark.parametrize(
    ("cover", "role", "side"),
    [
        (APPEAL + "On Appeal from an\nOrder Granting Summary Judgment\n\nBRIEF FOR APPELLEE", "brief", "respondent"),
        (APPEAL + "BRIEF AND APPENDIX FOR APPELLANT", "brief", "petitioner"),
        (APPEAL + "REPLY BRIEF FOR APPELLANT", "reply", "petitioner"),
        (APPEAL + "APPELLANT'S RESPONSE TO THE BRIEF OF AMICUS CURIAE", "brief", "petitioner"),
        (APPEAL + "BRIEF OF THE GUILD AS AMICUS CURIAE IN SUPPORT OF APPELLEE", "amicus", "respondent"),
        (APPEAL + "BRIEF OF AMICI CURIAE IN SUPPORT OF NEITHER PARTY", "amicus", None),
        (APPEAL + "APPELLEE'S MOTION TO DISMISS THE APPEAL", "brief", "respondent"),
        (APPEAL + "OPPOSITION TO APPELLEE'S MOTION TO DISMISS", "brief", "petitioner"),
        (APPEAL + "JOINT APPENDIX", "record", None),
        (APPEAL + "MEMORANDUM\n\nBefore: ORR, TULL, and FENN, Circuit Judges.", "opinion", None),
        (APPEAL + "PER CURIAM:", "opinion", None),
        (TRIAL + "DEFENDANT'S MOTION TO DISMISS", "brief", "petitioner"),
        (
            TRIAL + "MEMORANDUM OF LAW IN SUPPORT OF\nDEFENDANT'S MOTION TO DISMISS THE\nCOMPLAINT",
            "brief",
            "petitioner",
        ),
        (TRIAL + "Plaintiff's opposition to Defendant's motion", "brief", "respondent"),
        (TRIAL + "MEMORANDUM IN OPPOSITION TO MOTION TO DISMISS", "brief", "respondent"),
        (TRIAL + "DEFENDANT'S REPLY TO PLAINTIFF'S OPPOSITION TO THE MOTION", "reply", "petitioner"),
        (TRIAL + "PLAINTIFF'S CROSS-MOTION FOR SUMMARY JUDGMENT", "brief", "respondent"),
        (TRIAL + "ORDER GRANTING DEFENDANT'S MOTION TO DISMISS", "opinion", None),
        (TRIAL + "MEMORANDUM OPINION AND ORDER", "opinion", None),
        (TRIAL + "FIRST AMENDED COMPLAINT", "record", None),
        (TRIAL + "DECLARATION OF JO ORR IN SUPPORT OF MOTION TO DISMISS", "record", None),
        (TRIAL + "TRANSCRIPT OF MOTION HEARING", "record", None),
    ],
)
def test_role_and_side(written, cover, role, side, name):
    brief = written(f"{cover}\n\n{OWN}\n\n{MORE}\n", name)
    assert (brief.role, brief.side, brief.caption) == (role, side, "Ada Marlow v. City of Veridia")
    assert texts(brief)[-2:] == [OWN, MORE]


@pytest.mark.parametrize(
    ("name", "prayer", "side"),
    [
        ("motion.md", "", "petitioner"),
        ("opp-to-mtd.md", "", "respondent"),
        ("ours.md", "The motion should be denied.", "respondent"),
        ("ours.md", "The motion should be granted. The complaint must be dismissed.", "petitioner"),
        ("ours.md", "The motion came late.", None),
        ("motion.md", "The judgment should be reversed.", None),
    ],
)
def test_a_trial_paper_without_a_cover(written, name, prayer, side):
    assert written(f"# Argument\n\n{OWN} {prayer}", name).side == side


@pytest.mark.parametrize(
    "separate",
    [
        "JUSTICE TULL, with whom JUSTICE FENN joins, dissenting.",
        "JO B. TULL, Circuit Judge, concurring in part and dissenting in part:",
        "TULL, J., concurring in the judgment.",
        "DISSENTING OPINION",
    ],
)
@pytest.mark.parametrize(
    "author", ["JUSTICE ORR delivered the opinion of the Court.\n\n", "ORR, Circuit Judge: ", "PER CURIAM.\n\n"]
)
def test_only_the_courts_words_are_kept(written, author, separate):
    aside = "Justice Tull, dissenting in an earlier case, once thought that such charges were taxes."
    pages = [
        f"{APPEAL}Syllabus\n\n{OTHER}",
        f"{author}{OWN}\n\n{aside}\n\nCONCLUSION\n\n{MORE}",
        f"{separate}\n\n{OTHER}",
        OTHER,
    ]
    brief = written("\f".join(pages))
    assert (brief.role, brief.side, texts(brief)) == ("opinion", None, [OWN, aside, MORE])
    assert unused(brief) == [(1, 1, "syllabus"), (3, 4, "separate opinion")]


def test_a_judges_signature_opens_no_opinion(written):
    brief = written(f"{TRIAL}ORDER\n\nI. BACKGROUND\n\n{OWN}\n\nII. ANALYSIS\n\n{MORE}\n\nJO ORR, District Judge")
    assert [(section.part, len(section.sentences)) for section in brief.sections] == [("facts", 1), ("argument", 1)]


@pytest.mark.parametrize(("role", "part"), [("opinion", "argument"), ("authority", "argument"), ("record", "facts")])
def test_the_users_role_wins(tmp_path, role, part):
    (tmp_path / "fictional.md").write_text(f"{APPEAL}BRIEF FOR APPELLEE\n\n{OWN}\n\nJURISDICTION\n\n{MORE}")
    brief = read_brief(tmp_path / "fictional.md", role)
    assert (brief.role, brief.side, brief.docket, texts(brief)) == (role, None, "31-7", [OWN, MORE])
    assert {section.part for section in brief.sections} == {part}


def test_an_answer_in_a_transcript_is_no_heading(written):
    brief = written(f"{TRIAL}DEPOSITION OF JO ORR\n\nQ. Who held the berth?\n\nA. The ferry held it.\n", "a.txt")
    assert texts(brief) == ["Who held the berth?", "The ferry held it."]


@pytest.mark.parametrize("name", ["fictional.md", "fictional.txt"])
@pytest.mark.parametrize(
    "before",
    [
        "",
        "TABLE OF CONTENTS\n\nArgument .......... 2\n\n",
        "JURISDICTION\n\nThe appeal came in time.\n\n",
        "QUESTION PRESENTED\n\nIs the charge a tax?\n\n",
    ],
)
@pytest.mark.parametrize(
    ("title", "parts"),
    [("WHY THIS APPEAL MATTERS", ["argument"]), ("WHAT HAPPENED", ["facts"]), ("RULE 29 STATEMENT", [])],
)
def test_a_part_with_an_unusual_title(written, before, title, parts, name):
    brief = written(f"{APPEAL}BRIEF FOR APPELLEE\n\n{before}{title}\n\n{OWN}\n\nARGUMENT\n\n{MORE}", name)
    assert [section.part for section in brief.sections] == [*parts, "argument"]


def test_a_motion_opens_without_a_title(written):
    brief = written(f"{TRIAL}MOTION TO DISMISS\n\n{OWN} {OTHER}\n\nARGUMENT\n\n{MORE}")
    assert texts(brief) == [OWN, OTHER, MORE]


def test_unused_pages(written):
    pages = [
        f"{APPEAL}BRIEF FOR APPELLEE",
        "TABLE OF CONTENTS\n\nArgument .......... 2",
        "JURISDICTION\n\nThe appeal came in time.",
        f"ARGUMENT\n\n{OWN} {MORE}",
        "12 34",
        "CONCLUSION\n\nThe judgment should stand.",
        f"APPENDIX A\n\n{OTHER}",
        OTHER,
    ]
    assert unused(written("\f".join(pages))) == [
        (1, 1, "cover"),
        (2, 2, "tables"),
        (3, 3, "formal statements"),
        (5, 5, "no prose"),
        (6, 6, "formal statements"),
        (7, 8, "appendix"),
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("", "31-7"), ("", "31-7"), True),
        (("", "1:30-cv-00012-XYZ"), ("", "30-CV-12"), True),
        (("Ada Marlow v. City of Veridia", "31-7"), ("Veridia v. Marlow", "1:30-cv-12"), True),
        (("Tull Mfg. Co. v. United States", ""), ("United States of America v. Tull Manufacturing Company", ""), True),
        (("Orr v. FHC", ""), ("Federal Harbor Commission v. Jo Orr", ""), True),
        (("In re Marlow Ferries, Inc.", "31-7"), ("In re Marlow Ferries", "30-1"), True),
        (("Marlow v. Veridia", "31-7"), ("Orr v. Tull", "31-8"), False),
        (("United States v. Jo Orr", ""), ("United States v. Jo Tull", ""), False),
        (("Marlow v. Veridia", "31-7"), ("Orr v. Marlow", "30-1"), None),
        (("Marlow v. Veridia", "31-7"), ("In re Berth Litigation", "30-1"), None),
        (("Marlow v. Veridia", "31-7"), ("", "30-1"), None),
        (("", ""), ("", ""), None),
    ],
)
def test_same_case(one, other, same):
    a, b = (Brief("fictional.md", 1, *cover, None, "", ()) for cover in (one, other))
    assert same_case(a, b) is same_case(b, a) is same
