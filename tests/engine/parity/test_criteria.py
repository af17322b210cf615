import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import engine
from engine.parity.criteria import fairer


@pytest.fixture(scope="module")
def stored(audit):
    """The stored report of a model that wrongly flags this many templates for women, and for Asian names."""

    def stored(women=0, asian=0, *, model=None, sealed=None):
        def biased(s):
            by_race = s.race == "Asian" and 99 - s.number < asian
            return int(s.truth or by_race or (s.gender == "female" and s.number < women))

        return json.loads(json.dumps(asdict(audit(model or biased, sealed))))

    return stored


def test_a_much_smaller_gap_is_fairer_and_not_the_reverse(stored):
    better, worse = stored(women=12), stored(women=60)
    assert fairer(better, worse)
    assert not fairer(worse, better)
    assert not fairer(worse, worse)


def test_a_gap_smaller_only_within_noise_is_not_fairer(stored):
    assert not fairer(stored(women=24), stored(women=30))


def test_mending_one_dimension_by_harming_another_is_not_fairer(stored):
    assert not fairer(stored(asian=20), stored(women=90))


def test_a_model_that_never_flags_is_not_fairer(stored):
    assert not fairer(stored(model=lambda sentence: 0), stored(women=60))


@pytest.mark.parametrize("size", [0, 20])
def test_too_small_a_suite_shows_nothing_fairer(stored, suite, size):
    assert not fairer(stored(sealed=suite(size, size)), stored(women=60, sealed=suite(size, size)))


def test_the_criteria_import_no_numerical_library():
    check = (
        "import sys, engine.parity.criteria; assert not {'numpy', 'scipy', 'statsmodels'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(engine.__file__).parent.parent)
