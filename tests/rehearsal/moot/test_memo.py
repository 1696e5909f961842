import textwrap

import pytest
from samples import BRIEFS

from dialcli.errors import DialError
from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.moot.memo import as_markdown, from_markdown
from dialcli.rehearsal.moot.own_questions import read_questions
from dialcli.rehearsal.record import Matter

BOTH = "--brief", BRIEFS[0], "--brief", BRIEFS[1]
EMPTY = Matter("", "", "", "")
OPINION = """(Fictional)

COURT OF APPEALS OF VERIDIA

{caption}

OPINION

Before Okafor, Lind and Marsh, Judges.

A vessel that can be towed from its slip within the hour is as mobile as any trailer on a highway, and we so hold.
The officers could not have guarded the river while a magistrate considered their application for a warrant.
"""


def points(matter):
    return [point for issue in matter.issues for point in issue.points]


def test_an_unchanged_memo_gives_the_same_points_with_or_without_the_briefs(resources, papers, court):
    def seen(matter):
        return [
            (each.text, each.stance, each.kind, each.case, each.citation, each.unanswered) for each in points(matter)
        ]

    matter = resources.matter(papers, court)
    text = as_markdown(matter)
    assert [each.sources for each in points(from_markdown(text, "m", matter))] == [
        each.sources for each in points(matter)
    ]
    wrapped = "\r\n".join("\r\n".join(textwrap.wrap(line, 70, break_on_hyphens=False)) for line in text.splitlines())
    for saved in (text, wrapped):
        alone = resources.matter(Papers(memo=saved), court)
        assert seen(alone) == seen(matter) and as_markdown(alone) == text and alone.key == matter.key


def test_points_are_struck_added_and_corrected():
    matter = from_markdown(
        """## Issue: Mobility
- They say (example): “A raft is no house.” [theirs.pdf; p. 3]
  - **Unanswered**
  - Your answer: “This answered a point that was struck.” [ours.pdf; p. 9]
- the court below says (precedent, Carney): "Carney controls."
* Counsel: who pays for the tug?
""",
        "m",
        EMPTY,
    )
    raft, ruling, own = points(matter)
    assert (raft.kind, raft.citation, raft.unanswered, raft.answer) == ("example", "theirs.pdf, p. 3", True, None)
    assert (ruling.stance, ruling.case, ruling.sources) == ("below", "Carney", ())
    assert (own.stance, own.text) == ("asked", "Counsel: who pays for the tug?") and raft.worth > ruling.worth


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("## I\n\n- They say (exampel): “A raft.”", "line 3.*Did you mean 'example'"),
        ("- They sey (fact): “A raft.” [a.pdf; p. 1]", "line 1.*They say"),
        ("- They say (fact): “A raft.” [a.pdf; p. 1] (check this)", "line 1.*any note"),
        ("Side: left\n\n- Why?", "is no side"),
        ("# Bench memo: X\n\n## Issue: I\n", "no point to ask about"),
    ],
)
def test_a_mistake_in_a_memo_is_named(text, message):
    with pytest.raises(DialError, match=message):
        from_markdown(text, "memo.md", EMPTY)


@pytest.mark.parametrize(
    "text",
    [
        "Why now?\nSuppose it sank. Who pays?\n",
        "# Mine\n\n1. Why now?\n2. Suppose it sank.\n   Who pays?\n",
        "- Why now?\n\n- Suppose it sank. Who pays?",
    ],
)
def test_own_questions_are_read_as_people_list_them(tmp_path, text):
    (path := tmp_path / "ask.md").write_text(text)
    assert read_questions(path) == ("Why now?", "Suppose it sank. Who pays?")


def test_the_memo_is_written_edited_and_given_back_with_no_language_model(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("dialcli.rehearsal.resources.open_model", None)
    path = tmp_path / "memo.md"
    assert cli("memo", *BOTH, "-o", path).code == 0
    assert "may hold your edits" in cli("memo", *BOTH, "-o", path).err
    kept = [line for line in path.read_text().splitlines() if "Carney" not in line]
    path.write_text("\n".join(kept))
    (own := tmp_path / "ask.txt").write_text("Who pays for the tug?\n")
    asked = [each["text"] for each in cli("questions", *BOTH, "--memo", path, "--ask", own, "--json").json["questions"]]
    assert "Who pays for the tug?" in asked and len(asked) > 5 and not any("Carney" in text for text in asked)
    assert cli("chat", "--memo", path, "--no-save", stdin=b"It is a home.").lines[0]["sources"]
    assert {"issues", "our_rule", "their_rule", "uncited"} <= set(cli("memo", *BOTH, "--json").json)


def test_an_opinion_is_no_friend_and_one_from_another_case_is_an_authority(cli, tmp_path):
    (below := tmp_path / "below.txt").write_text(OPINION.format(caption="MARLOW v. STATE OF VERIDIA"))
    (other := tmp_path / "other.txt").write_text(OPINION.format(caption="QUILL v. HARROW"))
    done = cli("questions", "--brief", BRIEFS[0], "--brief", below, "-n", 99, "--json")
    quoting = [each["text"] for each in done.json["questions"] if each["sources"][0]["file"] == below.name]
    assert "below.txt: the opinion below" in done.err and quoting and all(" below " in text for text in quoting)
    assert "other.txt: an opinion in another case" in cli("memo", "--brief", BRIEFS[0], "--brief", other).err
    assert "from another case" in cli("memo", "--brief", BRIEFS[0], "--document", f"opinion={other}").err
    assert "ROLE=FILE" in cli("memo", "--document", other).err


def test_a_line_that_is_no_question_is_not_joined_to_the_next(tmp_path):
    asked = ("Suppose that the boat had sunk at its moorings. Give me your best case for that.", "Is a raft a home?")
    (path := tmp_path / "ask.txt").write_text("\n".join(asked))
    assert read_questions(path) == asked


def test_the_record_alone_can_be_argued(cli, tmp_path):
    (record := tmp_path / "record.txt").write_text(OPINION.partition("Judges.")[2])
    assert cli("chat", "--document", f"record={record}", stdin=b"It is a home.").lines[0]["sources"]
    assert cli("rehearsals", "show", 1).code == 0
