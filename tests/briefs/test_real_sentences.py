"""Every sentence of every real PDF, against the plain text of the pages that it cites."""

import re
from contextlib import closing

import pypdfium2 as pdfium
import pytest

from dialcli.briefs.citations import spoken
from dialcli.briefs.reading import read_brief

FILES = [
    "briefs/16-1220-petitioners.pdf",
    "briefs/16-1220-respondents.pdf",
    "more-briefs/15-777-respondent.pdf",
    "more-briefs/18-422-amicus.pdf",
    "more-briefs/22-1165-opinion.pdf",
    "more-briefs/ca5-19-50888-appellant.pdf",
    "more-briefs/cafc-19-1081-amicus.pdf",
]


def letters(text):
    return "".join(filter(str.isalpha, re.sub("[\ufb00-\ufb06]", lambda found: found[0].casefold(), text)))


def stands_on(text, pages):
    if len(pages) == 1:
        return text in pages[0]
    # Only a running header may stand above the tail, or a line has been lost.
    return any(text[:cut] in pages[0] and 0 <= pages[-1].find(text[cut:]) < 80 for cut in range(len(text) + 1))


@pytest.mark.parametrize("name", FILES)
def test_every_sentence_stands_on_its_pages(data, name):
    if not (data / name).exists():
        pytest.skip(f"DIALCLI_TEST_DATA holds no {name}")
    with closing(pdfium.PdfDocument(data / name)) as pdf:
        pages = [letters(page.get_textpage().get_text_range()) for page in pdf]
    sentences = [sentence for section in read_brief(data / name).sections for sentence in section.sentences]
    assert len(sentences) > 50
    assert any(sentence.last_page for sentence in sentences)
    astray = [s for s in sentences if not stands_on(letters(s.text), pages[s.page - 1 : s.last_page or s.page])]
    assert astray == []
    for sentence in sentences:
        assert all(run.strip() in sentence.text for run in spoken(sentence.text).split("\u2026"))
