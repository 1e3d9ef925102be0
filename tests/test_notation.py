"""Scanning, parsing and printing."""

import pytest
import sympy

from derive.errors import Unread
from derive.meaning.facts import Facts
from derive.meaning.held import symbol
from derive.meaning.reading import read
from derive.meaning.symbolic import to_sympy
from derive.meaning.written import Writer
from derive.notation.latex import escape, latex
from derive.notation.parser import parse
from derive.notation.scanner import Dialect
from derive.notation.terminal import plain

mu, n, sigma, theta, x = map(symbol, ("mu", "n", "sigma", "theta", "x"))


def test_latex_and_plain_text_give_one_tree():
    assert parse(r"(\bar{x} - \mu)^2 \le \lambda") == parse("(x̄ − μ)² ≤ lambda", Dialect.PLAIN)


def test_nothing_is_reordered_or_cancelled():
    assert plain(parse(r"(\theta-\mu)^2 + 0 \cdot x - x + x")) == "(θ − μ)² + 0 · x − x + x"


def test_a_node_knows_its_place():
    text = r"a + \frac{b}{c}"
    fraction = parse(text).args[1]
    assert text[fraction.start : fraction.end] == r"\frac{b}{c}"


@pytest.mark.parametrize("text", ["a + ", r"\frac{a}{b", "(" * 500 + "x" + ")" * 500, r"\unheard{x}", "x" * 30_000])
def test_a_formula_is_never_read_in_part(text):
    with pytest.raises(Unread):
        parse(text)


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        (
            sympy.exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sigma * sympy.sqrt(2 * sympy.pi)),
            r"\frac{1}{\sigma \sqrt{2\pi}} \exp\left\{-\frac{(x - \mu)^2}{2\sigma^2}\right\}",
        ),
        ((mu - x) ** 2, r"(x - \mu)^2"),
        (theta * (1 - theta) / n, r"\frac{\theta(1 - \theta)}{n}"),
        (theta / 2 + sympy.Rational(1, 2), r"\frac{\theta + 1}{2}"),
    ],
)
def test_expressions_are_written_as_a_lecturer_would(expression, shown):
    written = latex(Writer(focus=(x,))(expression))
    assert written == shown
    assert sympy.simplify(to_sympy(read(Facts(), parse(written))) - expression) == 0


def test_words_are_never_markup():
    assert escape(r"50% of \input{x} & $y$") == r"50\% of \textbackslash{}input\{x\} \& \$y\$"
