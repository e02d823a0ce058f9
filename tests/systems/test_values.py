"""Exact answers that were worked out apart from the package."""

import csv
from pathlib import Path

import pytest
import sympy

from rpgrules import systems

ROWS = Path(__file__).with_name("values.tsv").read_text().splitlines()


@pytest.mark.parametrize(("call", "exact"), list(csv.reader(ROWS[1:], delimiter="\t")))
def test_value(call, exact):
    assert eval(call, dict(vars(systems))) == sympy.Rational(exact)
