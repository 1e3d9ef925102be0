"""Narrowing a sum or an integral to where its body can be other than zero.

It reads only the factors of a folded body that compare two straight lines in the variable, as those of `X + W < 2` do.
"""

from collections.abc import Iterator

from mpmath import mp, mpf

from derive.judge.arithmetic import NIL, UNIT, Number, known
from derive.judge.compiled import factors_of
from derive.meaning.term import Term, combined, conjuncts


def of_series(body: Term, index: str, lower: Number, upper: Number) -> tuple[Number, Number]:
    """New ends. They err outward, so the body keeps its events, which settle the terms at the edges."""
    for event, root, rises in _bounds(body, index):
        if rises or event.data == "=":
            upper = min(upper, mp.ceil(root))
        if not rises or event.data == "=":
            lower = max(lower, mp.floor(root))
    return lower, upper


def of_integral(body: Term, variable: str, lower: Number, upper: Number) -> tuple[Term, Number, Number]:
    """The integrand less its inequalities, and the ends that they set."""
    bounds = [bound for bound in _bounds(body, variable) if bound[0].data != "="] if lower < upper else []
    if not bounds:
        return body, lower, upper
    lower = max([lower, *(root for _, root, rises in bounds if not rises)])
    upper = min([upper, *(root for _, root, rises in bounds if rises)])
    used = {event for event, _, _ in bounds}
    rest = [part for part in _parts(body) if part not in used]
    return combined("mul", rest or [known(UNIT)]), lower, max(lower, upper)


def _parts(body: Term) -> list[Term]:
    return [part for factor in factors_of(body) for part in conjuncts(factor)]


def _bounds(body: Term, variable: str) -> Iterator[tuple[Term, Number, bool]]:
    """Each comparison, where its sides cross, and whether its left side gains on its right."""
    for event in _parts(body) if body.has("cmp") else ():
        if event.op == "cmp" and event.data != "!=":
            left, right = (line_of(side, variable) for side in event.args)
            if left and right and abs(slope := left[1] - right[1]) > abs(left[1]) * 1e-6:
                yield event, (right[0] - left[0]) / slope, slope > 0


def line_of(term: Term, variable: str) -> tuple[Number, Number] | None:
    """Its intercept and its slope."""
    if term.op == "value":
        return (term.data, NIL) if type(term.data) is mpf and mp.isfinite(term.data) else None
    if term.op not in ("add", "mul"):
        return (NIL, UNIT) if term.op == "sym" and term.data == variable else None
    intercept, slope = NIL if term.op == "add" else UNIT, NIL
    for part in term.args:
        line = line_of(part, variable)
        if line is None or (term.op == "mul" and slope and line[1]):
            return None
        if term.op == "add":
            intercept, slope = intercept + line[0], slope + line[1]
        else:
            intercept, slope = intercept * line[0], intercept * line[1] + slope * line[0]
    return intercept, slope
