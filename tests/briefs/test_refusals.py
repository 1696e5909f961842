"""Fictional files that cannot be read."""

import random
import zipfile

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from dialcli.briefs.reading import read_brief
from dialcli.documents import pdf, reading, word
from dialcli.errors import DialError

STAMP = "Case 1:30-cv-00012-XYZ Document 9 Filed 03/04/31 Page 1 of 12 PageID #: 77"
PROSE = "The ferry held its berth for the whole of the season, and paid for it."


def refused(path, cause):
    with pytest.raises(DialError, match=cause) as caught:
        read_brief(path)
    assert path.name in str(caught.value)


def drawn(path, pages):
    """Each page is a line of text, and a picture as well unless that is prose."""
    canvas = Canvas(str(path))
    for number, text in enumerate(pages):
        canvas.drawString(40, 700, text.replace("berth", "berth" + "s" * number))
        if text in ("", STAMP):
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 680)
        canvas.showPage()
    canvas.save()
    return path


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"", "is empty"),
        ("a.txt", b" \r\n", "is empty"),
        ("a.md", b"---\n", "no text"),
        ("a.txt", b"12 34 56", "no argument"),
        ("a.pdf", b"<html>Sign in</html>", "damaged"),
        ("a.docx", b"PK\x03\x04 and no more", "damaged"),
        ("a.doc", b"\xd0\xcf\x11\xe0 old", "Save it as"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.txt", b"{\\rtf1 The ferry paid.}", "Save it as"),
        ("a.odt", b"PK\x03\x04", "Save it as"),
        ("a.txt", random.Random(0).randbytes(4000), "not text"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_bad_bytes(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    refused(tmp_path / name, cause)


def test_missing_file_and_folder(tmp_path):
    refused(tmp_path / "absent.pdf", "does not exist")
    refused(tmp_path, "is a folder")


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        (["", ""], "scanned"),
        ([STAMP] * 3, "scanned"),
        ([PROSE, "", "", ""], "mostly scanned"),
        (["7KH IHUU\\ K#OG LWV E%UWK I$U WKH ZK&OH VH'VRQ DQG S'LG I(U LW"], "gibberish"),
    ],
)
def test_no_usable_text_layer(tmp_path, pages, cause):
    refused(drawn(tmp_path / "fictional.pdf", pages), cause)


def test_scanned_exhibits_do_no_harm(tmp_path):
    brief = read_brief(drawn(tmp_path / "fictional.pdf", [PROSE] * 5 + [""] * 9))
    assert (brief.pages, [(run.first, run.last, run.reason) for run in brief.unused]) == (14, [(6, 14, "scanned")])


def test_encrypted_and_cut_short(fiction, tmp_path):
    refused(fiction.pdf(tmp_path / "locked.pdf", encrypt="fictional"), "encrypted")
    for path in (fiction.pdf(tmp_path / "cut.pdf"), fiction.word(tmp_path / "cut.docx")):
        path.write_bytes(path.read_bytes()[:3000])
        refused(path, "damaged")


def test_an_archive_is_no_word_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "briefs.zip", "w") as archive:
        archive.writestr("a.txt", PROSE)
    refused(tmp_path / "briefs.zip", "not a Word file")


def test_limits(fiction, tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MOST_PAGES", 2)
    refused(fiction.pdf(tmp_path / "fictional.pdf"), "more than 2 pages")
    monkeypatch.setattr(word, "LARGEST_XML", 1000)
    refused(fiction.word(tmp_path / "fictional.docx"), "unpacks to more")
    monkeypatch.setattr(reading, "LARGEST_FILE", 1000)
    refused(tmp_path / "fictional.pdf", "larger than")
