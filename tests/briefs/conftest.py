"""One fictional brief, set in the layouts that briefs come in. Its parties, cases and statutes are invented."""

import io
import random
import textwrap
from dataclasses import dataclass

import docx
import pytest
from docx.oxml import parse_xml
from docx.shared import Inches
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from dialcli.briefs.reading import read_brief

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
COVER = [
    "No. 31-4077",
    "UNITED STATES COURT OF APPEALS",
    "FOR THE FOURTEENTH CIRCUIT",
    "MARLOW FERRIES, LLC, et al.,",
    "Plaintiffs-Appellees,",
    "v.",
    "CITY OF VERIDIA,",
    "Defendant-Appellant.",
    "On Appeal from a Fictional Judgment, No. 1:30-cv-00012",
    "OPENING BRIEF OF DEFENDANT-APPELLANT",
]
QUESTIONS = [
    "1. Whether the Harbor Act lets a city charge a ferry for a berth that the ferry has reserved but has never used.",
    "2. Did the district court err in holding that the charge is a tax?",
]
POINT = "The Harbor Act lets Veridia charge for every berth that Marlow has reserved, whether or not a ferry uses it"
TEXT = "The text of the Act speaks of berths that are held, and says nothing at all about berths that are occupied."
BLOCK = [
    "A city may charge for any berth that is held.",
    "The charge must be paid by the first day of the season.",
    "No ferry is exempt from it.",
]
OUTLINE = [
    ("facts", ()),
    ("summary", ()),
    ("argument", (POINT,)),
    ("argument", (POINT, TEXT)),
    ("argument", (POINT, "History Points the Same Way")),
    ("argument", ("The charge is not a tax",)),
]


def fictional_sentences(seed):
    choose = random.Random(seed).choice
    for number in range(1000):
        who = choose(
            ["The council of Veridia", "Under the Harbor Act, the master", "A clerk for Marlow", "Every pilot"]
        )
        did = choose(["recorded", "openly disputed", "never once questioned", "paid without any protest"])
        why = choose(["because the berth was held all season", "although no ferry came", "as the ordinance required"])
        yield f"{who} {did} invoice {number + 100} {why}."


@dataclass
class Fiction:
    """`blocks` are pairs of a kind and a text. `prose` holds the sentences that may be quoted."""

    blocks: list
    prose: list

    def check(self, path, share=1.0):
        brief = read_brief(path)
        assert (brief.caption, brief.docket) == ("Marlow Ferries, LLC v. City of Veridia", "31-4077")
        assert (brief.side, brief.question) == ("petitioner", " ".join(QUESTIONS))
        assert [(section.part, section.headings) for section in brief.sections] == OUTLINE
        found = [sentence.text for section in brief.sections for sentence in section.sentences]
        found = [text for text in found if text not in BLOCK]
        assert found == [text for text in self.prose if text in found]
        assert len(found) >= share * len(self.prose)
        return brief

    def markdown(self):
        marks = {"title": "## ", "point": "### ", "subpoint": "#### ", "quote": "> ", "entry": "- "}
        return "\n\n".join(marks.get(kind, "") + text for kind, text in self.blocks)

    def text(self, width=72, between="\n\n", indent=""):
        indents = {
            "prose": (indent, ""),
            "quote": (" " * 10,) * 2,
            "point": ("", "    "),
            "subpoint": ("    ", " " * 7),
        }
        rows = []
        for kind, text in self.blocks:
            if kind == "quote" and width > len(text):
                continue
            first, rest = indents.get(kind, ("", ""))
            narrowed = width - 10 * (kind == "quote")
            rows.append(textwrap.fill(text, narrowed, initial_indent=first, subsequent_indent=rest))
        return between.join(rows)

    def word(self, path, styled=True):
        file = docx.Document()
        for kind, text in self.blocks:
            level = {"title": 1, "point": 2, "subpoint": 3}.get(kind)
            paragraph = file.add_paragraph(style=f"Heading {level}" if level and styled else None)
            paragraph.add_run(text).bold = True if level and not styled else None
            if kind == "quote":
                paragraph.paragraph_format.left_indent = paragraph.paragraph_format.right_indent = Inches(1)
        file.save(path)
        return path

    def pdf(self, path, leading=28, bold=True, indent=36, decorate=None, **options):
        body = ParagraphStyle("body", fontName="Times-Roman", fontSize=14, leading=leading, firstLineIndent=indent)
        body.spaceAfter = 0 if indent else 10
        single = ParagraphStyle("single", body, leading=16, firstLineIndent=0, spaceBefore=6, spaceAfter=12)
        head = ParagraphStyle("head", single, fontName="Times-Bold" if bold else "Times-Roman")
        styles = {
            "cover": ParagraphStyle("cover", single, alignment=1),
            "title": ParagraphStyle("title", head, alignment=1),
            "point": ParagraphStyle("point", head, leftIndent=36, firstLineIndent=-36),
            "subpoint": ParagraphStyle("subpoint", head, leftIndent=72, firstLineIndent=-36),
            "quote": ParagraphStyle("quote", single, leftIndent=72, rightIndent=72),
            "entry": single,
        }
        story = []
        for kind, text in self.blocks:
            story += [PageBreak()] * (text in ("TABLE OF CONTENTS", "STATEMENT OF JURISDICTION"))
            story.append(Paragraph(text, styles.get(kind, body)))
        output, decorate = io.BytesIO(), decorate or (lambda canvas, template: None)
        SimpleDocTemplate(output, pagesize=(612, 792), **options).build(story, decorate, decorate)
        path.write_bytes(output.getvalue())
        return path


@pytest.fixture
def fiction():
    sentences, prose = fictional_sentences(4), []

    def paragraphs(count):
        for _ in range(count):
            prose.extend(next(sentences) for _ in range(4))
            yield (
                "prose",
                "{} J.A. 12. {} {} See Orr v. Tull Mfg. Co., 901 F.9th 14, 17 (14th Cir. 2029). {}".format(*prose[-4:]),
            )

    blocks = [
        *(("cover", line) for line in COVER),
        ("title", "TABLE OF CONTENTS"),
        *(("entry", f"{title} {'.' * 30} 3") for title in ("STATEMENT OF THE CASE", "ARGUMENT", "CONCLUSION")),
        ("title", "STATEMENT OF JURISDICTION"),
        ("prose", "The district court entered a final judgment, and the city appealed in time."),
        ("title", "STATEMENT OF THE ISSUES"),
        ("prose", "Veridia keeps a small harbor, and charges each ferry line for the berths that it holds there."),
        *(("prose", question) for question in QUESTIONS),
        ("title", "STATEMENT OF THE CASE"),
        *paragraphs(5),
        ("title", "SUMMARY OF THE ARGUMENT"),
        *paragraphs(2),
        ("title", "ARGUMENT"),
        ("point", f"I. {POINT.upper()}"),
        *paragraphs(1),
        ("subpoint", f"A. {TEXT}"),
        *paragraphs(3),
        ("quote", " ".join(BLOCK)),
        *paragraphs(2),
        ("subpoint", "B. History Points the Same Way"),
        *paragraphs(4),
        ("point", "II. THE CHARGE IS NOT A TAX"),
        *paragraphs(4),
        ("title", "CONCLUSION"),
        ("prose", "The judgment should be reversed."),
        ("title", "ADDENDUM"),
        ("title", "BACKGROUND"),
        ("prose", "This opinion of the district court is no part of the brief."),
    ]
    return Fiction(blocks, prose)


@pytest.fixture
def written(tmp_path):
    """Reads a brief from a text."""

    def read(text, name="fictional.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_brief(tmp_path / name)

    return read


@pytest.fixture
def from_xml(tmp_path):
    """Reads a brief from paragraphs of Word's XML. `prepare` may change the file first."""

    def read(*paragraphs, prepare=lambda file, parse: None):
        file = docx.Document()
        for xml in paragraphs:
            file.element.body.insert(len(file.element.body) - 1, parse_xml(f"<w:p {NAMESPACE}>{xml}</w:p>"))
        prepare(file, lambda xml: parse_xml(f"<w:p {NAMESPACE}>{xml}</w:p>")[0])
        file.save(tmp_path / "fictional.docx")
        return read_brief(tmp_path / "fictional.docx")

    return read
