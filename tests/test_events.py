"""The exact rule for the chance of an event, and the numerics that test it."""

from math import exp

import pytest
from mpmath import mp, mpf

import derive
from derive.algebra.events import as_stretch
from derive.algebra.expectations import Randomness
from derive.judge import arithmetic, compiled
from derive.judge.arithmetic import Undefined, Work, known
from derive.judge.draws import STYLES
from derive.judge.evaluate import Evaluator
from derive.judge.worlds import premises_for
from derive.meaning.facts import Facts
from derive.meaning.model import parse_model
from derive.meaning.reading import read
from derive.meaning.setting import setting_of
from derive.meaning.signs import signs_of
from derive.meaning.term import sym
from derive.notation.parser import parse


@pytest.mark.parametrize(
    ("model", "event", "ends"),
    [
        ("X ~ Exponential(a)", "X > 3", "(3, oo)"),
        ("X ~ Exponential(a); y > 0", r"X^2 \le y", "(0, sqrt(y))"),
        ("X ~ Exponential(a)", "1/X < 2", "(1/2, oo)"),
        ("X ~ Exponential(a)", r"X > 3 \cap X > 1", "(3, oo)"),
        ("X ~ Poisson(a)", r"1 < X \le 4", "(2, 4)"),
        ("X ~ Poisson(a)", "X < 4", "(0, 3)"),
        # A turn, a pole, a bound that may lie outside the support, a bound between counts, and an empty event.
        ("X ~ Normal(0, 1)", "X^2 < 4", None),
        ("X ~ Normal(0, 1)", "1/X < 2", None),
        ("X ~ Exponential(a)", "X > y", None),
        ("X ~ Poisson(a)", "X < 5/2", None),
        ("X ~ Exponential(a)", "3 < X < 2", None),
    ],
)
def test_an_event_is_one_stretch_only_where_that_is_proved(model, event, ends):
    facts = parse_model(model).facts
    setting = setting_of(facts)
    found = as_stretch(read(facts, parse(f"P({event})")), Randomness(setting), signs_of(setting))
    assert (found and str(tuple(found.limits[0][1:]))) == ends


def test_a_change_of_variable_is_proved():
    assert set(derive.distribution("X ~ Exponential(a)", "X^2").tally) == {"proved"}


@pytest.mark.parametrize("exponent", [0, 3, -2, 0.5, -0.5, 1.75, -0.3, 2**70])
@pytest.mark.parametrize("base", [0, 1, -1, 0.3, -2.5, 1e-300, 7e200])
def test_a_compiled_power_is_the_evaluators(base, exponent):
    def outcome(compute):
        try:
            return compute()
        except Undefined:
            return None

    evaluator = Evaluator(premises_for(setting_of(Facts()), ()).world(STYLES[0]), 20, Work(100))
    with mp.workdps(30):
        function = compiled.of_numbers(evaluator, sym("x") ** known(mpf(exponent)), ["x"], {})
        expected = outcome(lambda: arithmetic.power(mpf(base), mpf(exponent)))
        found = outcome(lambda: function(mpf(base)))
        assert found == expected or abs(found / expected - 1) < (1e-26 if exponent < 9 else 1e-4)


@pytest.mark.parametrize(
    ("model", "event", "chance"),
    [
        ("X ~ Poisson(2); W ~ Poisson(3)", "X + W = 5", 5**5 * exp(-5) / 120),
        ("X ~ Poisson(2)", "7 - 2X > 1", 5 * exp(-2)),
        ("X ~ Poisson(2)", "3X = 4", 0),
        ("X ~ Exponential(1)", "1 < 3 - X < 2", exp(-1) - exp(-2)),
        ("X ~ Exponential(1)", "3 < X < 2", 0),
        ("X ~ Exponential(1)", "X (X - 1) > 2", exp(-2)),
        ("X ~ Exponential(1); W ~ Exponential(3)", "X < 2W", 2 / 5),
    ],
)
def test_a_range_is_clipped_to_its_event_and_no_further(model, event, chance):
    assert derive.Numeric(model).value(f"P({event})") == pytest.approx(chance)
