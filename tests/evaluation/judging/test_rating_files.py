import csv
import io

import pytest

from dialcli.errors import DialError
from dialcli.evaluation.judging.rating_files import read_ratings, write_ratings
from dialcli.workspace.ratings import Rating

HEADER = "rater,item,system,quality,score\n"
PLAIN = f"{HEADER}Zoë,1,bench,probing,4\nZoë,1,vanilla,probing,2\n"
AWKWARD = ["=SUM(A1)", "'=SUM(A1)", "-1", "@a", "+", "'tis", "[t]he [/b] [", "\x1b[31mred", 'a,"b";\nc', "Zoë", "007"]


def read(tmp_path, content):
    path = tmp_path / "scores.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_ratings(path)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", ";").replace("4", "4,0"),
        PLAIN.replace("4", '"4,0"').replace(",2", ", 2.00 "),
        "Our ratings, March\n\n" + PLAIN.replace("\n", "\n,,,,\n\n"),
        PLAIN.replace(HEADER, " Rater,ITEM,System,Quality,Score,\n"),
        PLAIN.replace("vanilla,probing,2\n", f"vanilla,probing,2\n{HEADER}"),
        "score,note,quality,system,item,rater\n4,good,probing,bench,1,Zoë\n2,,probing,vanilla,1,Zoë",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    expected = [Rating("Zoë", "1", "bench", "probing", 4), Rating("Zoë", "1", "vanilla", "probing", 2)]
    assert read(tmp_path, content) == (expected, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header"),
        (bytes(range(256)), "is not text"),
        (HEADER, "no row with a score"),
        ("rater,item,model,quality,score\n", "line 1 has no column system"),
        ("rater,item,system,quality,score,score\n", "line 1 names the column score twice"),
        *((f"{PLAIN}ann,1,bench,probing,{bad}", "line 4 has the score") for bad in ("6", "0", "nan", "1.234", "win")),
        (f"{PLAIN}ann,1,bench,probing,4,5", "line 4 does not have the header's 5 cells"),
        (f"{PLAIN},1,bench,probing,4", "line 4 has no rater"),
        (f'{PLAIN}"ann,1,bench,probing,4\nbob,1,bench,probing,4\n', "line 4 .* quotes"),
        (f"{PLAIN}Zoë,1,bench,probing,5", "line 4: .* line 2"),
        (f"against,{HEADER}a,ann,1,b,probing,win\nb,ann,1,a,probing,win", "line 3: .* line 2"),
        (f"against,{HEADER}a,ann,1,b,probing,4", "line 2 .* win, tie or loss"),
    ],
)
def test_a_doubtful_file_is_refused_by_name_and_line(tmp_path, content, message):
    with pytest.raises(DialError, match=rf"scores\.csv.*{message}"):
        read(tmp_path, content)


def test_what_is_left_out_or_counted_apart_is_told(tmp_path):
    ratings, notes = read(tmp_path, f"{PLAIN}Zoë,1,bench,probing,4\nann,1,bench,probing,\nann,2,Bench,probing,3")
    assert len(ratings) == 3 and len(notes) == 3
    assert "line 4" in notes[0] and "line 5" in notes[1] and "'Bench'" in notes[2]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_survives_the_round_trip_and_is_no_formula(tmp_path, text):
    ratings = [
        Rating(text, text, text, text, 3.5, case=text),
        Rating("ann", "2", "z", "probing", -1, text, "c", "v1-a", "v2-b").ordered(),
    ]
    write_ratings(tmp_path / "out.csv", ratings)
    assert read_ratings(tmp_path / "out.csv") == (ratings, [])
    rows = csv.reader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig")))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
