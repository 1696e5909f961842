"""Headers, footers and stamps are dropped, but text that resembles them is not. The pages are fictional."""

import pytest

from dialcli.documents.document import Line
from dialcli.documents.furniture import is_stamp, without_furniture

CITATION = "as the court held in Orr v. Tull, 901 F.9th 14 (14th Cir."


def laid(count, placed):
    """Pages of twelve different lines each, but for those `placed` by page and row."""
    return [
        [
            Line(placed.get((page, row), f"the ferry {'a' * page} paid {'b' * row}"), page, 72, 500, 20 * row, 12)
            for row in range(12)
        ]
        for page in range(1, count + 1)
    ]


@pytest.mark.parametrize(
    ("count", "places"),
    [
        (12, [(1, 0), (6, 0), (11, 0)]),
        (12, [(1, 11), (2, 0), (3, 11)]),
        (3, [(2, 0), (3, 0)]),
        (8, [(1, 0), (2, 0), (3, 0), (4, 5), (5, 6), (6, 5)]),
    ],
    ids=["far apart", "at either edge", "only twice", "in the middle too"],
)
def test_text_that_recurs_at_an_edge_is_kept(count, places):
    pages = laid(count, dict.fromkeys(places, CITATION))
    assert without_furniture(pages)[0] == pages


@pytest.mark.parametrize("step", [1, 2])
def test_a_header_is_dropped_even_if_it_is_set_like_text(step):
    pages = laid(8, {(page, 0): "Fictional Opening Brief" for page in range(1, 9, step)})
    assert without_furniture(pages)[0] == [lines[index % step == 0 :] for index, lines in enumerate(pages)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Case 1:30-cv-00012 ECF No. 9, PageID.34 Filed 03/04/31 Page 2 of 9", True),
        ("1:30-cv-00012 Doc # 9 Filed 03/04/31 Page 2 of 9 Page ID #:34", True),
        ("PageID #: 34", True),
        ("the berth was empty (R. 9, Page ID #34), and the city", False),
        ("PageID 34. The city then sent its bill", False),
    ],
)
def test_a_citation_of_the_record_is_no_stamp(text, expected):
    assert is_stamp(text) == expected
