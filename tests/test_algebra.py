"""The routines that stand in for SymPy's and mpmath's, against those; and the proofs that need neither."""

import gc

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from mpmath import mp, mpf

import derive
from derive.algebra import identities
from derive.algebra.expansion import expanded, polynomial, terms_in
from derive.algebra.factoring import factored
from derive.algebra.functionals import as_functionals
from derive.judge import arithmetic
from derive.meaning.held import symbol
from derive.meaning.model import parse_model
from derive.meaning.reading import read
from derive.meaning.setting import setting_of
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative
from derive.notation.parser import parse

x, p, a = map(symbol, "xpa")
rational_functions = st.recursive(
    st.sampled_from([x, p, a, 1 - p, sympy.Integer(2), sympy.Rational(-1, 3)]),
    lambda parts: (
        st.builds(sympy.Add, parts, parts)
        | st.builds(sympy.Mul, parts, parts)
        | st.builds(sympy.Pow, parts, st.sampled_from([2, 3, -1]))
    ),
    max_leaves=7,
).filter(lambda found: not sympy.cancel(found).has(sympy.zoo, sympy.nan) and not found.has(sympy.zoo, sympy.nan))


def powers(product):
    return sorted(factor.as_base_exp()[1] for factor in sympy.Mul.make_args(product) if not factor.is_number)


@settings(max_examples=40)
@given(rational_functions)
def test_factors_and_slopes_are_sympys(expression):
    assert sympy.cancel(factored(expression) - expression) == 0
    assert powers(factored(expression)) == powers(sympy.factor(expression))
    assert sympy.cancel(expanded(expression) - expression) == 0
    assert sympy.cancel(sum(term * scale for term, scale in terms_in(expression, x).items()) - expression) == 0
    assert sympy.cancel(derivative(expression, x) - expression.diff(x)) == 0


@settings(max_examples=100)
@given(rational_functions, st.fractions(-9, 9), st.fractions(0, 1), st.fractions(0, 9))
def test_a_sign_holds_at_every_admissible_point(expression, anything, chance, excess):
    assume(0 < chance < 1)
    signs = Signs().given(p).given(1 - p).given(a - p, strict=False)
    value = expression.xreplace(
        dict(zip((x, p, a), map(sympy.Rational, (anything, chance, chance + excess)), strict=True))
    )
    assume(value.is_finite)
    assert value > 0 or not signs.positive(expression)
    assert value * signs.sign(expression) >= 0


def test_signs_follow_from_bounds():
    signs = Signs().given(p).given(1 - p).given(a - p, strict=False)
    assert signs.positive(p - p**2) and signs.positive(a + x**2) and signs.nonnegative(a - p**2)
    assert not signs.positive(a - p) and not signs.sign(2 * p - 1) and not signs.sign(a - 1)


def test_a_vast_degree_is_no_polynomial():
    assert polynomial((x + 1) ** 2, x) == [1, 2, 1]
    assert polynomial(x ** (10**9), x) is None


@pytest.mark.parametrize(
    ("left", "right", "is_proved"),
    [
        ("E[X^2]", r"b \int_0^\infty t^2 e^{-b t} dt", True),
        ("E[X^2]", r"b \int_1^\infty t^2 e^{-b t} dt", False),
        ("E[X^2]", r"b \sum_{k=0}^\infty k^2 e^{-b k}", False),
        (r"\int_0^b t \cdot t^{b-1} dt", r"\int_0^b u^b du", True),
        (r"\int_0^b t^2 dt", r"t \int_0^b u du", False),
        (r"\frac{d}{db} \int_0^b t dt", "0", False),
        (r"\left. \int_0^b t dt \right|_{b = 2}", r"\int_0^b t dt", False),
        (r"\frac{\Gamma(b + 2)}{\Gamma(b)}", "b (b + 1)", True),
        (r"\frac{d}{db} \log \prod_{i=1}^n \frac{b^{y_i}}{y_i!}", r"\frac{1}{b} \sum_{i=1}^n y_i", True),
        (r"\frac{d}{db} \log \prod_{i=1}^n (b + y_i)", r"\frac{n}{b}", False),
        (r"\Gamma(5/2)", r"\frac{3 \sqrt{\pi}}{4}", True),
        (r"k \binom{n}{k}", r"n \binom{n-1}{k-1}", True),
        (r"k \binom{n}{k}", r"n \binom{n-1}{k}", False),
    ],
)
def test_integrals_and_gamma_functions_need_no_sympy(left, right, is_proved):
    facts = parse_model("X ~ Exponential(b); t > 0; n > 0; k > 0").facts
    setting = setting_of(facts)
    sides = (as_functionals(read(facts, parse(side)), setting) for side in (left, right))
    assert identities.are_identical(*sides, setting.conditions) == is_proved


@pytest.mark.parametrize(
    ("first", "second", "is_proved"),
    [
        ("n/b - s", "n - s b", True),
        ("s/c - 1", "s - c", True),
        ("s c - s", "c - 1", False),
        ("c^2 - 1", "c - 1", False),
    ],
)
def test_equations_are_equivalent_only_by_a_factor_that_is_never_zero(first, second, is_proved):
    facts = parse_model("X ~ Exponential(b); n > 0").facts
    gaps = (read(facts, parse(gap)) for gap in (first, second))
    assert identities.are_multiples(*gaps, setting_of(facts).conditions) == is_proved


@pytest.mark.parametrize("digits", [20, 130])
@pytest.mark.parametrize(
    ("name", "reference", "arguments"),
    [
        ("gamma", mp.gamma, [-2.25]),
        ("log", mp.log, [0.3]),
        ("exp", mp.exp, [-700.5]),
        ("binomial", mp.binomial, [7.5, 2]),
        ("binomial", mp.binomial, [-3, 2]),
        ("binomial", mp.binomial, [5000, 20]),
        ("polygamma", mp.psi, [0, 0.4]),
        ("polygamma", mp.psi, [2, 3.5]),
    ],
)
def test_functions_through_arb_keep_every_digit(digits, name, reference, arguments):
    with mp.workdps(digits):
        point = [mpf(argument) for argument in arguments]
        assert abs(arithmetic.apply(name, point) / reference(*point) - 1) < 8 * mp.eps


def test_much_data_gives_the_results_of_little():
    values = [k % 97 + 1 for k in range(300)]
    found = derive.mle("X_1..X_n ~ Normal(m, v)", "m,v", data=values)
    mean = sympy.Rational(sum(values), len(values))
    assert found.results == {"m": mean, "v": sum((value - mean) ** 2 for value in values) / len(values)}
    assert [check.digits for check in found.checks] == [30, 30]


def test_a_verb_leaves_the_garbage_collector_as_it_was():
    usual = gc.get_threshold()
    gc.set_threshold(1234)
    try:
        derive.moments("X ~ Bernoulli(p)")
        assert gc.get_threshold()[0] == 1234
    finally:
        gc.set_threshold(*usual)
