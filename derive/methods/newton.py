"""Newton's iteration on a score equation with no closed form. The formula shown is typeset from the code that runs."""

from collections.abc import Callable
from fractions import Fraction

from mpmath import mp

from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.arithmetic import Number, real
from derive.meaning.held import Expr
from derive.meaning.python_source import written_body
from derive.meaning.written import call
from derive.methods.derivation import Derivation, decimal
from derive.methods.observations import written_number
from derive.notation.tree import Node, name, num, relation, substitute, total

DIGITS = 32
_MOST_STEPS = 40


def newton_step(t: Number, g: Callable[[Number], Number], h: Callable[[Number], Number]) -> Number:
    return t - g(t) / h(t)


def _iterates(start: Number, score: Callable[[Number], Number], slope: Callable[[Number], Number]) -> list[Number]:
    found = [start]
    while len(found) < _MOST_STEPS:
        found.append(newton_step(found[-1], score, slope))
        if abs(found[-1] - found[-2]) <= (abs(found[-1]) + 1e-9) * mp.mpf(10) ** -DIGITS:
            return found
    raise NoDerivation("Newton's iteration does not converge")


def solve(derivation: Derivation, score: Expr, slope: Expr, unknown: Expr, near: Number) -> Node:
    """The root of the score near a point, as a decimal, with the iterates and a change of sign that brackets it."""
    theta, head = derivation.formula(unknown), name(derivation.fresh("g", "h", "s"))
    derivation.say("No closed form was found, so we solve it by Newton's method. With")
    derivation.display(derivation.define(call(head, theta), score))
    rule = substitute(
        written_body(newton_step),
        {name("t"): Node("sub", "", (theta, name("k"))), name("g"): head, name("h"): Node("prime", "", (head,))},
    )
    derivation.say("each iterate comes from the one before:")
    derivation.display(relation(Node("sub", "", (theta, total(name("k"), num(1)))), "=", rule))
    functions = [
        checks.function_of(derivation.facts, derivation.formula(found), unknown.name, DIGITS + 10)
        for found in (score, slope)
    ]
    with mp.workdps(DIGITS + 20):
        for digits in (1, 2, 3, 6):
            try:
                iterates = _iterates(mp.mpf(mp.nstr(near, digits)), *functions)
            except (NoDerivation, ZeroDivisionError):
                continue
            if abs(iterates[-1] - near) <= abs(near) * 1e-4 + 1e-8 and len(iterates) < 12:
                break
        else:
            raise NoDerivation("Newton's iteration does not converge to the maximum")
        root = iterates[-1]
        shown = iterates[: next(k for k, value in enumerate(iterates) if abs(value - root) <= abs(root) * 1e-13) + 1]
        rows = [(num(k), decimal(value, 12), decimal(functions[0](value), 3)) for k, value in enumerate(shown)]
        derivation.table(
            [(name("k"),), (Node("sub", "", (theta, name("k"))),), (call(head, Node("sub", "", (theta, name("k")))),)],
            rows,
        )
        place = Fraction(10) ** (int(mp.floor(mp.log10(abs(root) or 1))) - 8)
        below = int(mp.floor(root * place.denominator / place.numerator - 0.01)) * place
        estimate = decimal(root, DIGITS)
    derivation.say("The score falls through 0 between two neighbouring decimals.")
    for point, sign in ((below, ">"), (below + place * (1 + (functions[0](real(below + place)) >= 0)), "<")):
        derivation.chain(call(head, written_number(point))).then(sign, num(0), "evaluate")
    return estimate
