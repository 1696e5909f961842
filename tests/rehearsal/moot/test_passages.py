import numpy as np
from samples import BRIEFS
from tokenizers import Tokenizer

from dialcli.backends.tagger import windows
from dialcli.briefs.brief import Brief, Section, Sentence
from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.moot import tagging
from dialcli.rehearsal.moot.passages import passages_of
from dialcli.rehearsal.moot.tags import KIND, NEEDS, WORTH
from dialcli.settings import passage_scores_folder

RULE = "Moreover, the State would search every vessel that could be towed within one day."
RESULT = "That rule would leave every houseboat in the harbor open to the police at night"


def passages(*sentences, needs):
    outputs = np.zeros((len(sentences), WORTH.stop))
    outputs[:, NEEDS], outputs[:, KIND.start], outputs[:, WORTH] = 9 * np.eye(3)[needs], 9, 2
    brief = Brief("a.pdf", 9, "", "", None, "", (Section("argument", (), 3, "1", sentences),))
    return list(passages_of(brief, outputs))


def test_a_passage_takes_the_sentence_that_it_needs_and_cites_each_page():
    crossing = Sentence(RESULT, 3, "1", False, 4, "2", page_break=RESULT.index("in the"), follows=True)
    alone, both = passages(Sentence(RULE, 3, "1", True), crossing, needs=[0, 1])
    assert alone.text == RULE.removeprefix("Moreover, ") and both.text == f"{alone.text} {RESULT}."
    assert [(each.page, each.where, each.quote) for each in both.sources] == [
        (3, "p. 1", RULE),
        (3, "p. 1", "That rule would leave every houseboat"),
        (4, "p. 2", "in the harbor open to the police at night"),
    ]


def test_sentences_that_are_not_neighbours_are_never_joined_and_the_orphan_is_worth_less():
    first, orphan = passages(Sentence(RULE, 3, "1", True), Sentence(RESULT, 3, "1", False), needs=[0, 1])
    assert len(orphan.sentences) == 1 and orphan.against < first.against - 0.5


def test_each_sentence_is_scored_once_and_after_the_one_before_it():
    tokenizer = Tokenizer.from_file(str(tagging.export_shipped() / "tokenizer.json"))
    found = list(windows(tokenizer, [RULE, "word " * 300, *[RESULT] * 9], 64))
    assert sum(len(each.spans) for each in found) == 11 and all(len(each.tokens) <= 64 for each in found)
    assert all(each.spans[0].start > 1 for each in found[1:])


def test_the_shipped_model_finds_their_case_and_your_concession(resources, papers, court):
    points = [point for issue in resources.matter(papers, court).issues for point in issue.points]
    assert any(each.stance == "theirs" and each.case == "Stroud Haulage" and each.answer for each in points)
    alone = resources.matter(Papers().with_briefs(BRIEFS[:1]), court)
    stances = {point.text: point.stance for issue in alone.issues for point in issue.points}
    assert stances["We accept that officers who see a suspect casting off may act at once."] == "granted"
    assert "reported" in stances.values() and alone.their_rule is None


def test_scores_are_cached_without_text_and_go_with_a_rehearsal(cli, papers, tmp_path, monkeypatch):
    cli("chat", "--brief", BRIEFS[0], stdin=b"A houseboat is a home.")
    assert (kept := list(passage_scores_folder().iterdir())) and all(b"boat" not in each.read_bytes() for each in kept)
    with monkeypatch.context() as patch:
        patch.setattr(tagging, "Tagger", None)
        assert tagging.PassageModel(None, stores=True).outputs(papers.briefs[0]).shape[1] == WORTH.stop
    cli("rehearsals", "remove", 1)
    assert cli("chat", "--brief", BRIEFS[0], "--no-save", stdin=b"It is a home.").lines
    assert not passage_scores_folder().exists()
