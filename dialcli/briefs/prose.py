"""Divides an opinion or a paper of the record, in which all prose counts, under its headings."""

from collections.abc import Sequence

from dialcli.briefs.cover_words import belongs_to_cover, is_prose
from dialcli.briefs.headings import as_heading, is_heading, placed
from dialcli.briefs.outline import Division, is_entry
from dialcli.briefs.titles import Role, role_of
from dialcli.documents.document import Paragraph, in_capitals


def record_divisions(paragraphs: Sequence[Paragraph]) -> list[Division]:
    """Divide a transcript, pleading, declaration or appendix into its cover and its facts."""
    first_page = [paragraph for paragraph in paragraphs if paragraph.page == paragraphs[0].page]
    prose = next((index for index, paragraph in enumerate(first_page) if is_prose(paragraph)), len(first_page))
    # Testimony comes in short turns, so the cover ends with its own last line.
    cover = [i for i, one in enumerate(first_page[:prose]) if belongs_to_cover(one) or in_capitals(one.plain)]
    start = cover[-1] + 1 if cover and cover[-1] + 1 < len(paragraphs) else 0
    return [Division(None, [], 1, list(paragraphs[:start])), *prose_divisions(paragraphs[start:], "facts")]


def prose_divisions(paragraphs: Sequence[Paragraph], usual: Role) -> list[Division]:
    """Divide the paragraphs at each heading. Each division has the `usual` role, unless it stands under "Facts"."""
    found = [Division(usual, [], paragraphs[0].page)] if paragraphs else []
    facts = None
    for index, paragraph in enumerate(paragraphs):
        current = found[-1]
        following = paragraphs[index + 1] if index + 1 < len(paragraphs) else None
        if is_entry(paragraph):
            if current.role != "table":
                found.append(Division("table", current.headings, paragraph.page))
        elif (title := role_of(paragraph)) or (
            (usual != "facts" or _is_set_off(paragraph))
            and is_heading(paragraph, current.paragraphs[-1] if current.paragraphs else None, following)
        ):
            heading = as_heading(paragraph, current.headings)
            headings = [heading] if title and not heading.number else placed(heading, current.headings)
            facts = heading if title == "facts" and len(headings) == 1 else facts
            found.append(Division("facts" if headings[0] is facts else usual, headings, paragraph.page))
        elif current.role == "table":
            found.append(Division(usual, current.headings, paragraph.page, [paragraph]))
        else:
            current.paragraphs.append(paragraph)
    return found


def _is_set_off(paragraph: Paragraph) -> bool:
    """In the record, "A." begins an answer and "1." an allegation, and a whole transcript may be in capitals."""
    return bool(paragraph.level) or (
        (paragraph.bold or in_capitals(paragraph.plain)) and paragraph.plain[-1] not in ".?"
    )
