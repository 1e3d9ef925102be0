"""The Python API."""

import math
import sys

import pytest
import sympy
import sympy.stats

import derive

X, x = sympy.symbols("X x")
theta = sympy.Symbol("theta", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)
needs_latexify = pytest.mark.skipif(sys.version_info >= (3, 14), reason="latexify-py needs Python 3.13 or earlier")


def test_text_gives_plain_symbols():
    size, rate = sympy.symbols("n lambda")
    assert derive.fisher("X_1..X_n ~ Poisson(lambda)").results["information"] == size / rate


def test_sympy_models_give_the_users_symbols():
    model = derive.density(X, theta * x ** (theta - 1), (0, 1), size=n)
    assert derive.fisher(model, theta).results["bound"] == theta**2 / n


def test_a_variable_of_sympy_stats():
    variable = sympy.stats.Exponential("X", theta)
    assert derive.moments(variable, variable**2).results["mean"] == 2 / theta**2


@needs_latexify
def test_a_python_function_is_typeset_from_its_source():
    def f(t, lambda_):
        return lambda_**2 * t * math.exp(-lambda_ * t) if t > 0 else 0

    derivation = derive.mle(derive.density("X", f, size="n"), data=[1, 2, 5])
    assert derivation.results["lambda"] == sympy.Rational(3, 4)
    assert r"\lambda^2 x e^{-\lambda x}" in derivation.latex()


@needs_latexify
def test_keyword_arguments_are_not_dropped_silently():
    def f(t):
        return math.log(t, base=2)

    with pytest.raises(derive.InputError, match="keyword"):
        derive.density("X", f, (1, 2))


def test_newtons_iteration_is_shown_with_its_iterates():
    derivation = derive.mle("X_1..X_n ~ Cauchy(theta, 1)", data=[1, 2, 9, 9.5, 30])
    assert float(derivation.results["theta"]) == pytest.approx(9.1215814877)
    assert r"\theta_{k+1} = \theta_k - " in derivation.latex()
    assert "$0$ & $9$" in derivation.latex()


@pytest.mark.parametrize(
    ("model", "parameters", "data", "expected"),
    [
        ("X_1..X_n ~ Poisson(a)", "a", [0, 0, 0], {"a": 0}),
        ("X_1..X_n ~ Poisson(a)", "a", "n = 10, mean(X) = 2.5", {"a": 2.5}),
        ("X_1..X_n ~ Uniform(a, b)", "a,b", [2, 7, 3], {"a": 2, "b": 7}),
        ("X_1..X_n ~ Normal(m, s^2)", "m,s^2", "n = 10, sum(X) = 20, sum(X^2) = 100", {"m": 2, "s^2": 6}),
    ],
)
def test_estimates_at_edges_and_from_summaries(model, parameters, data, expected):
    assert {name: float(found) for name, found in derive.mle(model, parameters, data).results.items()} == expected


def test_a_result_states_its_condition():
    results = derive.moments("X ~ F(a, b)").json()["results"]
    assert (results["mean"]["conditions"], results["variance"]["conditions"]) == (["b > 2"], ["b > 4"])


def test_a_moment_that_does_not_exist_is_shown_not_to():
    derivation = derive.moments("X ~ Cauchy(0, 1)")
    assert isinstance(derivation.results["mean"], derive.NoAnswer)
    assert derivation.json()["steps"][-1]["latex"].endswith(r"= \infty")


def test_a_derivation_displays_itself_in_a_notebook():
    assert "$$\n\\begin{aligned}" in derive.moments("X ~ Bernoulli(p)")._repr_markdown_()


def test_a_false_step_is_never_kept():
    proof = derive.Derivation("A slip")
    chain = proof.chain("(a+b)^2").equals("(a+b)(a+b)", "definition")
    with pytest.raises(derive.NoDerivation, match="is wrong"):
        chain.equals("a^2 + b^2", "multiply out", cited=True)
    assert len(proof.steps) == 1
