"""A URL's content, whole or not at all."""

import http.client
import itertools
import ssl
import time
import urllib.error
import urllib.request
from typing import IO

from dialcli import progress

ERRORS = (OSError, http.client.HTTPException, ValueError)
"""The last is for a malformed URL."""
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_PAUSES = (1, 2, 5, 15)
_BLOCK = 1 << 20


def download(url: str, name: str, file: IO[bytes], *, usual_size: int | None = None, timeout: float = 60) -> None:
    """Download a URL into an empty file, and rewind it. A download that breaks off is resumed.

    Progress is shown under `name`, with `usual_size` in bytes if the server names no size.
    """
    version = ""
    for attempt in itertools.count():
        rest = {"Range": f"bytes={file.tell()}-", "If-Range": version} if version and file.tell() else {}
        try:
            with urllib.request.urlopen(urllib.request.Request(url, headers=rest), timeout=timeout) as response:
                if response.status != 206:
                    file.truncate(file.seek(0))
                    version = response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
                left = int(length) if (length := response.headers.get("Content-Length")) else None
                if not attempt:
                    progress.note(f"Downloading {name} ({_said(left, usual_size)}).")
                _copy(response, file, name, left, usual_size)
            file.seek(0)
            return
        except ERRORS as error:
            if attempt == len(_PAUSES) or not _may_pass(error, begun=bool(attempt)):
                raise
            progress.note(f"The download of {name} broke off ({error}). Trying again.")
            time.sleep(_PAUSES[attempt])


def _copy(response: IO[bytes], file: IO[bytes], name: str, left: int | None, usual_size: int | None) -> None:
    start = file.tell()
    with progress.track(f"Downloading {name}", left or usual_size) as advance:
        while block := response.read(_BLOCK):
            advance(file.write(block))
    # Read in blocks, a body that ends early raises nothing.
    if left is not None and file.tell() - start < left:
        raise ConnectionError(f"{file.tell():,} of {start + left:,} bytes arrived")


def _may_pass(error: Exception, *, begun: bool) -> bool:
    """Tell whether to try again. A host that was never reached, or a full disk, is not waited for."""
    if isinstance(error, urllib.error.HTTPError):
        return error.code in PASSING_STATUSES
    if isinstance(error, urllib.error.URLError):
        return begun or isinstance(error.reason, ConnectionResetError)
    return isinstance(error, ConnectionError | TimeoutError | http.client.IncompleteRead | ssl.SSLError)


def _said(size: int | None, usual_size: int | None) -> str:
    if size is not None:
        return f"{size / 1e6:,.1f} MB"
    return f"about {usual_size / 1e6:,.0f} MB" if usual_size else "the server gives no size"
