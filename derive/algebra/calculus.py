"""Working a line down to its value: one kind of move at a time, on every sum and integral that it suits."""

from dataclasses import replace
from functools import lru_cache

import sympy

from derive.algebra import integrals, last_resort, series
from derive.algebra.ink import size
from derive.algebra.kernels import STANDARDISE
from derive.algebra.moves import Move
from derive.algebra.samples import is_over_sample
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Bracket, Expr, Held, release
from derive.meaning.signs import Signs

_MOST_MOVES = 40
_MOST_TERMS = 100_000
PULLING = ("take out the constant", "collect powers")


def _pending(line: Expr) -> list[Expr]:
    found = [
        part
        for part in atoms(line, sympy.Integral, sympy.Sum, Bracket)
        if isinstance(part, Bracket) or not is_over_sample(part)
    ]
    return sorted(found, key=sympy.default_sort_key) if found[1:] else found


def _move(operation: Expr, signs: Signs, exhaustive: bool) -> Move:
    if isinstance(operation, Bracket):
        move = integrals.between_limits(operation, signs)
    elif len(operation.limits) > 1 or has(operation.function, sympy.Integral):
        move = None
    else:
        move = (integrals if isinstance(operation, sympy.Integral) else series).next_move(operation, signs)
    if move is None and exhaustive and not isinstance(operation, Bracket):
        _, lower, upper = operation.limits[0]
        if isinstance(operation, sympy.Sum) and (upper - lower).is_Integer and upper - lower > _MOST_TERMS:
            raise NoDerivation(f"no rule gives the sum, and it passes the limit of {_MOST_TERMS:,} terms")
        move = integrals.pull_constants(operation, signs)
        if move is None and (value := last_resort.attempt(operation, signs)) is not None:
            move = Move(
                Held(value), "a standard integral" if isinstance(operation, sympy.Integral) else "a standard series"
            )
    if move is None:
        kind = "sum" if isinstance(operation, sympy.Sum) else "integral"
        raise NoDerivation(f"no closed form was found for the {kind}")
    return move


def working(line: Expr, signs: Signs, exhaustive: bool = True) -> list[Move]:
    """The lines after this one, down to a tidy value. Raises `Diverges` or `NoDerivation` where there is none.

    `exhaustive` allows SymPy's general algorithms, which take seconds.
    """
    found: list[Move] = []
    for _ in range(_MOST_MOVES):
        pending = _pending(line)
        if not pending:
            break
        moves = {operation: _move(operation, signs, exhaustive) for operation in pending}
        # Values are put in last, so that the parts of a line keep pace.
        lead = min(moves.values(), key=lambda move: not _pending(move.result))
        final = not _pending(lead.result)
        chosen = {operation: move for operation, move in moves.items() if final or _alike(move, lead)}
        needs = tuple(dict.fromkeys(quantity for move in chosen.values() for quantity in move.needs))
        for quantity in needs:
            signs = signs.given(quantity)
        line = build.put(line, {operation: move.result for operation, move in chosen.items()})
        move = _described(replace(lead, result=line, needs=needs), list(chosen.values()))
        # A change of variable takes the constants out as it goes.
        if found and found[-1].reason in PULLING and ("put $" in move.reason or move.reason == STANDARDISE):
            found.pop()
        found.append(move)
    else:
        raise NoDerivation("the calculation does not come to an end")
    result = tidy(line, signs)
    if found and result == release(line) and len(atoms(line, Held)) == 1 and size(line) <= size(result) + 2:
        # Nothing cancels, so the value goes straight into its place.
        found[-1] = replace(found[-1], result=result)
    elif result != line:
        shifted = (
            len(atoms(release(line), sympy.gamma)) > len(atoms(result, sympy.gamma)) and not release(line).is_number
        )
        found.append(Move(result, "$\\Gamma(t+1) = t\\,\\Gamma(t)$" if shifted and _shifts_gamma(line) else "simplify"))
    return found


def _shifts_gamma(line: Expr) -> bool:
    arguments = [found.args[0] for found in atoms(line, sympy.gamma)]
    return any((a - b).is_Integer and a != b and not a.is_number for a in arguments for b in arguments)


def _alike(move: Move, lead: Move) -> bool:
    return move.reason == lead.reason or ("put $" in move.reason and "put $" in lead.reason)


def _described(lead: Move, moves: list[Move]) -> Move:
    reasons = list(dict.fromkeys(move.reason for move in moves))
    if len(reasons) > 1 and "$" not in lead.reason:
        normal = all("normal" in reason or "odd" in reason for reason in reasons)
        return replace(lead, reason="standard normal integrals" if normal else "; ".join(reasons[:2]))
    distinct = list(dict.fromkeys(move.shown for move in moves))
    if len(distinct) == 1 or "$" not in lead.reason:
        return lead
    if "drop the zero terms" in lead.reason:
        return replace(lead, reason="drop the zero terms, cancel, and shift each index")
    if len(distinct) == 2 and "put $" in lead.reason:
        return replace(lead, reason=lead.reason + " and $#3 = #4$", shown=distinct[0] + distinct[1])
    return replace(lead, reason="change the variable in each" if "put $" in lead.reason else "expand each term")


@lru_cache(maxsize=2048)
def value_of(line: Expr, signs: Signs, moves_left: int = _MOST_MOVES) -> Expr:
    """The value alone, where the rules reach one with no further assumption."""
    values = {}
    for operation in _pending(line):
        move = _move(operation, signs, exhaustive=False)
        if move.needs or not moves_left:
            raise NoDerivation("the rules reach no value that holds without a condition")
        values[operation] = value_of(move.result, signs, moves_left - 1)
    return release(build.put(line, values))
