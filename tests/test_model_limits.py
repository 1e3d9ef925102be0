"""Models past a limit are refused by name, and those that merely look large are not."""

import pytest

import derive
from derive.api.models import build


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("Poisson(9^9^9^9)", "4,000 digits"),
        ("Poisson((1/2)^(100!))", "4,000 digits"),
        ("Poisson(9^b); b = 9^a; a = 9^9", "4,000 digits"),
        ("Poisson(exp(exp(exp(exp(9)))))", "4,000 digits"),
        ("Poisson(a_0); " + "; ".join(f"a_{k} = a_{k + 1}^2 + a_{k + 1}" for k in range(40)), "written out"),
        ("Poisson((10^9)!)", "factorial"),
        ("Poisson(Gamma(10^12))", "factorial"),
        ("pmf(x^x, x in 1..10^12)", "1,000,000 terms"),
        ("Poisson((x+y+z)^5000)", "power of a sum"),
        ("Poisson" + "(" * 2000 + "1" + ")" * 2000, "nested"),
        ("Poisson(" + "1+" * 2_500_000 + "1)", "20,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_vast_model_is_refused(law, message):
    with pytest.raises(derive.InputError, match=message):
        derive.moments(f"X ~ {law}")


@pytest.mark.parametrize("rate", ["10^400", "2000!", "exp(-10000)", "1^(10^99)", "(1 - p - q)^5000", "(a + b + c)^20"])
def test_a_large_model_is_read(rate):
    assert build(f"X ~ Poisson({rate})")[0].facts.variables.keys() == {"X"}


@pytest.mark.parametrize(
    ("model", "quantity", "message"),
    [
        ("X ~ Normal(0, 1)", "(X + a)^5000", "order of this moment"),
        ("X ~ Normal(0, 1)", "X^(10^9)", "order of this moment"),
        ("X ~ DiscreteUniform(1, 10^12)", "1/X", "100,000 terms"),
    ],
)
def test_a_vast_calculation_is_not_begun(model, quantity, message):
    assert message in derive.moments(model, quantity).results["mean"].how_far


def test_a_vast_count_is_not_put_into_a_mass_function():
    assert "limit of 1,000,000" in derive.probability("X ~ Poisson(2)", "X = 10^9").results["probability"].how_far


def test_a_large_gamma_sample_keeps_its_power_function_whole():
    results = derive.test("X_1..X_n ~ Gamma(3, b)", "b = 1", "b < 1", data="n = 100, mean(X) = 3.2").results
    assert "lowergamma(300, " in str(results["power"])
    assert float(results["power"].subs("b", 1)) == pytest.approx(0.05)
