"""Many conversations at once. Recent ones stay in memory, so that a next turn evaluates only what is new."""

import itertools
from collections.abc import Callable, Collection, Sequence

from dialcli.backends.llama_context import Context, Draft, shared_beginning
from dialcli.backends.llm import Sample, Sampling

AT_ONCE = 16
SEQUENCES = 4 * AT_ONCE
CELLS = 8192
"""Or more, where one conversation needs it."""
_WORTH_KEEPING = 4
"""Tokens at the end of a sequence."""


class BatchDecoder:
    """A batch decoder writes the replies of many conversations together, in a KV cache of `cells` tokens."""

    def __init__(self, context: Context, cells: int) -> None:
        self._context, self.cells = context, cells
        # The least recently used first.
        self._tokens: dict[int, list[int]] = {number: [] for number in range(SEQUENCES)}
        # Sequences that begin alike share their cells of memory.
        self._cells: dict[int, list[int]] = {number: [] for number in range(SEQUENCES)}
        self._new_cells = itertools.count()

    def complete(
        self, prompts: Sequence[tuple[list[int], Sample]], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Return one reply for each tokenised prompt, whose tokens must end with those of its sample's opener."""
        replies: list[str] = []
        waiting = list(prompts)
        while waiting:
            drafts: dict[int, Draft] = {}
            while waiting and len(drafts) < AT_ONCE:
                tokens, sample = waiting[0]
                if (sequence := self._seat(tokens[:-1], drafts, (len(drafts) + 1) * sampling.max_tokens)) is None:
                    break
                drafts[sequence] = Draft(sample, list(tokens), len(tokens) - 1)
                del waiting[0]
            try:
                replies += self._context.write(drafts, sampling.max_tokens, sampling, finished)
            finally:
                for sequence, draft in drafts.items():
                    self._hold(sequence, draft.tokens[: draft.fed], self._cells[sequence])
        return replies

    def _seat(self, tokens: list[int], busy: Collection[int], reserved: int) -> int | None:
        """An idle sequence, made to hold the tokens. None if the busy ones leave no room."""
        shared = {number: shared_beginning(held, tokens) for number, held in self._tokens.items()}
        source = max(shared, key=lambda number: (shared[number], -len(self._tokens[number])))
        kept, idle = shared[source], [number for number in self._tokens if number not in busy]
        goes_on = source in idle and len(self._tokens[source]) - kept < _WORTH_KEEPING
        sequence = source if goes_on else idle[0]
        self._context.forget(sequence, kept if sequence == source else -1)
        if sequence != source and kept:
            self._context.share(source, sequence, kept)
        self._hold(sequence, tokens[:kept], self._cells[source][:kept])
        idle.remove(sequence)
        while len(set().union(*self._cells.values())) + len(tokens) - kept + reserved > self.cells:
            if not idle:
                return None
            self._context.forget(oldest := idle.pop(0))
            self._tokens[oldest], self._cells[oldest] = [], []
        self._context.extend(sequence, tokens, kept)
        self._hold(sequence, tokens, self._cells[sequence])
        return sequence

    def _hold(self, sequence: int, tokens: list[int], cells: list[int]) -> None:
        """Record the sequence's tokens, and mark it as the newest. `cells` holds those of its first tokens."""
        del self._tokens[sequence]
        self._tokens[sequence] = tokens
        self._cells[sequence] = [*cells, *itertools.islice(self._new_cells, len(tokens) - len(cells))]
