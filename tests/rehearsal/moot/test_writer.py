import tomllib
from dataclasses import replace
from importlib.resources import files

import pytest
from samples import ANSWERS, RULES, Scripted

from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.moot.host import Host
from dialcli.rehearsal.moot.understanding import understands
from dialcli.rehearsal.record import Entry

PASSAGE = "Stroud upheld the search of an unhitched cargo trailer because any passing truck could take it away."
MEMO = Papers(question="Was a warrant needed?", memo=f"- They say (precedent, Stroud): “{PASSAGE}” [theirs.pdf; p. 4]")


def host_with(resources, model):
    return Host.load(resources.prepare(MEMO, replace(RULES, improvises=True)), resources.loader, lambda: model)


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("Stroud upheld the search of a trailer with no truck. Why is your boat different?", None),
        ("Suppose a barge in Ohio has a tug tied alongside. Does your rule require a warrant?", None),
        ("How do you square your position with Katz v. United States?", "cites what is not in the notes"),
        ("Stroud struck down the search of the trailer. Why is your boat different?", "does not support"),
        ("The record shows that your client bought diesel fuel on credit. Why?", "does not support"),
        ('They say "no vessel is ever a home". Why is that wrong, counsel?', "quotes what is not in the notes"),
        ("Your Honor, why should the trailer matter to us here?", "out of role"),
    ],
)
def test_what_the_notes_do_not_support_gives_way_to_the_quotation(resources, written, fault):
    move = host_with(resources, Scripted(written)).respond([Entry("partner", ANSWERS[0])])[1].move
    assert move.sources[0].where == "p. 4"
    assert move.text == written if fault is None else fault in move.rejected[written] and PASSAGE in move.text


def test_a_follow_up_gets_the_passage_and_the_last_exchange(resources):
    model = Scripted("Why is your boat any different from that trailer?", "And if the tug were already at the dock?")
    host = host_with(resources, model)
    host = replace(host, agent=replace(host.agent, presser=None))
    turns = [*host.respond([Entry("partner", ANSWERS[0])]), Entry("partner", ANSWERS[1])]
    assert host.respond(turns)[1].text.startswith("And if")
    assert all(words in model.prompts[1] for words in (PASSAGE, turns[1].text, ANSWERS[1], "Was a warrant needed?"))


def test_the_check_passes_only_right_answers_and_is_remembered():
    items = tomllib.loads(files("dialcli.rehearsal.moot").joinpath("understanding.toml").read_text("utf-8"))["items"]

    class Knowing(Scripted):
        key = "knowing"

        def complete(self, messages, *_):
            self.prompts.append(asked := messages[0].content)
            [item] = [each for each in items if each["facts"] in asked]
            return ["A." if f"A. {item['right']}\n" in asked else "Answer: B"]

    assert understands(model := Knowing()) and understands(model) and len(model.prompts) == len(items)
    for habit in ("A", "B", "AB", "BA", "?"):
        (model := Scripted(*habit)).key = habit
        assert not understands(model)
