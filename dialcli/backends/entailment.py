"""Whether one sentence contradicts another, by a model trained for natural language inference."""

from collections.abc import Sequence

import numpy as np

from dialcli.backends.onnx_model import OnnxModel

DEFAULT_ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"


class Entailment(OnnxModel):
    """This cross-encoder judges whether one text contradicts another, follows from it, or does neither."""

    def __init__(self, name: str = DEFAULT_ENTAILMENT, device_flag: str | None = None) -> None:
        super().__init__("entailment", name, device_flag)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """Return the logits for each second text given the first, as [pair, (contradiction, entailment, neutral)]."""
        encodings = self._tokenizer.encode_batch_fast(list(pairs))
        # One at a time, so that a verdict does not depend on its neighbours.
        rows = [self._forward(self._session, [each.ids], 1, len(each.ids))[0] for each in encodings]
        return np.array(rows, np.float32).reshape(len(pairs), self.width)
