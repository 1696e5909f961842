"""A transcript in a text file, a Word file or a PDF. The file is one dialogue."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from dialcli.dialogue import Dialogue
from dialcli.documents.document import unmarked
from dialcli.errors import DialError
from dialcli.ingest.reader import Found, Reader, domain_name, text_of
from dialcli.ingest.sources import File
from dialcli.ingest.transcripts.labelled import label_of, read_labelled, speakers_in, tidy_lines
from dialcli.ingest.transcripts.speakers import turns_of

_EDGE_LINES = 2


@lru_cache(maxsize=1)
def lines_of(file: File) -> list[str]:
    """Return the lines of a text file, a Word file, or a PDF without its running headers.

    Each library is imported only when it is needed.
    """
    if file.suffix == ".pdf" or file.data.startswith(b"%PDF-"):
        from dialcli.documents.pdf import printed_lines

        return _without_headers([[unmarked(line.text) for line in page] for page in printed_lines(file.data)])
    if file.suffix == ".docx":
        from dialcli.documents.word import read_word

        return [unmarked(line) for each in read_word(file.data).paragraphs for line in each.lines]
    return text_of(file).splitlines()


def _without_headers(pages: list[list[str]]) -> list[str]:
    """Drop running headers and footers, which stand at the edge of most pages, alike but for a number."""

    def edges(page: list[str]) -> dict[int, str]:
        places = {*range(len(page))[:_EDGE_LINES], *range(len(page))[-_EDGE_LINES:]}
        return {at: re.sub(r"\d+", "0", page[at]) for at in places if not label_of(page[at])}

    counts = Counter(shape for page in pages for shape in set(edges(page).values()))
    running = {shape for shape, count in counts.items() if count > max(1, len(pages) / 2)}
    return [
        line for page in pages for its in [edges(page)] for at, line in enumerate(page) if its.get(at) not in running
    ]


class TextReader(Reader):
    """This reader takes a text, Markdown, Word or PDF file in which a speaker's name opens each turn."""

    endings = (".txt", ".docx", ".md", ".pdf")
    names_roles = False

    def recognises(self, file: File) -> bool:
        """Tell whether the file has one of the endings, or at least two labelled lines near its start."""
        return file.suffix in self.endings or speakers_in(tidy_lines(text_of(file)[:10_000])).total() > 1

    def feed(self, file: File) -> Iterator[Found]:
        """Yield the file as one dialogue, which must have at least two speakers."""
        found = read_labelled(tidy_lines("\n".join(lines_of(file))))
        turns, about = turns_of(found.said), found.about
        if len({turn.speaker for turn in turns}) < 2:
            raise DialError("holds no dialogue: begin each turn's line with its speaker, as in 'Doctor: Hello.'")
        dialogue = Dialogue(
            file.stem,
            turns,
            title=about.get("title", ""),
            context=about.get("context", ""),
            goal=about.get("goal") or None,
            domain=domain_name(about.get("domain", "")),
        )
        yield Found(file.source, dialogue, note="Text before the first turn is left out" if found.heading else "")
