"""Opens a file with the reader for its format."""

from pathlib import Path

from dialcli.documents.document import Document
from dialcli.errors import DialError
from dialcli.files import as_text

LARGEST_FILE = 300 << 20
LARGEST_TEXT = 10 << 20
_SAVE_AS = "Save it as PDF, DOCX, Markdown or text."
_OTHER_FORMATS = {".doc", ".rtf", ".odt", ".wpd", ".pages", ".html", ".htm"}
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def read_document(path: Path) -> Document:
    """Read a PDF, Word, Markdown or text file, going by its first bytes and its name. One with no text is an error."""
    data = _contents(path)
    try:
        document = _parsed(data, path.suffix.lower())
    except DialError as error:
        raise DialError(f"{path} {str(error).removesuffix('.')}.") from error
    if not document.paragraphs:
        raise DialError(f"{path} holds no text. Check that it is the right file.")
    return document


def _contents(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise DialError(f"{path} is a folder. Name a PDF, DOCX, Markdown or text file in it.")
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except FileNotFoundError as error:
        raise DialError(f"{path} does not exist. Check the name and the folder.") from error
    except OSError as error:
        raise DialError(f"{path} cannot be opened: {error.strerror}. Check the path and its permissions.") from error
    if len(data) > LARGEST_FILE:
        raise DialError(f"{path} is larger than {LARGEST_FILE >> 20} MB. Save a copy without its appendices.")
    if not data or data.isspace():
        raise DialError(f"{path} is empty. Check that it was saved or downloaded in full.")
    return data


def _parsed(data: bytes, suffix: str) -> Document:
    """The readers' errors go on from the file's name. Each is imported only when it is needed."""
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        from dialcli.documents.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_OFFICE_CONTAINER) and "EncryptedPackage".encode("utf-16-le") in data:
        raise DialError("is encrypted. Open it with its password and save a copy without one.")
    if data.startswith((_OFFICE_CONTAINER, b"{\\rtf")) or suffix in _OTHER_FORMATS:
        raise DialError(f"is in a format that cannot be read, such as .doc, .rtf or .odt. {_SAVE_AS}")
    if data.startswith(b"PK\x03\x04") or suffix == ".docx":
        from dialcli.documents.word import read_word

        return read_word(data)
    if suffix in (".md", ".markdown"):
        from dialcli.documents.markdown import read_markdown

        return read_markdown(_text(data))
    from dialcli.documents.plain import read_plain

    return read_plain(_text(data))


def _text(data: bytes) -> str:
    if len(data) > LARGEST_TEXT:
        raise DialError(f"is larger than the {LARGEST_TEXT >> 20} MB allowed for text. Leave out its appendices.")
    return as_text(data)
