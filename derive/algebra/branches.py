"""Where the rules of powers may lose a sign. They take √(xy) for √x √y, and √(x²ⁿ) for xⁿ, whatever the sign of x."""

from collections.abc import Sequence

import sympy

from derive.algebra.factoring import factored
from derive.errors import NoDerivation
from derive.meaning.signs import Signs
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.symbolic import to_sympy
from derive.meaning.term import Term, roots_in


def may_lose_a_sign(terms: Sequence[Term], signs: Signs) -> bool:
    """A factor is safe if its sign is known, or if the step is real only where it is positive."""
    roots = [root for term in terms for root in roots_in(term) if _is_in_sight(root[0], term)]
    if not any(base.has("mul", "pow") for base, _ in roots):
        return False
    try:
        bases = [to_sympy(base) for base, exponent in roots if not signs.is_integer(to_sympy(exponent))]
        logarithms = [part.args[0] for term in terms for part in term.walk() if part.op == "fn" and part.data == "log"]
        positive = {*bases, *(to_sympy(argument) for argument in logarithms if not argument.has("mean", "int"))}
        for base in bases:
            factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(factored(base))]
            powers = [power for inner, power in factors if not ({inner, -inner} & positive or signs.sign(inner))]
            if sum(bool(power.is_odd) for power in powers) > 1 or not all(power.is_number for power in powers):
                return True
    except NoDerivation:
        return False
    return False


def _is_in_sight(base: Term, term: Term) -> bool:
    """The signs under an integral are not those outside, and there one world tries the whole range."""
    indices = INDEX_LETTERS if base.has("item") else frozenset()
    return base.free <= term.free | indices and not base.has("mean", "int", "diff")
