"""People's ratings of turns, and a judge's verdicts on the same turns."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from dialcli.errors import DialError, unknown
from dialcli.workspace.database import Database
from dialcli.workspace.origins import STILL_THERE, Sources, origin_of

SCALE = 1, 5
OUTCOMES = {"win": 1, "tie": 0, "loss": -1}


@dataclass(frozen=True, slots=True)
class Rating:
    """A rating scores one quality of a system's turn at an item, alone or against another system's turn."""

    rater: str
    item: str
    system: str
    quality: str
    score: float
    """On the scale, or with `against` one of the outcomes."""
    against: str = ""
    case: str = ""
    """The items of one case are one cluster in intervals."""
    turn: str = ""
    """VERSION-WORDS: digests of who spoke and of what was said. Empty for ratings that were made elsewhere."""
    against_turn: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """Return what identifies the rating: a later one with the same key takes its place."""
        return self.rater, self.item, self.system, self.quality, self.against

    @property
    def sides(self) -> list[tuple[str, str]]:
        """Return (system, turn) for the system that was rated, and for the one that it was compared with, if any."""
        return [
            (system, turn) for system, turn in ((self.system, self.turn), (self.against, self.against_turn)) if system
        ]

    def flipped(self) -> "Rating":
        """Return the same comparison, from the other side."""
        turns = {"turn": self.against_turn, "against_turn": self.turn}
        return replace(self, system=self.against, against=self.system, score=0 - self.score, **turns)

    def ordered(self) -> "Rating":
        """Return the rating with any two systems in sorted order, so that a comparison cannot stand twice."""
        return self.flipped() if self.against and self.against < self.system else self


def version_of(turn: str) -> str:
    """Return the digest of who spoke, from a turn's VERSION-WORDS."""
    return turn.partition("-")[0]


def mixed_system(ratings: Iterable[Rating]) -> str | None:
    """Return a system's name that stands for two versions of an agent, or for two turns at one item, or else None."""
    versions, turns = dict[str, str](), dict[tuple[str, str], str]()
    for rating in ratings:
        for system, turn in rating.sides:
            if turn and (
                versions.setdefault(system, version_of(turn)) != version_of(turn)
                or turns.setdefault((system, rating.item), turn) != turn
            ):
                return system
    return None


class RatingStore:
    """This store keeps people's ratings and, apart from them, a judge's verdicts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Rating]:
        """Return every rater's ratings, the oldest first, without the judge's verdicts."""
        return [Rating(*row[:-1]) for row in self._database.execute("SELECT * FROM ratings ORDER BY rowid")]

    def by(self, rater: str) -> dict[tuple[str, ...], tuple[float, set[str]]]:
        """Return each of a rater's scores by key, with the turns that were on the screen: none if it was imported."""
        rows = self._database.execute("SELECT * FROM ratings WHERE rater = ?", (rater,))
        return {Rating(*row[:-1]).key: (row["score"], set(row["shown_with"].split())) for row in rows}

    def save(self, rating: Rating, shown_with: Iterable[str] = ()) -> None:
        """Store a rater's own score, which replaces the one that they gave before."""
        with self._database:
            self._write([rating.ordered()], " ".join(sorted(shown_with)))
            if mixed_system(self.all()):
                raise DialError("Another version of an agent was rated meanwhile. Leave, and run the command again.")

    def add(self, ratings: Sequence[Rating], source: str, *, replacing: bool) -> tuple[int, int]:
        """Store all the imported ratings or none. Return how many were new, and how many replaced another score."""
        with self._database.transaction():
            stored = {each.key: each for each in self.all()}
            if system := mixed_system([*stored.values(), *ratings]):
                raise DialError(
                    f"In {source}, '{system}' is another version of the agent, or said other words, than in this "
                    "workspace. Nothing was imported. Rename that system in the file, or name another --workspace."
                )
            new = [each for each in ratings if each.key not in stored]
            changed = [each for each in ratings if each.key in stored and stored[each.key].score != each.score]
            if changed and not replacing:
                first = changed[0]
                raise DialError(
                    f"{source} would change {len(changed)} of the stored scores, first that of rater '{first.rater}' "
                    f"for '{first.system}' on '{first.quality}' at item '{first.item}'. Nothing was imported. "
                    "Add --replace to take the file's scores, or rename the rater in it."
                )
            self._write([*new, *changed])
        return len(new), len(changed)

    def remove(self, rater: str) -> int:
        """Delete a rater's ratings, and return how many there were."""
        if rater not in (raters := {each.rater for each in self.all()}):
            raise unknown("rater", rater, raters)
        with self._database:
            return self._database.execute("DELETE FROM ratings WHERE rater = ?", (rater,)).rowcount

    def verdicts(self) -> list[Rating]:
        """Return the stored verdicts, as ratings with the judge as rater.

        Only the turns tell what was judged: a system's name may differ in the ratings.
        """
        return [Rating(*row[:-1]) for row in self._database.execute("SELECT * FROM verdicts ORDER BY rowid")]

    def save_verdicts(self, verdicts: Iterable[Rating], sources: Sources) -> None:
        """Store a judge's verdicts, which go when any of the sources is removed."""
        origin = origin_of(self._database, sources)
        self._database.cache(
            f"INSERT OR REPLACE INTO verdicts SELECT ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?1 {STILL_THERE}",
            [(origin, *astuple(each)) for each in verdicts],
        )

    def _write(self, ratings: Iterable[Rating], shown_with: str = "") -> None:
        self._database.executemany(
            "INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (rater, item, system, quality, against)"
            " DO UPDATE SET score = excluded.score, shown_with = excluded.shown_with",
            [(*astuple(each), shown_with) for each in ratings],
        )
