"""Newton's iteration on score equations with no closed form. The formula shown is typeset from the code that runs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from mpmath import mp

from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.arithmetic import Number, real
from derive.meaning.held import Expr
from derive.meaning.numerals import decimal, written_number
from derive.meaning.python_source import written_body
from derive.meaning.slopes import derivative
from derive.meaning.written import call
from derive.methods.derivation import Derivation
from derive.notation.tree import Node, group, joined, name, num, relation, substitute, total

DIGITS = 32
_MOST_STEPS = 12
Map = Callable[[Number], Number]


def newton_step(t: Number, g: Map, h: Map) -> Number:
    return t - h(t) ** -1 * g(t)


def _iterates(start: Sequence[Number], scores: Map, slopes: Map) -> list[Number]:
    found = [mp.matrix(start)]
    with suppress(NoDerivation, ZeroDivisionError):
        while len(found) < _MOST_STEPS:
            found.append(newton_step(found[-1], scores, slopes))
            if mp.norm(found[-1] - found[-2]) <= (mp.norm(found[-1]) + 1e-9) * mp.mpf(10) ** -DIGITS:
                return found
    return []


def _towards(near: Sequence[Number], scores: Map, slopes: Map) -> list[Number]:
    """The iterates from the roundest start that leads to the maximum."""
    for digits in (1, 2, 3, 6):
        found = _iterates([mp.mpf(mp.nstr(value, digits)) for value in near], scores, slopes)
        if found and mp.norm(found[-1] - mp.matrix(near)) < (mp.norm(found[-1]) + 1e-9) * 1e-4:
            return found
    return []


def _state_rule(derivation: Derivation, scores: Sequence[Expr], unknowns: Sequence[Expr]) -> Node:
    """Shows the iteration, and gives the name of the score."""
    letters, head = [derivation.formula(unknown) for unknown in unknowns], name(derivation.fresh("g", "q", "s"))
    derivation.say("No closed form was found, so we use Newton's method. With")
    if len(unknowns) == 1:
        point, slope = letters[0], Node("prime", "", (head,))
        derivation.display(derivation.define(call(head, point), scores[0]))
        derivation.say("each iterate comes from the one before:")
    else:
        point, slope = name(derivation.fresh("t", "u", "w")), name(derivation.fresh("H", "J"))
        derivation.display(relation(point, "=", group(joined("list", ",", letters))))
        derivation.say("and with $#1$ for the vector of scores and $#2$ for its matrix of derivatives,", head, slope)
    rule = substitute(
        written_body(newton_step), {name("t"): Node("sub", "", (point, name("k"))), name("g"): head, name("h"): slope}
    )
    derivation.display(relation(Node("sub", "", (point, total(name("k"), num(1)))), "=", rule))
    return head


def solve(
    derivation: Derivation, scores: Sequence[Expr], unknowns: Sequence[Expr], near: Sequence[Number]
) -> list[Node]:
    """The root of the scores near a point, as decimals, with the iterates."""
    head = _state_rule(derivation, scores, unknowns)
    root = _tabulated_root(derivation, scores, unknowns, partial(_towards, near))
    with mp.workdps(DIGITS + 20):
        if len(unknowns) == 1:
            _bracket(derivation, head, root[0])
        return [decimal(value, DIGITS) for value in root]


def from_start(derivation: Derivation, function: Expr, unknown: Expr, start: Node) -> Node:
    """The root that the iteration reaches from a given start, as a decimal, with the iterates."""
    first = checks.value_of(derivation.facts, start, DIGITS + 10)
    [root] = _tabulated_root(derivation, [function], [unknown], partial(_iterates, [first]))
    with mp.workdps(DIGITS + 20):
        return decimal(root, DIGITS)


def _tabulated_root(
    derivation: Derivation, scores: Sequence[Expr], unknowns: Sequence[Expr], run: Callable[[Map, Map], list[Number]]
) -> Number:
    names = [unknown.name for unknown in unknowns]

    def numeric(rows: list[list[Expr]]) -> Map:
        functions = [
            [checks.function_of(derivation.facts, derivation.formula(e), names, DIGITS + 10) for e in row]
            for row in rows
        ]
        return lambda point: mp.matrix([[function(*point) for function in row] for row in functions])

    score = numeric([[found] for found in scores])
    with mp.workdps(DIGITS + 20):
        iterates = run(score, numeric([[derivative(found, unknown) for unknown in unknowns] for found in scores]))
        if not iterates:
            raise NoDerivation("Newton's iteration does not converge to the root")
        root = iterates[-1]
        settled = next(k for k, point in enumerate(iterates) if mp.norm(point - root) <= mp.norm(root) * 1e-13)
        rows = [
            (num(k), *(decimal(v, 12) for v in point), decimal(mp.norm(score(point)), 3))
            for k, point in enumerate(iterates[: settled + 1])
        ]
        derivation.table(["$k$", *((derivation.formula(unknown),) for unknown in unknowns), "Size of the score"], rows)
        return root


def _bracket(derivation: Derivation, head: Node, root: Number) -> None:
    place = Fraction(10) ** (int(mp.floor(mp.log10(abs(root) or 1))) - 8)
    steps = root / real(place)
    derivation.say("The score falls through 0 between these decimals:")
    for count, sign in ((mp.floor(steps - 0.01), ">"), (mp.ceil(steps + 0.01), "<")):
        derivation.chain(call(head, written_number(int(count) * place))).then(sign, num(0), "evaluate")
