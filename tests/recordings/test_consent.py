import pytest

from recordings.attributes import is_withheld


@pytest.mark.parametrize(
    "basis",
    ["No", "No consent", "Not consented", "Consent withdrawn", "withdrawn 2026-03-01", "Did not consent."],
)
def test_a_refusal_is_no_consent_basis_however_it_is_worded(basis):
    assert is_withheld(basis)


@pytest.mark.parametrize("basis", ["Yes", "No. 12, signed", "Signed form; can be withdrawn at any time"])
def test_a_basis_that_only_has_such_a_word_stands(basis):
    assert not is_withheld(basis)
