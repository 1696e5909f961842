"""One Triton kernel that scores candidates across an ensemble, and takes each member's masked argmax."""

from collections.abc import Callable

import torch
import triton
import triton.language as tl
from torch import Tensor

from dialcli_kernels.ensemble import Ensemble

_SMALLEST_BLOCK = 16
"""What `tl.dot` needs."""


@torch.no_grad()
def score_candidates(
    ensemble: Ensemble, score: Callable[[Tensor], Tensor], states: Tensor, actions: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Compute `Ensemble.score_candidates` in one Triton kernel, which never writes a hidden layer to memory."""
    (members, hidden, _), (batch, candidates, width) = ensemble.second_weight.shape, actions.shape
    scores = actions.new_empty(members, batch, candidates)
    best = actions.new_empty(members, batch, dtype=torch.int64)
    # The score is linear in the heads, so it folds into their weights.
    inputs = (
        actions,
        mask,
        ensemble.project(states),
        ensemble.action_weight,
        ensemble.second_weight,
        ensemble.second_bias,
        score(ensemble.head_weight),
        score(ensemble.head_bias),
    )
    padded = max(_SMALLEST_BLOCK, triton.next_power_of_2(hidden))
    # The fastest on an H100. A wide layer spills out of the registers unless it has fewer rows and more warps.
    pool_block, block, warps = (32, padded, 4) if padded <= 64 else (16, 32, 8)
    _score[batch, members](
        *(each.contiguous() for each in inputs),
        scores,
        best,
        candidates,
        WIDTH=width,
        HIDDEN=hidden,
        PADDED=padded,
        POOL_BLOCKS=triton.cdiv(candidates, pool_block),
        POOL_BLOCK=pool_block,
        BLOCK=block,
        num_warps=warps,
        num_stages=1,
    )
    return scores, best


@triton.jit
def _gelu(values: tl.tensor) -> tl.tensor:
    return 0.5 * values * (1 + tl.erf(values * 0.7071067811865476))


@triton.jit
def _score(
    actions: tl.tensor,
    mask: tl.tensor,
    projected: tl.tensor,
    action_weight: tl.tensor,
    second_weight: tl.tensor,
    second_bias: tl.tensor,
    head_weight: tl.tensor,
    head_bias: tl.tensor,
    scores: tl.tensor,
    best: tl.tensor,
    candidates: tl.tensor,
    WIDTH: tl.constexpr,
    HIDDEN: tl.constexpr,
    PADDED: tl.constexpr,
    POOL_BLOCKS: tl.constexpr,
    POOL_BLOCK: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """A program is one state under one member. Three tf32 products stand for each one in 32 bits."""
    state, member, members = tl.program_id(0).to(tl.int64), tl.program_id(1), tl.num_programs(1)
    row = member * tl.num_programs(0) + state
    units = tl.arange(0, PADDED)
    from_state = tl.load(projected + row * HIDDEN + units, units < HIDDEN, 0)
    top, top_place = tl.full((), -float("inf"), tl.float32), tl.zeros((), tl.int32)
    for block in range(POOL_BLOCKS):
        places = block * POOL_BLOCK + tl.arange(0, POOL_BLOCK)
        pooled, present = state * candidates + places, places < candidates
        first = tl.zeros((POOL_BLOCK, PADDED), tl.float32) + from_state[None, :]
        for start in range(0, WIDTH, BLOCK):
            columns = start + tl.arange(0, BLOCK)
            inside = columns < WIDTH
            given = tl.load(actions + pooled[:, None] * WIDTH + columns, present[:, None] & inside, 0)
            offsets = (columns[:, None] * members + member) * HIDDEN + units
            weights = tl.load(action_weight + offsets, inside[:, None] & (units < HIDDEN), 0)
            first = tl.dot(given, weights, first, input_precision="tf32x3")
        first = _gelu(first)
        total = tl.zeros((POOL_BLOCK,), tl.float32) + tl.load(head_bias + member)
        for start in range(0, HIDDEN, BLOCK):
            columns = start + tl.arange(0, BLOCK)
            inside = columns < HIDDEN
            square = (member * HIDDEN + units[:, None]) * HIDDEN + columns
            onward = tl.load(second_weight + square, (units[:, None] < HIDDEN) & inside, 0)
            bias = tl.load(second_bias + member * HIDDEN + columns, inside, 0)
            second = _gelu(tl.dot(first, onward, input_precision="tf32x3") + bias)
            total += tl.sum(second * tl.load(head_weight + member * HIDDEN + columns, inside, 0), 1)
        tl.store(scores + row * candidates + places, total, present)
        admitted = tl.where(tl.load(mask + pooled, present, 0) != 0, total, -float("inf"))
        highest, place = tl.max(admitted, 0, return_indices=True)
        top_place = tl.where(highest > top, block * POOL_BLOCK + place, top_place)
        top = tl.maximum(top, highest)
    tl.store(best + row, top_place)
