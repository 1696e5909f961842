"""The merits briefs in No. 16-1220."""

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
        assert re.sub(r"[\s-]", "", sentence.text) in re.sub(r"[\s-]", "", pages[sentence.page - 1])
        assert pages[sentence.page - 1].split()[0] == sentence.printed_page


def test_its_text_has_the_same_outline(real, written):
    _, path, brief = real
    assert outline(written(pdftotext(path), "brief.txt")) == outline(brief)
