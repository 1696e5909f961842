from collections import Counter
from dataclasses import fields, replace

import numpy as np
import pytest
from samples import Scripted, argument

from dialcli.data.candidates import generate, write_candidates
from dialcli.data.decisions import Decision, decisions
from dialcli.data.features.lexicon import Lexicon
from dialcli.data.features.relational import RelationalFeatures
from dialcli.data.pools import argument_pools
from dialcli.data.prompts import fitted_prompt
from dialcli.data.retrieval import Retriever
from dialcli.data.window import window
from dialcli.dialogue import State, Turn
from dialcli.methods.rankers.base import RankingMethod
from dialcli.tasks.inquiry.transitions import build_transitions


def test_distractors_lie_beyond_three_turns_and_outside_the_window(court):
    episode = decisions(argument(), court)
    places = {decision.text: place for place, decision in enumerate(episode)}
    pools = list(argument_pools(episode))
    assert len(pools) == 12 and len({pool.answer for pool in pools}) > 2
    for pool in pools:
        assert (
            sorted(abs(places[text] - places[pool.decision.text]) > 3 for text in pool.candidates)
            == [False] + [True] * 4
        )
        assert not set(pool.candidates) & set(window(pool.decision.state, court).turns)


def test_short_and_interrupted_turns_stay_out_of_the_pools(court):
    turns = list(argument(16).turns)
    turns[1] = Turn("agent", "Is that really right?")
    turns[2] = Turn("partner", "Our point is --")
    episode = decisions(replace(argument(), turns=tuple(turns)), court)
    usual, clean = (
        {text for pool in argument_pools(episode, uninterrupted=flag) for text in pool.candidates}
        for flag in (False, True)
    )
    assert turns[1].text not in usual and usual - clean == {turns[3].text}


def test_retrieval_never_returns_the_cases_own_turns():
    logged = [
        Decision(argument(id=id, case=case), 1) for id, case in [("a1", "a"), ("a2", "a"), ("b", "b"), ("c", "c")]
    ]
    retriever = Retriever(logged, lambda _: np.array([[1.0], [1.0], [0.2], [0.5]]))
    assert retriever.retrieve("a", np.array([[1.0]]), 5) == [[logged[3].text, logged[2].text]]
    assert Retriever(logged[:2], lambda _: np.ones((2, 1))).retrieve("a", np.ones((1, 1)), 5) == [[]]


def test_leaving_a_dialogue_out_of_the_lexicon_equals_never_counting_it():
    first, second = argument(id="marlow"), argument(5, id="pell")
    texts = [first.turns[0].text]
    left_out, never = Lexicon.fit([first, second]).without(first).bags(texts), Lexicon.fit([second]).bags(texts)
    assert (left_out.rarity.tolist(), left_out.burstiness.tolist()) == (
        never.rarity.tolist(),
        never.burstiness.tolist(),
    )


def test_every_state_gets_retrieved_turns_and_generated_ones_come_on_top(court, embedder):
    dialogues = [argument(3, id="a"), argument(2, id="b")]
    config = RankingMethod(retrieved=2, contrasts=0, faults=False, short_histories=False).transition_settings
    built = build_transitions(
        dialogues, {("a", 3): ["Why?"]}, court, RelationalFeatures.fit(dialogues), embedder, config, 0
    )
    assert (built.inputs.pools >= 0).sum(axis=1).tolist() == [3, 4, 3, 3, 3]
    assert built.following.tolist() == [1, 2, -1, 4, -1]


def test_the_conclusion_reaches_rewards_but_no_state_and_no_input(court, embedder, workspace):
    assert [field.name for field in fields(State)] == ["context", "history"]
    built = []
    for goal in ("Point number 3 follows from the text.", "The zebra wins."):
        dialogues = [argument(id=id, context="A boat was searched.", goal=goal) for id in "ab"]
        assert all(goal not in repr(decision.state) for decision in decisions(dialogues[0], court))
        # The cache gives both rounds the very same embeddings for the texts that they share.
        cached = type(embedder)(embedder.encoder, workspace.embeddings(frozenset()))
        built.append(
            build_transitions(
                dialogues, {}, court, RelationalFeatures.fit(dialogues), cached, RankingMethod().transition_settings, 0
            )
        )
    for name, values in vars(built[0].inputs).items():
        assert np.array_equal(values, getattr(built[1].inputs, name))
    assert not np.allclose(built[0].rewards, built[1].rewards)


def test_the_conclusion_reaches_no_prompt(trained):
    corpus, model = trained.corpora.get(None), Scripted()
    generate(trained, corpus, corpus.entries, model, limit=1000, count=1, seed=0)
    prompts = " ".join(model.prompts)
    for dialogue in trained.corpora.read(corpus, corpus.entries):
        assert dialogue.question in prompts
        assert dialogue.goal is None or dialogue.goal[:60] not in prompts


def test_generation_is_spread_and_a_higher_limit_extends_a_lower(trained):
    corpus = trained.corpora.get(None)
    groups = {entry.id: (entry.domain, entry.split) for entry in corpus.entries}
    count = len(set(groups.values()))
    generate(trained, corpus, corpus.entries, Scripted(), limit=count, count=3, seed=0)
    done = generate(trained, corpus, corpus.entries, Scripted(), limit=2 * count, count=3, seed=0)
    assert (done.states, done.new_states, done.candidates) == (2 * count, count, 6 * count)
    assert set(Counter(groups[id] for id, _ in trained.candidates.by_state(corpus.name)).values()) == {2}


@pytest.mark.parametrize(
    ("ending", "kept"), [(" so? And then", " so?"), (" so. And then", " so."), (" so and then", None)]
)
def test_only_whole_sentences_become_candidates(court, ending, kept):
    written = write_candidates(State("", ()), court, Scripted(ending), 1, "seed")
    assert [text[-4:] for text in written] == [kept] * (kept is not None)


def test_a_prompt_fits_the_model_and_keeps_the_question_and_the_last_words(court, llm):
    context = "The boat was very old. " * 500 + "\n\nQuestion presented: Was a warrant needed?"
    history = (*argument(100).turns, Turn("partner", "Section 1234(b)(5) applies. " * 900 + "So the search fails."))
    messages = fitted_prompt(State(context, history), court, llm)
    assert llm.count_tokens(messages) <= llm.prompt_tokens
    assert "Was a warrant needed?" in messages[1].content and "So the search fails." in messages[1].content


def test_going_back_to_an_earlier_seed_brings_its_candidates_back(trained):
    corpus, pools = trained.corpora.get(None), []
    for seed in (0, 1, 0):
        generate(trained, corpus, corpus.entries, Scripted(), limit=2, count=3, seed=seed)
        pools.append(trained.candidates.by_state(corpus.name))
    assert pools[0] == pools[2] != pools[1]
