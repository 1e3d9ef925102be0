"""The judge, on claims that defeat bare numerics or careless algebra."""

import pytest

from derive.algebra.identities import are_identical
from derive.judge.claims import Follows, Maximum, Relation
from derive.judge.verdicts import judge
from derive.meaning.facts import Facts
from derive.meaning.families import FAMILIES
from derive.meaning.model import parse_model
from derive.meaning.reading import readings
from derive.meaning.setting import setting_of
from derive.notation.parser import parse


def verdict(model, formula, **options):
    left, sign, right = parse(formula).args
    return judge(parse_model(model).facts, Relation(left, sign.text, right, **options))


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("a > 0", r"\int_0^\infty x^{-0.99} e^{-x} dx = \Gamma(0.01)"),
        ("a > 0", r"\int_1^\infty x^{-1.01} dx = 100"),
        ("a > 0", r"\ln a^2 \int_0^\infty e^{-a x} dx = \ln a"),
        ("a > 0", r"\int_{-\infty}^\infty e^{-(x-100)^2/(2 a^2)} dx = a\sqrt{2\pi}"),
        ("a > 0", r"\sum_{k=0}^\infty \frac{e^{-5000} 5000^k}{k!} = 1"),
        ("a > 0", r"\sum_{k=1}^\infty \frac{1}{k^2} = \frac{\pi^2}{6}"),
        ("a > 0", r"\lim_{n\to\infty} (1-a/n)^n = e^{-a}"),
        ("a > 0", r"\int_0^\infty e^{-100 a x} dx = \frac{\cosh(200) - \sinh(200)}{100 a e^{-200}}"),
        ("a > 0", r"\sum_{i=1}^n (x_i-\bar x)^2 = \sum_{i=1}^n x_i^2 - n \bar{x}^2"),
        ("X_1..X_n ~ Normal(mu, sigma^2)", r"Var(\sum_{i=1}^n (X_i-\bar X)^2) = 2(n-1)\sigma^4"),
        ("X_1..X_n ~ Uniform(0, theta)", r"E[\max_i X_i] = \frac{n\theta}{n+1}"),
        ("N ~ Poisson(lambda); X ~ Binomial(N, p)", r"Var(X) = \lambda p"),
        ("A,B,C ~ Multinomial(n, [p, q, 1-p-q])", "Cov(A, B) = -n p q"),
        ("X ~ Normal(100, 25)", r"P(X > 108) = 1 - \Phi(1.6)"),
    ],
)
def test_true_claims_are_confirmed(model, formula):
    assert verdict(model, formula).confirmed


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("a > 0", r"\sqrt{(x+1)^2} = x+1"),
        ("a > 0", r"\int_1^\infty a x^{-a} dx = \frac{a}{a-1}"),
        ("a > 0", r"\sum_{k=0}^\infty 2^k = -1"),
        ("a > 0", r"\sum_{k=1}^{40} 2^{-k} = 1-2^{-41}"),
        ("a > 0", r"901 e^{-900} = \frac{901}{e^{901}}"),
        ("n >= 1; n integer", r"n! \le 10^n"),
        ("X ~ Cauchy(0, 1)", "E[X] = 0"),
        ("X ~ Poisson(lambda)", "Var(X + X) = 2 Var(X)"),
    ],
)
def test_false_claims_are_refuted(model, formula):
    assert verdict(model, formula).kind == "wrong"


def test_a_witness_meets_the_facts():
    found = verdict("x > 5; x < 6", r"x^2 = 2x")
    assert 5 < eval(found.witness["x"]) < 6


def test_facts_that_nothing_satisfies_confirm_nothing():
    assert verdict("x > 1; x < 0", "x + x = 2x").kind == "undecided"


def test_a_proportion_is_in_its_variable():
    formula = r"e^{-(x-\mu)^2/2} \propto e^{x\mu - x^2/2}"
    assert verdict("a > 0", formula, variables=("x",)).confirmed
    assert verdict("a > 0", formula, variables=("mu",)).kind == "wrong"


def test_a_lost_root_is_found():
    claim = Follows(parse("t^2 = 4"), parse("t = 2"), both_ways=True)
    assert judge(parse_model("a > 0").facts, claim).witness == {"t": "-2"}
    assert judge(parse_model("t > 0").facts, claim).confirmed


@pytest.mark.parametrize(("point", "holds"), [("4", True), ("-2", False), ("3.99", False)])
def test_a_maximum_must_be_global(point, holds):
    quartic = parse("-3t^4 + 8t^3 + 48t^2")
    assert judge(parse_model("a > 0").facts, Maximum(quartic, ("t",), (parse(point),))).confirmed == holds


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_each_family_has_total_mass_one(family):
    model = f"X ~ {family.name}({', '.join(family.letters)})"
    assert verdict(model, r"P(X < \infty) = 1").confirmed


def test_an_event_far_from_the_first_nodes_is_not_taken_for_impossible():
    claim = r"P(\min(W, X) > 9) = e^{-18}"
    assert verdict("X ~ Exponential(1); W ~ Exponential(1)", claim).confirmed


@pytest.mark.parametrize(
    "formula",
    [
        r"\sqrt{x/y} = \sqrt{xy}/y",
        r"\sqrt{x(x-1)} \sqrt{x/(x-1)} = x",
        r"\frac{d}{dx} \sqrt{xy} = \frac12 \sqrt{y/x}",
        r"\exp(\frac12 \log(xy) + \frac12 \log(x/y)) = x",
        r"\sqrt{x^{2n}} \sum_{i=1}^n 1 = n x^n",
        r"\sum_{i=1}^n \sqrt{x_i/x_1} \sqrt{x_i x_1} = \sum_{i=1}^n x_i",
        r"y - y = y - \exp(\log(y (4 - a))/2 + \log(\frac{y}{4 - a})/2)",
        r"2 \cdot 3x(z+9) + a \le (3x)^4 + (z+9)^2 + a",
    ],
)
def test_a_step_that_fails_only_at_negative_values_or_in_a_narrow_valley_is_wrong(formula):
    assert verdict("a > 0", formula).kind == "wrong"


def test_a_constant_comes_out_of_a_divergent_series_and_the_slip_is_to_give_it_a_value():
    assert verdict("a > 0", r"\sum_{k=1}^\infty \frac{a}{k} = a \sum_{k=1}^\infty \frac{1}{k}").confirmed
    assert verdict("a > 0", r"a \sum_{k=0}^\infty (-1)^k = \frac{a}{2}").kind == "wrong"


@pytest.mark.parametrize(
    ("model", "formula", "is_identity"),
    [
        ("a > 0", r"\frac{x^3 - y^3}{x - y} = x^2 + xy + y^2", True),
        ("a > 0", r"\sqrt{8 a x} = 2 \sqrt{2a} \sqrt{x}", True),
        ("0 < p < 1", r"\log \prod_{i=1}^n p (1-p)^{x_i} = n \log p + n \bar{x} \log(1-p)", True),
        ("a > 0", r"\frac{d}{db} \sum_{i=1}^n (y_i - b x_i)^2 = -2 \sum_{j=1}^n x_j (y_j - b x_j)", True),
        ("X_1..X_n ~ Poisson(a)", r"E[\sum_{i=1}^n (a X_i + 1)] = n + a \sum_{i=1}^n E[X_i]", True),
        ("a > 0", r"\sqrt{x^2} = x", False),
        ("a > 0", r"\sqrt{(-1)^n} = (-1)^{n/2}", False),
        ("a > 0", r"\sqrt{xy} \sqrt{xz} = x \sqrt{yz}", False),
        ("a > 0", r"\sum_{i=1}^n \sum_{j=1}^n x_i y_j = n \sum_{i=1}^n x_i y_i", False),
        ("X ~ Poisson(a)", r"E[X^2] = E[X] E[X]", False),
        ("X ~ Poisson(a)", r"\frac{d}{da} E[X] = 0", False),
    ],
)
def test_the_normal_form_of_readings_proves_only_identities(model, formula, is_identity):
    setting, (left, _, right) = setting_of(parse_model(model).facts), parse(formula).args
    assert are_identical(*next(readings(setting.facts, [left, right])), setting.conditions) == is_identity


def test_a_finite_mean_is_compared_to_many_digits():
    assert verdict("X ~ Binomial(n, p)", r"E[X] = np + \frac{p}{10^{24}}").kind == "wrong"


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        (r"\binom62 (0.2)^2 (0.8)^4 = 12 \times 0.04 \times 0.4096", "wrong"),
        (r"\binom62 (0.2)^2 (0.8)^4 = 15 \times 0.04 \times 0.41", "checked"),
        (r"1 - \frac12 + \frac{15}{31} = 0.5 + 0.5", "checked"),
    ],
)
def test_a_decimal_that_is_exactly_a_part_of_the_line_before_was_not_rounded(formula, kind):
    left, _, right = parse(formula).args
    assert judge(Facts(), Relation(left, "=", right)).kind == kind
