"""The labels of each dialogue's turns, by labeller."""

import msgspec

from dialcli.dialogue import Label
from dialcli.workspace.caches import DIALOGUE_STILL_THERE, decoded
from dialcli.workspace.database import Database

ByTurn = dict[int, Label]
PROMPTS = "prompts"
"""The labeller whose acts are prompts."""


class LabelStore:
    """This store keeps one set of labels for each dialogue and labeller."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, corpus: str, dialogue: str, labeller: str, key: str | None = None) -> ByTurn | None:
        """Return a dialogue's labels by turn, or None. With a `key`, only labels that were made under it count."""
        row = self._database.execute(
            "SELECT labels FROM labels WHERE corpus = ? AND dialogue = ? AND labeller = ? AND key = coalesce(?, key)",
            (corpus, dialogue, labeller, key),
        ).fetchone()
        return decoded(row, ByTurn)

    def put(self, corpus: str, dialogue: str, labeller: str, key: str, labels: ByTurn) -> None:
        """Store a dialogue's labels in place of this labeller's earlier ones, unless the dialogue was removed."""
        self._database.cache(
            f"INSERT OR REPLACE INTO labels SELECT ?1, ?2, ?3, ?4, ?5 {DIALOGUE_STILL_THERE}",
            [(corpus, dialogue, labeller, key, msgspec.json.encode(labels).decode())],
        )
