"""Which of several estimators has the least mean squared error, and where."""

from contextlib import suppress
from itertools import combinations

import sympy

from derive.algebra import regions
from derive.algebra.regions import Event, Undetermined
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning.held import Expr
from derive.meaning.slopes import derivative
from derive.methods.chains import Chain
from derive.methods.derivation import Derivation
from derive.methods.record import Statement
from derive.methods.transformations import within
from derive.notation.tree import Node, joined


def parameter_range(derivation: Derivation, theta: Expr) -> regions.Span:
    """The bounds on a parameter that the model states in numbers."""
    ends: tuple[list[Expr], list[Expr]] = ([-sympy.oo], [sympy.oo])
    for gap, _ in derivation.signs.known:
        if gap.free_symbols == {theta} and (slope := derivative(gap, theta)).is_number:
            ends[bool(slope < 0)].append(theta - gap / slope)
    return max(map(sympy.expand, ends[0])), min(map(sympy.expand, ends[1]))


def compare(derivation: Derivation, errors: dict[Node, Chain], theta: Expr) -> None:
    derivation.heading("Which is best")
    for first, second in combinations(errors.values(), 2):
        gap = derivation.chain(derivation.formula("#1 - #2", first.first, second.first))
        gap.equals(tidy(first.value - second.value, derivation.signs), "from above")
    span = parameter_range(derivation, theta)
    for number, (letter, own) in enumerate(errors.items(), 1):
        gaps = [tidy(own.value - other.value, derivation.signs) for other in errors.values() if other is not own]
        with suppress(NoDerivation, Undetermined), derivation.attempt():
            signs = [derivation.signs.sign(gap) for gap in gaps]
            event = Event(
                "and",
                None,
                tuple(
                    Event("<=", gap if not sign else sympy.Integer(sign)) for gap, sign in zip(gaps, signs, strict=True)
                ),
            )
            spans = regions.region(event, theta, span, derivation.signs, False)
            if not spans:
                derivation.say("$#1$ is nowhere the best.", letter)
                continue
            for part in spans:
                with derivation.locally():
                    derivation.suppose("For $#1$, $#2$ is the best:", within(derivation, theta, part), letter)
                    for other in (chain for chain in errors.values() if chain is not own):
                        derivation.chain(own.first).then("<=", other.first, "from the difference")
            where = joined("logic", "or", [within(derivation, theta, part) for part in spans])
            derivation.results[f"best-{number}"] = sympy.Tuple(
                *(sympy.Function("Interval")(*map(derivation.quote, part)) for part in spans)
            )
            derivation.statements[f"best-{number}"] = Statement(where, where, sign="")
