"""Results beyond those that the exercises ask for."""

import shutil
import subprocess

import pytest
import sympy

import derive

a, b, m, n, v, y = sympy.symbols("a b m n v y")
half = sympy.S.Half


def test_a_prior_matched_to_its_moments():
    assert derive.match("p ~ Beta(a, b)", "a,b", mean=0.5, variance=0.01).results == {"a": 12, "b": 12}


def test_the_method_of_moments():
    assert derive.match("X_1..X_n ~ Gamma(a, b)", "a,b", data=[1, 3]).results == {"a": 4, "b": 2}


def test_rao_blackwell():
    found = derive.improve("X_1..X_n ~ Poisson(a)", "X_1 = 0").results["estimator"]
    assert found.subs({sympy.Function("sum")(sympy.Symbol("X")): 2, n: 4}) == sympy.Rational(9, 16)


def test_the_information_matrix():
    results = derive.fisher("X_1..X_n ~ Normal(m, v)", "m,v").results
    assert (results["information"], results["bound"]) == (
        sympy.diag(n / v, n / (2 * v**2)),
        sympy.diag(v / n, 2 * v**2 / n),
    )


def test_the_delta_method():
    assert derive.fisher("X_1..X_n ~ Poisson(a)", target="a^2").results["asymptotic"].args == (a**2, 4 * a**3 / n)


def test_newtons_method_in_two_unknowns():
    data = [0.2, 0.3, 0.5, 0.12]
    shapes = derive.mle("X_1..X_n ~ Beta(a, b)", "a,b", data).results
    score = sympy.digamma(shapes["a"] + shapes["b"]) - sympy.digamma(shapes["a"]) + sum(map(sympy.log, data)) / 4
    assert abs(score) < 1e-13


def test_numerical_results_have_all_their_digits():
    found = derive.interval("X ~ Normal(m, 1)", data=[0]).results["upper"]
    assert abs(found - sympy.sqrt(2) * sympy.erfinv(sympy.Rational(19, 20))).evalf(30) < 1e-18


def test_where_each_estimator_is_best():
    [span] = derive.mse("X ~ Binomial(3, p)", ["X/3", "1/2"]).results["best-2"]
    assert span.args == (half / 2, 3 * half / 2)


def test_summaries_of_a_posterior():
    results = derive.posterior(
        "X ~ Binomial(2, p); p ~ Beta(1, 1)", data=[1], level=0.9, predict=True, null="p = 1/2"
    ).results
    assert (results["mode"], results["bayes-factor"], results["predictive"].subs(y, 1)) == (
        half,
        3 * half,
        sympy.Rational(2, 5),
    )
    assert float(3 * results["lower"] ** 2 - 2 * results["lower"] ** 3) == pytest.approx(0.05)


def test_a_p_value_and_the_generalised_ratio():
    results = derive.test("X_1..X_n ~ Normal(m, 4)", "m = 0", "m != 0", data="n = 25, mean(X) = 1").results
    assert float(results["p"]) == pytest.approx(0.01241933)
    assert results["ratio"] == 25 * sympy.Function("mean")(sympy.Symbol("X")) ** 2 / 4


@pytest.mark.parametrize(
    ("model", "expected"), [("Normal(a, b)", "(sum(X), sum(X**2))"), ("Uniform(a, b)", "(min(X), max(X))")]
)
def test_sufficient_statistics(model, expected):
    assert str(derive.sufficient(f"X_1..X_n ~ {model}", "a,b").results["statistic"]) == expected


def test_a_distribution_has_its_support_and_family():
    results = derive.distribution("X ~ Gamma(a, 1); W ~ Gamma(b, 1)", "X/(X+W)").results
    assert (str(results["support"]), str(results["family"])) == ("Interval(0, 1)", "Beta(a, b)")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_figure_reaches_every_document(tmp_path):
    derivation = derive.mle("X_1..X_n ~ Poisson(a)", data=[3, 1, 4])
    for suffix in ("tex", "html", "md", "pdf", "docx"):
        derivation.save(tmp_path / f"out.{suffix}")
    assert "data:image/svg+xml" in (tmp_path / "out.html").read_text("utf-8")
    assert r"\begin{picture}" in (tmp_path / "out.tex").read_text("utf-8")
    assert (
        subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "out.tex"], cwd=tmp_path).returncode
        == 0
    )


def test_a_flat_likelihood_has_no_one_maximum():
    assert "from 1/2 to 1" in derive.mle("X_1..X_n ~ Uniform(a, a+1)", data=[1, 1.5]).results["a"].reason


def test_a_size_is_not_read_off_the_wrong_edge():
    found = derive.test("X ~ Binomial(5, p)", "p <= 1/2", "p > 1/2", reject="X < 1").results["size"]
    assert isinstance(found, derive.Unsolved)


def test_given_the_value_of_a_continuous_parent():
    assert derive.probability("X ~ Normal(0, 1); W ~ Normal(X, 1)", "W > 2", "X = 2").results["probability"] == half
