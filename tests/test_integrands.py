"""An integrand's one form keeps its values and its domain."""

import pytest

from derive.judge.claims import Relation
from derive.judge.verdicts import judge
from derive.meaning.facts import Facts
from derive.notation.parser import parse


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (r"\int_0^\infty 2x \cdot x^{3/2} e^{x} e^{-3x} dx", r"2\Gamma(7/2)/2^{7/2}", "holds"),
        (r"\int_0^\infty 2x \cdot x^{3/2} e^{x} e^{-3x} dx", r"2\Gamma(7/2)/3^{7/2}", "wrong"),
        (r"\int_{-1}^0 x \cdot x^2 \cdot x^{-1} dx", "1/3", "holds"),
        (r"\int_{-1}^0 \sqrt{x} \sqrt{x} dx", "-1/2", "undecided"),
        (r"\sum_{k=1}^\infty -3 k (1/2)^k", "-6", "holds"),
        (r"\sum_{k=1}^\infty -3 k (1/2)^k", "6", "wrong"),
    ],
)
def test_factors_are_joined_soundly(left, right, verdict):
    found = judge(Facts(), Relation(parse(left), "=", parse(right)))
    assert ("holds" if found.confirmed else found.kind) == verdict
