"""What a Word paragraph inherits from its style, and the number that Word puts before it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE

from dialcli.documents.numerals import numeral

Element = Any
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@dataclass(frozen=True)
class Style:
    """A style holds the formatting properties of a paragraph, a run, a section or a level of a list."""

    name: str
    properties: dict[tuple[str, str], str]
    """By tag and attribute, without the namespace."""

    def value(self, tag: str, attribute: str = "val") -> str | None:
        """Return an attribute of a property, or None if it is not set."""
        return self.properties.get((tag, attribute))

    def is_on(self, tag: str) -> bool:
        """Tell whether a switch such as `b` for bold is present and not turned off."""
        return self.value(tag) not in (None, "0", "false", "off", "none")

    def number(self, tag: str, attribute: str = "val", default: int = 0) -> int:
        """Return an attribute as a whole number, or `default` if it is missing or is not all digits."""
        value = self.value(tag, attribute) or ""
        return int(value) if value.isdecimal() else default


class Styles:
    """Styles resolve a Word file's named styles, each with what it inherits from the one that it is based on."""

    def __init__(self, file: WordFile) -> None:
        self._elements = {style.get(W + "styleId"): style for style in file.styles.element.iter(W + "style")}
        self._resolved: dict[str | None, Style] = {}

    def of_paragraph(self, paragraph: Element) -> Style:
        """Return the paragraph's named style, overridden by its own properties."""
        own = properties(paragraph.find(W + "pPr"))
        style = self._named(own.get(("pStyle", "val")))
        return Style(style.name, style.properties | own)

    def of_run(self, run: Element, paragraph: Style) -> Style:
        """Return the paragraph's style, overridden by the run's named style and then by its own properties."""
        own = properties(run.find(W + "rPr"))
        return Style("", paragraph.properties | self._named(own.get(("rStyle", "val"))).properties | own)

    def _named(self, key: str | None) -> Style:
        if key not in self._resolved:
            # Set first, in case styles are based on each other.
            self._resolved[key] = Style("", {})
            if (element := self._elements.get(key)) is not None:
                own = properties(element) | properties(element.find(W + "pPr")) | properties(element.find(W + "rPr"))
                name = own.get(("name", "val"), "").lower()
                if heading := re.fullmatch(r"heading ([1-9])", name):
                    own["outlineLvl", "val"] = str(int(heading[1]) - 1)
                self._resolved[key] = Style(name, self._named(own.get(("basedOn", "val"))).properties | own)
        return self._resolved[key]


class Numbering:
    """A numbering counts the items of a Word file's automatic lists, whose numbers are not in the text."""

    def __init__(self, file: WordFile) -> None:
        self._levels: dict[tuple[str, int], Style] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for relation in file.part.rels.values():
            if relation.reltype == RELATIONSHIP_TYPE.NUMBERING:
                self._load(relation.target_part.element)

    def next(self, paragraph: Style) -> str:
        """Count the paragraph, and return the number that Word puts before it. Bullets have none."""
        key, depth = paragraph.value("numId") or "", paragraph.number("ilvl")
        level = self._levels.get((key, depth))
        if level is None or level.value("numFmt") in ("bullet", "none"):
            return ""
        count = self._counts[key].get(depth, level.number("start", default=1) - 1) + 1
        self._counts[key] = {above: n for above, n in self._counts[key].items() if above < depth} | {depth: count}
        label = re.sub(r"%(\d)", lambda slot: self._numeral(key, int(slot[1]) - 1), level.value("lvlText") or "")
        return f"{label}." if label.isalnum() else label

    def _numeral(self, key: str, depth: int) -> str:
        level = self._levels.get((key, depth))
        return numeral(self._counts[key].get(depth, 1), level.value("numFmt") if level else None)

    def _load(self, root: Element) -> None:
        schemes = {scheme.get(W + "abstractNumId"): scheme for scheme in root.iter(W + "abstractNum")}
        for instance in root.iter(W + "num"):
            scheme = schemes.get(properties(instance).get(("abstractNumId", "val")))
            for depth, level in enumerate([] if scheme is None else scheme.findall(W + "lvl")):
                self._levels[instance.get(W + "numId"), depth] = Style("", properties(level))


def properties(element: Element) -> dict[tuple[str, str], str]:
    """Return the attributes of an element's children, by tag and attribute. A tag without a `val` gets "1"."""
    found = {}
    for child in [] if element is None else [*element, *element.findall(f"{W}numPr/*")]:
        tag = str(child.tag).removeprefix(W)
        found[tag, "val"] = "1"
        for attribute, value in child.items():
            found[tag, attribute.removeprefix(W)] = value
    return found
