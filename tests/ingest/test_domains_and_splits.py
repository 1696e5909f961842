import datetime
from collections import Counter

import pytest
from samples import argument

from dialcli.errors import DialError
from dialcli.ingest.domain_classifier import shipped_classifier
from dialcli.ingest.scdb import SupremeCourtDatabase, docket_key
from dialcli.workspace import splits
from dialcli.workspace.entries import CorpusEntry

TABLE = """caseName,term,docket,issue,issueArea
"A, Inc. § 1",2014,13\u20131,80180,8
B,2014,13-1,10050,1
C,2016,15-9,20110,2
D,2014,22O126,110010,11
E,1955,102,10050,1
F,2014,13-7,,
"""


def entry(case, day=None, own_split=None):
    date = None if day is None else datetime.date(2000, 1, 1) + datetime.timedelta(day)
    return CorpusEntry(case, case, date, "others", own_split, None, 1, case)


@pytest.mark.parametrize("docket", ["137_orig", "137-orig", "137 ORIG", "No. 137, Orig.", "22O137"])
def test_original_dockets_have_one_key(docket):
    assert docket_key(docket) == "137-ORIG"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_domains_come_from_the_database(tmp_path, encoding):
    (tmp_path / "scdb.csv").write_text(TABLE, encoding=encoding)
    database = SupremeCourtDatabase(str(tmp_path / "scdb.csv"))
    ids = ["2014.13-1-t01", "2015.15-9-t02", "2014.126_orig-t01", "1955.102-t01", "1956.102-t01", "2014.13-7-t01"]
    assert [database.domain(argument(id=id)) for id in ids] == ["ip", "immigration", "others", "criminal", None, None]


def test_another_table_is_refused(tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    with pytest.raises(DialError, match="term, docket, issue and issueArea"):
        SupremeCourtDatabase(str(tmp_path / "other.csv"))


@pytest.mark.parametrize(
    ("context", "domain"),
    [
        (
            "A jury convicted the defendant of murder. His sentence followed a police search and a guilty plea.",
            "criminal",
        ),
        ("The inventor sued for infringement of a patent, and the Federal Circuit held the patent invalid.", "ip"),
        (
            "An immigration judge ordered the alien's removal, and the Board refused to cancel deportation.",
            "immigration",
        ),
    ],
)
def test_the_shipped_classifier_knows_plain_cases(context, domain):
    assert shipped_classifier().predict(argument(rounds=0, context=context)) == domain


def test_the_newest_cases_are_held_out_and_a_case_goes_by_its_last_hearing():
    assigned = splits.assign([entry(f"c{day}", day) for day in range(20)] + [entry("c0", 99)])
    assert {case for case, split in assigned.items() if split == "test"} == {"c0", "c19", "c18"}
    assert {case for case, split in assigned.items() if split == "validation"} == {"c17", "c16", "c15"}


def test_without_dates_the_own_split_serves_only_if_it_has_a_training_part():
    assert splits.assign([entry("a", None, "train"), entry("b", None, "test")]) == {"a": "train", "b": "test"}
    counts = Counter(splits.assign([entry(str(number), None, "test") for number in range(1000)]).values())
    assert 650 < counts["train"] < 750 and 110 < counts["test"] < 190
