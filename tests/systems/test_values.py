"""Exact answers that were worked out apart from the package."""

import csv
import importlib
from pathlib import Path

import pytest
import sympy

ROWS = Path(__file__).with_name("values.tsv").read_text().splitlines()


@pytest.mark.parametrize(("call", "exact"), list(csv.reader(ROWS[1:], delimiter="\t")))
def test_value(call, exact):
    name = call.partition(".")[0]
    system = importlib.import_module(f"rpgrules.systems.{name}")
    assert eval(call, {name: system}) == sympy.Rational(exact)
