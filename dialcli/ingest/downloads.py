"""The data sets that `ingest` downloads by name. The setting NAME_url replaces each address."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dialcli.ingest import craigslist, oyez
from dialcli.ingest.sources import CutShort, File, Skipped, Wanted, whole
from dialcli.settings import setting

_OYEZ_BYTES = 365_000_000
"""GitHub packs the archive as it sends it, and so names no size."""


@dataclass(frozen=True)
class _Download:
    address: str
    files: Callable[[str, Wanted], Iterator[File | Skipped]]


def _oyez(address: str, wanted: Wanted) -> Iterator[File | Skipped]:
    return whole(address, lambda path: oyez.FileName.parse(path.name) is not None and wanted(path), _OYEZ_BYTES)


def _dailydialog(address: str, wanted: Wanted) -> Iterator[File | Skipped]:
    for part in ("train", "validation", "test"):
        yield from whole(f"{address.rstrip('/')}/{part}.zip", wanted)


DOWNLOADS = {
    "oyez": _Download(oyez.MIRROR, _oyez),
    "craigslist": _Download(craigslist.CODALAB, lambda address, _: craigslist.download(address)),
    "empathetic": _Download(
        "https://dl.fbaipublicfiles.com/parlai/empatheticdialogues/empatheticdialogues.tar.gz", whole
    ),
    # A copy: its authors' own address no longer answers.
    "dailydialog": _Download("https://huggingface.co/datasets/roskoN/dailydialog/resolve/main", _dailydialog),
}


def download(name: str, wanted: Wanted) -> Iterator[File | Skipped]:
    """Yield the files of a public data set. If the download is cut short, the error says how to name a copy."""
    try:
        yield from DOWNLOADS[name].files(setting(f"{name}_url") or DOWNLOADS[name].address, wanted)
    except CutShort as error:
        raise CutShort(error.source, error.cause, f"Try again, or set DIALCLI_{name.upper()}_URL to a copy") from error
