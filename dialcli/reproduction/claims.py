"""A paper's claim, and what the results say of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from dialcli.evaluation.report import Result
from dialcli.metrics.intervals import Estimate

FEWEST_CASES = 6
"""With fewer, an interval is too wide to tell anything, or narrow by accident."""
TOO_FEW = f"A comparison takes at least {FEWEST_CASES} held-out cases."
_STANDINGS = {1: "ahead of", 0: "not told apart from", -1: "behind"}


@dataclass(frozen=True)
class PaperClaim:
    """This holds a claim, the verdict on it, and the evidence or the reason that there is none."""

    claim: str
    verdict: Literal["held", "did not hold", "could not be tested"]
    evidence: str


def tested(claim: str, held: bool, evidence: str) -> PaperClaim:
    """Return a claim that held or did not, with its evidence."""
    return PaperClaim(claim, "held" if held else "did not hold", evidence)


def untested(claim: str, reason: str) -> PaperClaim:
    """Return a claim that could not be tested, with the reason."""
    return PaperClaim(claim, "could not be tested", reason)


def listed(claims: Iterable[PaperClaim]) -> str:
    """Return the report's Markdown section that lists each claim with its verdict and evidence."""
    return "## Claims\n\n" + "\n".join(f"- {each.claim}: **{each.verdict}**. {each.evidence}" for each in claims)


def by_leads(claim: str, subject: str, leads: Mapping[str, Estimate | Result | None]) -> PaperClaim:
    """Test a claim that holds if every paired lead is above zero with its whole interval.

    It is left untested if any lead is missing or rests on too few cases.
    """
    groups: dict[str, list[str]] = {standing: [] for standing in _STANDINGS.values()}
    for rival, lead in leads.items():
        if lead is None or lead.cases < FEWEST_CASES:
            return untested(claim, TOO_FEW)
        groups[_STANDINGS[lead.sign]].append(f"`{rival}` ({lead.shown('+.3f')})")
    found = "; ".join(f"{standing} {', '.join(rivals)}" for standing, rivals in groups.items() if rivals)
    return tested(claim, len(groups["ahead of"]) == len(leads), f"{subject} is {found}.")
