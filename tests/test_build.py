"""What is built directly is, part for part, what SymPy would build."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.meaning import build
from derive.meaning.held import Held, symbol

x, p, a = map(symbol, "xpa")
NUMBERS = [*map(sympy.Rational, ("0", "1", "-1", "2", "-3", "1/2", "-3/2")), sympy.sqrt(2), sympy.sqrt(6), sympy.pi]
POWERS = [x**2, 1 / x, x**a, x ** (a - 1), 2**x, 3**x, sympy.sqrt(1 - p), sympy.exp(-a * x), sympy.exp(x), sympy.E]
OTHERS = [
    x,
    p,
    a,
    1 - p,
    a * x / 2,
    sympy.log(x),
    sympy.gamma(a),
    abs(x),
    Held(a),
    sympy.Integral(a * x, (x, 0, sympy.oo)),
]
PARTS = NUMBERS + POWERS + OTHERS
parts = st.sampled_from(PARTS)
products = st.lists(parts, min_size=1, max_size=3).map(lambda factors: sympy.Mul(*factors))


@settings(max_examples=300)
@given(st.lists(products | st.just(sympy.oo), max_size=4))
def test_sums_and_products(operands):
    assert build.product(*operands) == sympy.Mul(*operands)
    assert build.total(*operands) == sympy.Add(*operands)


@pytest.mark.parametrize("exponent", [*NUMBERS[:7], a, a - 1, a * x, a / sympy.log(x), sympy.oo], ids=str)
def test_powers(exponent):
    assert [build.power(base, exponent) for base in PARTS] == [base**exponent for base in PARTS]


def test_functions_and_operations():
    for part in PARTS:
        assert (build.exp(part), build.log(part)) == (sympy.exp(part), sympy.log(part))
        for kind in (sympy.Integral, sympy.Sum, sympy.Product):
            assert build.operation(kind, part, (p, 0, a)) == kind(part, (p, 0, a))


@settings(max_examples=100)
@given(products, products, st.sampled_from([0, 1, p, 1 / a, 1 - p]))
def test_putting_in(first, second, value):
    line = first + second
    assert build.put(line, {a: value}) == line.xreplace({a: value})
