"""Rebuild models/domains.safetensors, and print the figures on its card.

python -m models.training.domain_classifier OYEZ_SOURCE SCDB_FILE
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from dialcli.ingest.domain_classifier import WEIGHTS, DomainClassifier
from dialcli.ingest.formats import read
from dialcli.ingest.reader import Found
from dialcli.ingest.scdb import SupremeCourtDatabase
from dialcli.metrics.intervals import clustered_mean


def main(source: str, scdb: str) -> None:
    database = SupremeCourtDatabase(scdb)
    found = [item.dialogue for _, item in read([source]) if isinstance(item, Found)]
    by_case = {each.case: replace(each, domain=domain) for each in found if (domain := database.domain(each))}
    cases = sorted(by_case.values(), key=lambda each: (each.date, each.id))
    cut = round(0.85 * len(cases))
    classifier = DomainClassifier.fit(cases[:cut])
    classifier.save(Path(__file__).parents[1] / WEIGHTS)

    held_out = cases[cut:]
    truth = np.array([case.domain for case in held_out])
    guess = np.array([classifier.predict(case) for case in held_out])
    without_summary = np.array([classifier.predict(replace(case, context="")) for case in held_out])
    commonest = Counter(case.domain for case in cases[:cut]).most_common(1)[0][0]
    print(f"trained on {cut} cases, tested on the {len(held_out)} argued from {held_out[0].date}")
    for label, right in {
        "nine domains": guess == truth,
        "nine domains, no summary": without_summary == truth,
        f"always {commonest}": truth == commonest,
        "criminal or not": (guess == "criminal") == (truth == "criminal"),
        "never criminal": truth != "criminal",
    }.items():
        print(f"{label}: {clustered_mean(right, [case.id for case in held_out], (0, 1))}")
    for domain, count in Counter(truth).most_common():
        print(f"{domain}: {(guess[truth == domain] == domain).sum()} of {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
