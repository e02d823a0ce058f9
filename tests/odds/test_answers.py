"""Rolls whose answers were worked out with icepool."""

import csv
from pathlib import Path

import pytest
from sympy import Rational

import rpgrules

with Path(__file__).with_name("dice.tsv").open(encoding="utf-8") as file:
    _, *ROWS = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


@pytest.mark.parametrize(("call", "n", "at_least", "mean"), ROWS)
def test_answer(call, n, at_least, mean):
    odds = eval(call, dict(vars(rpgrules)))
    assert odds.at_least(int(n)) == Rational(at_least)
    if mean.startswith("about"):
        assert f"about {float(odds.mean()):.4f}" == mean
    else:
        assert odds.mean() == Rational(mean)
