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


def test_every_real_pdf_is_listed(data):
    found = [path for folder in ("briefs", "more-briefs") for path in (data / folder).glob("*.pdf")]
    assert {path.relative_to(data).as_posix() for path in found} <= set(FILES)


def letters(text):
    return "".join(filter(str.isalpha, re.sub("[\ufb00-\ufb06]", lambda found: found[0].casefold(), text)))


def place(text, page):
    """Where the text's letters begin on the page, or None. One file's font gives no letters for "ff" and "ffi"."""
    if letters(text) in page:
        return page.index(letters(text))
    found = re.search(re.sub("ffi?", r"(?:\g<0>)?", letters(text)), page)
    return found and found.start()


def stands_on(sentence, pages):
    first = pages[sentence.page - 1]
    if sentence.last_page is None:
        return sentence.page_break == 0 and place(sentence.text, first) is not None
    head, tail = sentence.text[: sentence.page_break], sentence.text[sentence.page_break :]
    resumes = place(tail, pages[sentence.last_page - 1])
    # Only a running header may stand above the tail, or a line has been lost.
    return bool(head and tail) and place(head, first) is not None and resumes is not None and resumes < 80


@pytest.mark.parametrize("name", FILES)
def test_every_sentence_stands_on_its_pages(data, name):
    if not (data / name).exists():
        pytest.skip(f"DIALCLI_TEST_DATA holds no {name}")
    with closing(pdfium.PdfDocument(data / name)) as pdf:
        pages = [letters(page.get_textpage().get_text_range()) for page in pdf]
    sentences = [sentence for section in read_brief(data / name).sections for sentence in section.sentences]
    assert len(sentences) > 50
    assert any(sentence.last_page for sentence in sentences)
    assert [sentence for sentence in sentences if not stands_on(sentence, pages)] == []
    for sentence in sentences:
        assert all(run.strip() in sentence.text for run in spoken(sentence.text).split("\u2026"))
