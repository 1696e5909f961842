"""The cases that fictional and real briefs cite."""

import pytest

from dialcli.briefs.authorities import authorities_in, named_in
from dialcli.briefs.reading import read_brief

COVER = "ADA MARLOW,\nPetitioner,\nv.\nCITY OF VERIDIA,\nRespondent.\n\nARGUMENT\n\nThe charge is a fee. "


@pytest.fixture
def cited(written):
    return lambda prose: authorities_in(written(COVER + prose, "fictional.txt"))


@pytest.mark.parametrize(
    ("prose", "name", "short", "count"),
    [
        ("See United States v. Orr, 9 U.S. 1 (2029).", "United States v. Orr", "Orr", 1),
        ("In Orr v. State, the ferry lost. Orr controls here. Mr. Orr paid.", "Orr v. State", "Orr", 2),
        ("Orr v. Tull, 9 U.S. 1 (2029). It is no tax. Tull, 9 U.S. at 3.", "Orr v. Tull", "Tull", 2),
        ("See Tull Mills, Inc. v. Orr, 9 F.3d 1 (2029).", "Tull Mills, Inc. v. Orr", "Tull Mills", 1),
        ("See City of Ames v. Orr, 9 U.S. 1 (2029).", "City of Ames v. Orr", "Orr", 1),
        ("See In re Tull Mfg. Co., 9 B.R. 1 (2029).", "In re Tull Mfg. Co.", "Tull", 1),
        ("See The Halcyon, 2 Wheat. 132 (1824).", "The Halcyon", "The Halcyon", 1),
        ("See Marlow v. Orr, 9 U.S. 1 (2029). Marlow paid the charge.", "Marlow v. Orr", "Orr", 1),
    ],
)
def test_names(cited, prose, name, short, count):
    assert [(case.name, case.short, case.count) for case in cited(prose)] == [(name, short, count)]


def test_statutes_and_the_case_itself_are_no_authority(cited):
    assert cited("See Marlow v. City of Veridia, 9 F.3d 1 (2029); Harbor Act, 99 U.S.C. \xa7 12.") == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("U.S. v. Orr", "United States v. Orr", True),
        ("Nat'l Ferry Ass'n v. Tull Mfg. Co.", "National Ferry Association v. Tull Manufacturing Company", True),
        ("Orr v. Tull", "Orr v. Ames", False),
    ],
)
def test_keys(cited, one, other, same):
    (first,), (second,) = (cited(f"See {name}, 9 U.S. 1 (2029).") for name in (one, other))
    assert (first.key == second.key) == same


def test_named_in(cited):
    ames, orr = cases = cited("See Orr v. Tull, 9 U.S. 1 (2029); Ames v. Ohio, 8 U.S. 1 (2028). Ames is in point.")
    assert named_in("Orr's rule survives Ames v. Ohio, as Orr foretold.", cases) == [orr, ames]
    assert named_in("Justice Ames wrote Pike v. Orr for Marlow.", cases) == []


@pytest.mark.parametrize("side", ["petitioners", "respondents"])
def test_both_real_briefs_rest_on_pink(data, side):
    path = data / "briefs" / f"16-1220-{side}.pdf"
    if not path.exists():
        pytest.skip("DIALCLI_TEST_DATA holds no briefs")
    leading = [(case.name, case.short, case.key) for case in authorities_in(read_brief(path))[:3]]
    assert ("United States v. Pink", "Pink", "us v pink") in leading
