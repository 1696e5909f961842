"""The replayed step and the fused kernel, on random inputs of the real sizes. It needs only torch and triton."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import torch
from triton.testing import do_bench_cudagraph

from benchmarks.speed.ensembles import Problem, Sizes, disagreement, matrix_peak, train_plain, train_stacked
from benchmarks.speed.gpu import Finding
from benchmarks.speed.timing import in_turns, timed
from dialcli_kernels import fused
from dialcli_kernels.reference import PlainEnsemble

DEFAULT = 41, 109, 27
"""The widths of a state and of an action in court, and the size of a pool."""
PAPER = 3 * 768, 768, 14


def findings() -> Iterator[Finding]:
    yield from _kernel("default", DEFAULT, Sizes())
    yield from _kernel("paper's", PAPER, Sizes(hidden=256))
    problem, sizes = Problem.random(20_000, *DEFAULT, "cuda"), Sizes()
    short = replace(sizes, steps=30, dropout=0)
    apart = disagreement(train_stacked(problem, short), train_plain(problem, short), problem)
    yield Finding("30 replayed steps against plain ones", f"outputs differ by {apart:.1e}", apart < 1e-2)
    short = replace(sizes, steps=30)
    apart = disagreement(train_stacked(problem, short), train_stacked(problem, short, replayed=False), problem)
    yield Finding("30 replayed steps against eager ones, with dropout", f"outputs differ by {apart:.1e}", apart < 1e-3)
    plain, eager, replayed, with_kernel = in_turns(
        partial(train_plain, problem, sizes),
        partial(train_stacked, problem, sizes, replayed=False),
        partial(train_stacked, problem, sizes),
        partial(train_stacked, problem, sizes, scoring=fused.score_candidates),
    )
    share = problem.operations(sizes) / replayed / matrix_peak("cuda", 8192)
    yield Finding("an ensemble of 5, 800 steps, plain", f"{plain:.2f} s")
    yield Finding("stacked", f"{eager:.2f} s, {plain / eager:.1f}x")
    yield Finding("stacked and replayed", f"{replayed:.2f} s, {plain / replayed:.1f}x, {share:.0%} of the fp32 peak")
    yield Finding("stacked and replayed, with the fused kernel", f"{with_kernel:.2f} s, {plain / with_kernel:.1f}x")


def _kernel(name: str, widths: tuple[int, int, int], sizes: Sizes) -> Iterator[Finding]:
    problem = Problem.random(sizes.batch, *widths, "cuda")
    ensemble, given = problem.start(sizes).cuda(), (sizes.score, problem.states, problem.actions, problem.mask)
    first_call, (scores, best) = timed(lambda: fused.score_candidates(ensemble, *given))
    with torch.no_grad():
        exact = sizes.score(PlainEnsemble(ensemble).cuda().double()(problem.states.double(), problem.actions.double()))
    apart, exact = float((scores - exact).norm() / exact.norm()), exact.masked_fill(~problem.mask, -torch.inf)
    regret = float((exact.amax(-1) - exact.gather(-1, best[..., None])[..., 0]).max())
    yield Finding(f"fused kernel against float64, {name} sizes", f"differs by {apart:.1e}", max(apart, regret) < 1e-4)
    stacked, kernel = (
        1000 * do_bench_cudagraph(partial(score, ensemble, *given), return_mode="median")
        for score in (type(ensemble).score_candidates, fused.score_candidates)
    )
    result = f"{kernel:.0f} against {stacked:.0f} µs, {stacked / kernel:.1f}x; its first call {first_call:.1f} s"
    yield Finding(f"fused kernel against stacked torch, {name} sizes", result)
