"""Domains from the Supreme Court Database. docs/data.md explains the mapping."""

import re
from collections.abc import Iterator

from dialcli.dialogue import Dialogue
from dialcli.documents.tables import NoHeader, find_table
from dialcli.errors import DialError
from dialcli.files import as_text
from dialcli.ingest.sources import File, Skipped, whole

_ISSUES = {
    "ip": (80180, 80190, 80200, 80210),
    "immigration": (20110, 20120, 20260, 20270, 20280, 20290, 20300, 20310),
    "environment": (80130, 100080, 100090),
    "labor": (20060, 20140, 80090),
    "criminal": (20320, 20330, 40040),
    "regulatory": (50040, 80100, 80110, 80140, 80150, *range(80220, 80351, 10), 90120),
}
_BY_ISSUE = {issue: domain for domain, issues in _ISSUES.items() for issue in issues}
_BY_AREA = {
    1: "criminal",
    2: "civil-rights",
    3: "civil-rights",
    4: "civil-rights",
    5: "civil-rights",
    7: "labor",
    8: "commerce",
    10: "regulatory",
    12: "regulatory",
}
_COLUMNS = ("term", "docket", "issue", "issuearea")


def domain_of(issue: int, area: int) -> str:
    """Return the domain for an issue code, or else for its issue area, or else `others`."""
    return _BY_ISSUE.get(issue) or _BY_AREA.get(area, "others")


def docket_key(docket: str) -> str:
    """Return one spelling for `14\u201395` and `14-95 `, and one for `No. 137, Orig.`, `137_orig` and `22O137`."""
    text = docket.strip().upper()
    if original := re.fullmatch(r"22O(\d+)", text) or re.search(r"(\d+)[\W_]*ORIG", text):
        return f"{original[1]}-ORIG"
    return "-".join(re.findall(r"[0-9A-Z]+", text.removeprefix("NO.")))


class SupremeCourtDatabase:
    """The database gives each case's domain by term and docket, from the case-centred CSV at a path or a URL."""

    def __init__(self, source: str) -> None:
        self._domains: dict[tuple[int, str], str] = {}
        for file in whole(source, lambda path: path.suffix.lower() == ".csv"):
            if isinstance(file, Skipped):
                raise DialError(f"--scdb {file.source} {file.reason}. Check the path, or download it again.")
            for key, domain in _rows(file):
                # A docket can stand twice; its first row holds the leading issue.
                self._domains.setdefault(key, domain)
        if not self._domains:
            raise DialError(
                f"--scdb {source} holds no table with the columns term, docket, issue and issueArea. "
                "Give the Supreme Court Database's case-centered CSV by docket, zipped or not."
            )

    def domain(self, dialogue: Dialogue) -> str | None:
        """Return the domain of the case that the dialogue's Oyez-style id names, or None if it is not covered."""
        if not (match := re.fullmatch(r"(\d{4})\.(.+?)(?:-t\d+)?", dialogue.id)):
            return None
        term, docket = int(match[1]), docket_key(match[2])
        # The database goes by the term of decision. Before 1971 dockets began anew each term.
        terms = (term, term + 1, term - 1) if "-" in docket else (term,)
        return next((self._domains[near, docket] for near in terms if (near, docket) in self._domains), None)


def _rows(file: File) -> Iterator[tuple[tuple[int, str], str]]:
    try:
        table = find_table(f"--scdb {file.source}", as_text(file.data), _COLUMNS)
    except DialError as error:
        raise DialError(f"--scdb {file.source} {error}.") from error
    if isinstance(table, NoHeader):
        return
    for line, cells in table.rows():
        row = dict(zip(table.names, cells, strict=False))
        term, docket, issue, area = (row.get(name, "") for name in _COLUMNS)
        try:
            if docket and area not in ("", "NA"):
                yield (_whole(term), docket_key(docket)), domain_of(_whole(issue or "0"), _whole(area))
        except ValueError as error:
            raise DialError(
                f"{table.source}, line {line}: the columns term, issue and issueArea must hold plain numbers."
            ) from error


def _whole(text: str) -> int:
    # A column with gaps comes back from pandas as 1.0, 2.0 and so on.
    return int(text.removesuffix(".0"))
