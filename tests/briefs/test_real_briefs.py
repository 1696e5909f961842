"""The merits briefs in No. 16-1220, and filings in other cases."""

import re
import shutil
import subprocess

import pytest

from dialcli.briefs.reading import read_brief


@pytest.fixture(scope="module", params=["petitioner", "respondent"])
def real(request, data):
    path = data / "briefs" / f"16-1220-{request.param}s.pdf"
    if not path.exists():
        pytest.skip("DIALCLI_TEST_DATA holds no briefs")
    return request.param, path, read_brief(path)


def pdftotext(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True).stdout.decode()


def letters(text):
    return "".join(filter(str.isalpha, text))


def outline(brief):
    return [(section.part, section.headings, section.page, section.printed_page) for section in brief.sections]


def test_cover_question_and_outline(real):
    side, _, brief = real
    assert brief.caption == "Animal Science Products, Inc. v. Hebei Welcome Pharmaceutical Co. Ltd."
    assert (brief.docket, brief.side) == ("16-1220", side)
    assert brief.question.startswith("Whether ")
    assert brief.question.endswith({"petitioner": "its own law.", "respondent": "were ill-founded."}[side])
    points = {section.headings[0] for section in brief.sections if section.part == "argument"}
    assert len(points) == 4
    assert side == "petitioner" or "The Ministry\u2019s construction of Chinese law was correct" in points


def test_another_extractor_finds_every_sentence_on_its_page(real):
    _, path, brief = real
    pages = pdftotext(path).split("\f")
    sentences = [sentence for section in brief.sections for sentence in section.sentences]
    assert len(sentences) > 250
    for sentence in sentences:
        first, last = pages[sentence.page - 1], pages[(sentence.last_page or sentence.page) - 1]
        for text, page in ((sentence.text[: sentence.page_break], first), (sentence.text[sentence.page_break :], last)):
            assert letters(text) in letters(page)
        assert first.split()[0] == sentence.printed_page
        assert last.split()[0] == (sentence.last_printed_page or sentence.printed_page)


def test_its_text_has_the_same_outline(real, written):
    _, path, brief = real
    assert outline(written(pdftotext(path), "brief.txt")) == outline(brief)


@pytest.mark.parametrize(
    ("name", "cover", "heading", "unused"),
    [
        ("15-777-respondent.pdf", ("Apple Inc.", "15-777", "respondent", "brief"), "patent infringement", (74, 80)),
        ("18-422-amicus.pdf", ("Common Cause", "18-422", "respondent", "amicus"), "limited in scope.", (2, 6)),
        ("22-1165-opinion.pdf", ("Moab Partners, L. P.", "22-1165", None, "opinion"), "", (1, 3)),
        (
            "23-825-respondent.txt",
            ("of America", "23-825", "respondent", "brief"),
            "\u201cphysical force\u201d",
            (3, 11),
        ),
        ("cafc-19-1081-amicus.pdf", ("v. United States", "19-1081", "petitioner", "amicus"), "PACER Fees", (3, 5)),
    ],
)
def test_other_filings(data, name, cover, heading, unused):
    if not (path := data / "more-briefs" / name).exists():
        pytest.skip("DIALCLI_TEST_DATA holds no other filings")
    brief = read_brief(path)
    assert brief.caption.endswith(cover[0])
    assert (brief.docket, brief.side, brief.role) == cover[1:]
    assert unused in [(run.first, run.last) for run in brief.unused]
    headings = [section.headings[-1] if section.headings else "" for section in brief.sections]
    assert any(found.endswith(heading) for found in headings)
    assert not any(re.match(r"Figure|Search maps", found) for found in headings)
    prose = " ".join(sentence.text for section in brief.sections for sentence in section.sentences)
    assert not re.search(r"\be-ective|O-ce|\ufffd", prose)
