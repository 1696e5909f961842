import html
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from samples import ANSWERS, NASTY, RULES

from dialcli.dialogue import Move, Source
from dialcli.errors import DialError
from dialcli.rehearsal import export
from dialcli.rehearsal.answers import Answer
from dialcli.rehearsal.debrief import debrief
from dialcli.rehearsal.record import Entry, Issue, Matter, Point, Setup
from dialcli.rehearsal.session import Rehearsal
from dialcli.taskspec.loading import load_task

POINTS = [
    Point(Source("theirs.pdf", 20 + page, str(page), quote, f"p. {page}"), "theirs", 1)
    for page, quote in enumerate(["A boat can be towed.", "Harbors are inspected.", "Officers need a rule."])
]
ISSUES = tuple(
    Issue(title, (point,), 1 / 3) for title, point in zip(("Mobility", "Privacy", "Rules"), POINTS, strict=True)
)
SETUP = Setup(Matter("key", "Marlow v. Veridia", "Was a warrant needed?", "", "petitioner", (), ISSUES), RULES)


def rehearse(store, *exchanges):
    """Each exchange is an issue's number, counsel's answer, and what the bench heard in it."""
    rehearsal, heard = Rehearsal(SETUP, load_task("court"), store), None
    rehearsal.answer(ANSWERS[0])
    for issue, answer, next_heard in (*exchanges, (None, None, None)):
        sources = () if issue is None else (POINTS[issue].source,)
        move = Move("What do you say to that?", heard=heard, sources=sources)
        rehearsal.reply(
            rehearsal.turns[-1], Entry("agent", move.text, 0, "Justice Alder", move, (issue,) if sources else ())
        )
        if answer:
            rehearsal.answer(answer)
        heard = next_heard
    return rehearsal


def parts(rehearsal):
    return {part.name: part.items for part in debrief(rehearsal).parts}


@pytest.mark.parametrize(
    ("question", "answer", "remarks"),
    [
        ("Could it be towed?", "No, Your Honor. It was chained.", set()),
        ("Could it be towed?", "Well, Your Honor, it could not.", set()),
        ("Could it be towed?", "The marina has a long history. So no.", {"late_start"}),
        ("Why?", "The marina has a long history.", set()),
        ("Why?", "That\u2019s a good question. Because of the chain.", {"late_start"}),
        ("Why?", "It was chained. But we concede that it floated.", {"concession"}),
        ("Why?", "We do not concede that, and I don't agree.", set()),
        ("Do you concede that it floated?", "Yes, Your Honor.", {"concession"}),
        ("Why?", "I concede nothing. I don't think we lose. Even if that's true, we win.", set()),
        ("Do you concede that?", "I would say no.", set()),
        ("Could it be towed?", "Thank you, Your Honor. Of course not.", set()),
        ("Why?", "That is a jury question.", set()),
        ("Why?", "It was chained. " * 40, {"length"}),
    ],
)
def test_what_is_remarked_on(court, question, answer, remarks):
    given = Answer(Entry("agent", question), Entry("partner", answer), None, court)
    assert {name for name in ("concession", "dodge", "length", "late_start") if getattr(given, name)} == remarks


def test_every_item_quotes_the_transcript_or_a_page(workspace):
    found = parts(rehearse(workspace, (0, "Later, if I may.", "evasive"), (1, "No. We admit that it floats.", None)))
    assert [quote.text for quote in found["dodge"][0].quotes] == ["What do you say to that?", "Later, if I may."]
    assert "theirs.pdf, p. 0" in found["dodge"][0].quotes[0].origin
    assert [item.quotes[1].text for item in found["concession"]] == ["We admit that it floats."]
    [missed], [unasked] = found["issues"], found["not_reached"]
    assert (missed.note, missed.quotes[0].origin) == ("Rules", "theirs.pdf, p. 2")
    assert "need a rule" in unasked.quotes[0].text and "change" not in found


def test_it_tells_the_change_since_the_last_rehearsal_of_the_case(workspace):
    first = rehearse(workspace, (0, "Later, if I may.", "evasive"))
    rehearse(workspace)
    second = rehearse(workspace, (0, "No tug was near.", None), (1, "For safety only.", None))
    mended, new, missed = parts(second)["change"]
    assert [quote.text for quote in mended.quotes[1:]] == ["Later, if I may.", "No tug was near."]
    assert (new.note, missed.note) == ("Came up for the first time: Privacy", "Missed both times: Rules")
    assert ("0", "1") in {(each.now, each.last_time) for each in debrief(second).figures if "dodged" in each.name}
    assert first.previous() is None


def test_the_same_rehearsal_twice_shows_no_change_of_answer(workspace):
    _, again = (rehearse(workspace, (0, "Later.", "evasive"), (0, "No tug was near.", None)) for _ in "12")
    assert all(item.note.startswith("Missed both") for item in parts(again)["change"])


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_page_shows_text_as_text_and_loads_nothing(form):
    page = export.page(debrief(rehearse(None, (0, f"{NASTY}\n\n# *bold* | `x`", "evasive"))), form)
    shown = MarkdownIt("commonmark").render(page) if form == "md" else page
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(shown)
    assert not tags & {"script", "img", "a", "link", "code"} and "\x1b" not in page
    assert html.unescape(shown).count(NASTY.replace("\x1b", "\ufffd")) == 2


def test_saving_writes_over_nothing_and_keeps_the_file_private(tmp_path):
    made = debrief(rehearse(None))
    export.save(made, path := tmp_path / "debrief.HTML")
    assert path.read_text().startswith("<!doctype") and path.stat().st_mode & 0o077 == 0
    for name, cause in ((path, "there already"), (tmp_path / "brief.pdf", r"\.md or \.html")):
        with pytest.raises(DialError, match=cause):
            export.save(made, name)


def test_the_stored_format_opens(workspace):
    source = '{"file":"a.pdf","page":3,"printed_page":"1","quote":"Boats float.","where":"p. 1"}'
    point = f'{{"source":{source},"stance":"theirs","clause":"boats float","worth":0.5,"term":""}}'
    setup = (
        '{"matter":{"key":"k","title":"T","question":"Q?","context":"C","side":"petitioner",'
        f'"filings":[{{"file":"a.pdf","pages":9,"ours":false}}],"issues":[{{"title":"I","points":[{point}],"weight":1}}]}},'
        '"rules":{"task":"court","agent":"bench","llm":"m","seed":0,"heat":"hot","judges":3,"minutes":30,"improvises":false}}'
    )
    turns = {
        0: '{"role":"partner","text":"Hello.","seconds":2,"issues":[],"label":null,"cut_off":false,"withdrawn":false}',
        1: f'{{"role":"agent","text":"Why?","speaker":"J","move":{{"text":"Why?","sources":[{source}]}},"issues":[0]}}',
    }
    workspace.rehearsals.save(id := workspace.rehearsals.add("k", setup), 61, 0, turns)
    made = debrief(Rehearsal.open(workspace, id))
    assert made.transcript[1].origin == "J, at 0:00 (a.pdf, p. 1)" and made.figures[0].now == "1:01"


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_conversation_with_no_reply_has_a_page(form):
    setup = replace(SETUP, rules=replace(SETUP.rules, task="empathy"))
    assert SETUP.matter.title.split()[0] in export.page(debrief(Rehearsal(setup, load_task("empathy"), None)), form)
