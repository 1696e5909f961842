"""Our decoding beside a loop over `create_chat_completion`, and what a turn of a conversation evaluates."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

import llama_cpp
import numpy as np
from scipy.special import rel_entr, softmax

from benchmarks.speed.timing import in_turns, timed
from dialcli import speech
from dialcli.backends import catalog, device
from dialcli.backends.llama import Llama
from dialcli.backends.llm import Message, Sample, Sampling
from dialcli.data.decisions import Decision, decisions
from dialcli.data.prompts import fitted_prompt
from dialcli.dialogue import Dialogue
from dialcli.taskspec.loading import load_task

_CANDIDATES = 8
_STATES = 4
_SAMPLING = Sampling(max_tokens=40)
_TURNS = 8
_PROMPT_TOKENS = 1024
"""That of the default model on a CPU."""


def _middle(dialogue: Dialogue, count: int) -> list[Decision]:
    moves = decisions(dialogue, load_task("court"))
    return moves[max(0, len(moves) - count) // 2 :][:count]


def prompts(moves: Sequence[Decision], model: Llama) -> list[list[Message]]:
    return [fitted_prompt(each.state, load_task("court"), model) for each in moves]


def compare(dialogue: Dialogue, name: str) -> dict[str, float]:
    """Both keep the prompt between candidates, and its beginning between states."""
    ours, cores = Llama(catalog.find(name), "cpu"), device.cores()
    plain = llama_cpp.Llama(
        str(catalog.find(name).path), n_ctx=2048, n_threads=cores, n_threads_batch=cores, verbose=False
    )
    asked, written = prompts(_middle(dialogue, _STATES), ours), {"plain": list[str](), "ours": list[str]()}

    def plainly(messages: Sequence[Message], seed: int, sampling: Sampling) -> str:
        reply = plain.create_chat_completion(list(map(vars, messages)), seed=seed, min_p=0, **vars(sampling))
        return str(reply["choices"][0]["message"]["content"])

    def loop() -> None:
        written["plain"] = [plainly(messages, seed, _SAMPLING) for messages in asked for seed in range(_CANDIDATES)]

    def batch() -> None:
        samples = list(map(Sample, range(_CANDIDATES)))
        written["ours"] = [each for its in asked for each in ours.complete(its, samples, _SAMPLING, lambda _: False)]

    seconds = in_turns(loop, batch, rounds=2)
    baseline, tuned = (
        sum(len(ours.vocabulary.plain(text)) for text in texts) / its
        for texts, its in zip(written.values(), seconds, strict=True)
    )
    apart = fmean(divergence(plain, ours, messages) for messages in asked)
    return {"ratio": tuned / baseline, "baseline": baseline, "tuned": tuned, "divergence": apart}


def divergence(plain: llama_cpp.Llama, ours: Llama, messages: Sequence[Message]) -> float:
    """Of the first token's distribution, in nats. Greedy replies would part at any near tie."""
    plain.create_chat_completion(list(map(vars, messages)), max_tokens=1)
    wanted = softmax(np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(plain.ctx, -1), (plain.n_vocab(),)))
    ours.choose(messages, ["A"])
    return float(rel_entr(wanted, softmax(ours._loaded.context.logits(-1))).sum())


def compare_turns(dialogue: Dialogue, name: str) -> dict[str, float]:
    """An argument's consecutive prompts, in the model of `chat` and in one that evaluates each whole."""
    warm, task = Llama(catalog.find(name), "cpu", shifts_cache=True), load_task("court")
    warm.prompt_tokens = _PROMPT_TOKENS
    moves = _middle(dialogue, _TURNS + 1)
    asked, turns = prompts(moves, warm), len(moves) - 1
    warm.choose(asked[0], ["A"])
    seconds, tokens, apart = np.zeros(2), np.zeros(2), []
    for messages, move in zip(asked[1:], moves[1:], strict=True):
        losses = []
        for place, model in enumerate([Llama(catalog.find(name), "cpu"), warm]):
            before = model.tokens_evaluated
            seconds[place] += timed(partial(model.choose, messages, ["A"]))[0] / turns
            tokens[place] += (model.tokens_evaluated - before) / turns
            losses += model.nll(messages, [task.plain(move.text)])
        apart.append(losses[1] - losses[0])
    said = dialogue.turns[moves[0].turn : moves[-1].turn]
    return {
        "ratio": float(seconds[0] / seconds[1]),
        "baseline_s": float(seconds[0]),
        "tuned_s": float(seconds[1]),
        "prompt_tokens": float(tokens[0]),
        "evaluated_tokens": float(tokens[1]),
        "spoken_tokens": sum(len(warm.vocabulary.plain(speech.fluent(turn.text))) for turn in said) / turns,
        "added_loss": fmean(apart),
    }
