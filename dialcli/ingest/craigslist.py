"""CraigslistBargain: cocoa's original JSON, and the rows that Hugging Face makes of it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from dialcli.dialogue import Split
from dialcli.ingest import splits
from dialcli.ingest.negotiation import MOVES, Event, Negotiation, to_dialogue
from dialcli.ingest.reader import Found, Reader, beginning, text_of
from dialcli.ingest.sources import File, Skipped, whole
from dialcli.tasks.bargain.prices import amount

CODALAB = "https://worksheets.codalab.org/rest/bundles"
BUNDLES = {
    "train": "0xd34bbbc5fb3b4fccbd19e10756ca8dd7/contents/blob/parsed.json",
    "validation": "0x15c4160b43d44ee3a8386cca98da138c/contents/blob/parsed.json",
    "test": "0x54d325bbcfb2463583995725ed8ca42b/contents/blob/",
}
_HOUSEKEEPING = ("join", "leave", "typing", "eval")
_OWN_KEY = re.compile(r'"(?:kbs|agent_info|agent_turn)"\s*:')


class _Personal(msgspec.Struct, rename="pascal"):
    role: str
    target: float | None = None


class _Item(msgspec.Struct, rename="pascal"):
    category: str
    title: str
    price: float | None
    description: list[str] | str | None = None


class _Knowledge(msgspec.Struct):
    personal: _Personal
    item: _Item


class _Scenario(msgspec.Struct):
    kbs: list[_Knowledge]


class _Offer(msgspec.Struct):
    price: float | str | None = None


class _Event(msgspec.Struct):
    agent: int
    action: str
    data: str | _Offer | None = None


class _Cocoa(msgspec.Struct):
    scenario: _Scenario
    events: list[_Event]

    def negotiation(self) -> Negotiation:
        sides = _sides([known.personal.role for known in self.scenario.kbs])
        buyer = self.scenario.kbs[sides.index("buyer")]
        events = []
        for event in self.events:
            if (action := event.action.strip().lower()) in ("message", *MOVES):
                price = event.data.price if isinstance(event.data, _Offer) else None
                text = event.data if isinstance(event.data, str) else ""
                events.append(
                    Event(_side(sides, event.agent), action, text, amount(price) if isinstance(price, str) else price)
                )
            elif action not in _HOUSEKEEPING:
                raise ValueError(f"an event's action is '{event.action}', and not one of message, {', '.join(MOVES)}")
        item, lines = buyer.item, buyer.item.description or ""
        description = lines if isinstance(lines, str) else ",".join(lines)
        return Negotiation(item.category, item.title, description, item.price, buyer.personal.target, events)


class _Agents(msgspec.Struct, rename="pascal"):
    role: list[str]
    target: tuple[float | None, float | None]


class _Items(msgspec.Struct, rename="pascal"):
    category: tuple[str, str]
    title: tuple[str, str]
    price: tuple[float | None, float | None]
    description: tuple[str | None, str | None] = (None, None)


class _Acts(msgspec.Struct):
    intent: list[str | None]
    price: list[float | None]


class _HuggingFace(msgspec.Struct):
    agent_info: _Agents
    items: _Items
    agent_turn: list[int]
    utterance: list[str | None]
    dialogue_acts: _Acts | None = None

    def negotiation(self) -> Negotiation:
        sides, count = _sides(self.agent_info.role), len(self.utterance)
        acts = self.dialogue_acts or _Acts([None] * count, [None] * count)
        if {len(self.agent_turn), len(acts.intent), len(acts.price)} != {count}:
            raise ValueError("utterance, agent_turn and dialogue_acts differ in length")
        events = []
        for agent, text, intent, price in zip(self.agent_turn, self.utterance, acts.intent, acts.price, strict=True):
            if text and text.strip():
                events.append(Event(_side(sides, agent), "message", text))
            elif (action := (intent or "").strip().lower()) in MOVES:
                events.append(Event(_side(sides, agent), action, price=price))
        items, buyer = self.items, sides.index("buyer")
        return Negotiation(
            items.category[buyer],
            items.title[buyer],
            items.description[buyer] or "",
            items.price[buyer],
            self.agent_info.target[buyer],
            events,
            has_moves=any(acts.intent),
        )


class CraigslistReader(Reader):
    """This reader takes CraigslistBargain in either form, with the buyer as the agent."""

    corpus = "craigslist"
    task = "bargain"
    endings = (".json", ".jsonl", ".ndjson")

    def recognises(self, file: File) -> bool:
        """Tell whether the file's first megabyte has a key that is peculiar to either form."""
        return _OWN_KEY.search(beginning(file, 1 << 20)) is not None

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Yield each row's dialogue, in the split that the file's name gives, or why it is skipped."""
        split = splits.named_in(file.name)
        for source, row in _rows(file.source, text_of(file)):
            yield row if isinstance(row, Skipped) else _read(source, row, split)


def download(base: str) -> Iterator[File | Skipped]:
    """Yield the data set's three parts from CodaLab or a copy at `base`, each as a file named after its split."""
    for part, bundle in BUNDLES.items():
        for file in whole(f"{base.rstrip('/')}/{bundle}", lambda path: path.suffix == ".json"):
            # The addresses do not say which part they hold.
            yield replace(file, name=f"{part}.json") if isinstance(file, File) else file


def _rows(source: str, text: str) -> Iterator[tuple[str, object]]:
    """Either form may come as one JSON value or as JSON Lines."""
    # Python's parser, because Python wrote these files, and may have put NaN for a price.
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(\[|\{\s*\n|\Z)", text):
            yield source, Skipped(source, f"not valid JSON: {error}")
            return
    else:
        for number, row in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield f"{source}, row {number}", row
        return
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if line.strip():
            place = f"{source}, row {number}"
            try:
                yield place, json.loads(line)
            except (ValueError, RecursionError) as error:
                yield place, Skipped(place, f"not valid JSON: {getattr(error, 'msg', error)}")


def _read(source: str, row: object, split: Split | None) -> Found | Skipped:
    form: type[_Cocoa | _HuggingFace] = (
        _Cocoa if isinstance(row, dict) and row.keys() & {"scenario", "events"} else _HuggingFace
    )
    try:
        dialogue = to_dialogue(msgspec.convert(row, form, strict=False).negotiation())
        # Half an emoji is valid in JSON, and cannot be stored.
        msgspec.json.encode(dialogue)
    except msgspec.ValidationError as error:
        return Skipped(source, f"not a CraigslistBargain dialogue: {error}")
    except UnicodeError:
        return Skipped(source, "the text holds a broken Unicode escape")
    except ValueError as error:
        return Skipped(source, str(error))
    return Found(source, replace(dialogue, split=split))


def _sides(roles: Sequence[str]) -> list[str]:
    sides = [role.strip().lower() for role in roles]
    if sorted(sides) != ["buyer", "seller"]:
        raise ValueError("the roles are not one buyer and one seller")
    return sides


def _side(sides: Sequence[str], agent: int) -> str:
    if agent not in (0, 1):
        raise ValueError(f"a turn is by agent {agent}, and not by 0 or 1")
    return sides[agent]
