"""One form for the many ways to write an integrand or a summand, so that it is computed once, and with fewer operations."""

from collections import defaultdict

from mpmath import mp, mpf

from derive.judge.arithmetic import NIL, UNIT, Number, known
from derive.judge.compiled import ELEMENTARY
from derive.meaning.term import Term, call, combined, factors_of

# Numbers that were reached in two ways may differ in so many last bits.
_LOOSE_BITS = 8


def apart(folded: Term, joining: bool) -> tuple[Number, Term]:
    """Its constant factor, and the others in one order. `joining` powers may give it a value at a pole."""
    factors = [part for factor in factors_of(folded) for part in factors_of(_chosen(factor))]
    if not all(factor.ops <= ELEMENTARY for factor in factors):
        return UNIT, folded
    scale, others = _scaled(factors)
    others = _joined(others) if joining else others
    return (scale, _product(others)) if others else (UNIT, folded)


def _chosen(term: Term) -> Term:
    is_settled = term.op == "cases" and _is_number(term.args[1])
    return term.args[0] if is_settled else term


def _is_number(term: Term) -> bool:
    return term.op == "value" and type(term.data) is mpf and bool(mp.isnormal(term.data))


def _scaled(factors: list[Term]) -> tuple[Number, list[Term]]:
    scale, others = UNIT, []
    for factor in factors:
        if _is_number(factor):
            scale = factor.data if scale is UNIT else scale * factor.data
        else:
            others.append(factor)
    return scale, others


def _product(factors: list[Term]) -> Term:
    return combined("mul", sorted(factors, key=lambda part: (part.size, part.op)))


def _rounded(number: Number) -> Term:
    return known(mpf(number, prec=mp.prec - _LOOSE_BITS))


def _joined(factors: list[Term]) -> list[Term]:
    """x·x³ as x⁴, and exp(2x)·exp(-3x) as exp(-x). Two roots of one base stay apart, since it may be negative."""
    powers: dict[Term, Number] = {}
    rates: dict[Term, Number] = defaultdict(lambda: NIL)
    others = []
    for factor in factors:
        if factor.op == "fn" and factor.data == "exp":
            rate, varying = _scaled(factors_of(factor.args[0]))
            if varying:
                rates[_product(varying)] += rate
                continue
        is_power = factor.op == "pow" and _is_number(factor.args[1])
        base, exponent = (factor.args[0], factor.args[1].data) if is_power else (factor, UNIT)
        if base not in powers:
            powers[base] = exponent
        elif (mp.isint(exponent) or mp.isint(powers[base])) and exponent != -powers[base]:
            powers[base] += exponent
        else:
            others.append(factor)
    others += [base if exponent == 1 else base ** _rounded(exponent) for base, exponent in powers.items()]
    return others + [call("exp", _rounded(rate) * varying) for varying, rate in rates.items()]
