"""WordNet 3.0, from wherever it is installed, or else downloaded once."""

import io
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from dialcli import downloads, progress
from dialcli.errors import DialError
from dialcli.files import lock_beside, staged
from dialcli.settings import cache_folder, setting

ADDRESS = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
SYSTEM_FOLDER = Path("/usr/share/wordnet")
"""Of Debian's and Ubuntu's package wordnet-base."""
FILES = tuple(
    name.format(part) for part in ("noun", "verb", "adj", "adv") for name in ("index.{}", "data.{}", "{}.exc")
)
_PATIENCE_SECONDS = 10
_LEXICOGRAPHER_FILES = 45
_BROKEN = (OSError, ValueError, zipfile.BadZipFile, zlib.error)
_REMEDY = (
    "Run `python -m nltk.downloader wordnet`, install the system package wordnet-base, "
    "or set NLTK_DATA to a folder that holds corpora/wordnet.zip."
)


class _Synonyms(WordNetCorpusReader):
    """Reads only `FILES`. NLTK's own reader also needs files that Debian's package lacks, and synonyms do not."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Map nothing, since other languages are not used."""


def open_wordnet() -> WordNetCorpusReader:
    """Return a reader of WordNet's synonyms, downloading WordNet if it is not installed."""
    # NLTK passes over files that others could rewrite, and says so only in a warning.
    with warnings.catch_warnings(record=True, action="always", category=RuntimeWarning) as refusals:
        root = installed()
    if refusals:
        progress.note(f"{refusals[0].message} Do so for its whole folder.")
    root = root or _registered(_download())
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return _Synonyms(root, omw_reader=None)
    except (*_BROKEN, WordNetError) as error:
        raise DialError(f"The WordNet in {root} cannot be read ({error}). Delete it. {_REMEDY}") from error


def installed() -> Any:
    """Return NLTK's pointer to a WordNet that needs no download, or None."""
    for resource in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(resource)
        except LookupError:
            continue
        except _BROKEN as error:
            raise DialError(f"NLTK's {resource} cannot be read ({error}). Delete it. {_REMEDY}") from error
    return next((_registered(folder) for folder in (_cached(), SYSTEM_FOLDER) if _is_whole(folder)), None)


def _cached() -> Path:
    return cache_folder() / "wordnet"


def _is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


def _registered(folder: Path) -> Any:
    # NLTK reads only from folders on its path.
    if (path := str(folder.resolve())) not in nltk.data.path:
        nltk.data.path.append(path)
    return nltk.data.FileSystemPathPointer(path)


def _download() -> Path:
    address, folder = setting("wordnet_url") or ADDRESS, _cached()
    try:
        downloads.download(address, "WordNet, for METEOR", packed := io.BytesIO(), timeout=_PATIENCE_SECONDS)
        archive = zipfile.ZipFile(packed)
        contents = {name: archive.read(f"wordnet/{name}") for name in FILES}
        folder.mkdir(parents=True, exist_ok=True)
        with lock_beside(folder):
            for name, data in contents.items():
                with staged(folder / name) as file:
                    file.write_bytes(data)
    except (*_BROKEN, *downloads.ERRORS, KeyError) as error:
        raise DialError(
            f"METEOR needs WordNet, which was not found, and could not be fetched from {address} ({error}). {_REMEDY}"
        ) from error
    return folder
