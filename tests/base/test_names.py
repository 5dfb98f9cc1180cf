import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.base.names import NameIndex, find_name


@pytest.mark.parametrize(
    ("typed", "names", "meant"),
    [
        ("STRASSE", ["Weg", "Straße"], "Straße"),
        ("Straße", ["WEG", "STRASSE"], "STRASSE"),
        ("cafe\u0301", ["cafe", "café"], "café"),
        ("CAFÉ", ["cafe", "cafe\u0301"], "cafe\u0301"),
        (" Ｑ１\t", ["q1", "q2"], "q1"),
        ("age ", ["Age", "age"], "age"),
        ("AGE", ["Age", "age"], None),
        ("cafe", ["café"], None),
        ("MASSE", ["Maße", "Masse"], "Masse"),
        ("maße", ["Maße", "Masse"], "Maße"),
        ("Maße", ["Masse"], None),
        ("MASSSTAB", ["Maßstab", "Masßtab"], None),
    ],
)
def test_a_name_is_found_however_it_is_typed_unless_two_would_match(typed, names, meant):
    assert find_name(typed, names) == find_name(typed, names[::-1]) == meant


def test_spellings_of_one_label_are_no_ambiguity():
    assert NameIndex({"Male": 0, "MALE": 0, "Female": 1}).find("male") == 0


def test_a_label_whose_case_matters_is_found_only_in_that_case():
    lookup = NameIndex({"Aa": 0, "other": 1}, case_matters=lambda key, spellings: key == "aa")

    assert [lookup.find(text) for text in (" Aa", "AA", "OTHER")] == [0, None, 1]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.text("asSßéÉΣж1 ", min_size=1, max_size=6),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from(["NFC", "NFD"]),
)
def test_a_name_and_its_other_cases_and_normal_forms_find_each_other(name, recase, form):
    name = name.lower()
    typed = unicodedata.normalize(form, f" {recase(name)}")

    assert find_name(typed, ["other", name]) == name
    assert find_name(name, ["other", name.upper()]) == name.upper()
