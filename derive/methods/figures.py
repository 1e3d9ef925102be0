"""The figures of a derivation, as numbers. They are computed only if a document draws them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from mpmath import mp

from derive.errors import NoDerivation
from derive.judge import checks
from derive.meaning.held import Expr
from derive.meaning.names import name_tree
from derive.methods.derivation import Derivation
from derive.methods.record import Figure, Plot, Series
from derive.notation.terminal import plain
from derive.notation.tree import Node

_POINTS = 96


def curves(
    derivation: Derivation,
    title: str,
    variable: Expr,
    span: tuple[Expr, Expr],
    formulas: Mapping[Node | str, Node],
    peak: bool = False,
) -> None:
    """Formulas against a variable. With `peak`, each is a logarithm, and is drawn relative to its greatest value."""
    facts, ends = derivation.facts, [derivation.formula(end) for end in span]

    @cache
    def plot() -> Plot | None:
        with suppress(NoDerivation):
            point = checks.shown_point(facts, [*formulas.values(), *ends], variable.name)
            scratch = Derivation("", facts)
            for name, value in point.items():
                scratch.define(scratch.formula(name_tree(name)), scratch.formula(value))
            lower, upper = (float(checks.value_of(scratch.facts, end, 10)) for end in ends)
            lower = lower if mp.isfinite(lower) else min(upper - 4, -4) if mp.isfinite(upper) else -4
            upper = upper if mp.isfinite(upper) else max(lower + 4, 4)
            places = [lower + (upper - lower) * (k + 0.5) / _POINTS for k in range(_POINTS)]
            series = []
            for label, formula in formulas.items():
                function, values = checks.function_of(scratch.facts, formula, [variable.name], 10), {}
                for x in places:
                    with suppress(NoDerivation):
                        values[x] = function(mp.mpf(x))
                top = max(values.values(), default=0)
                points = tuple((x, float(mp.exp(y - top) if peak else y)) for x, y in values.items() if mp.isfinite(y))
                series += [Series(label if isinstance(label, str) else plain(label), points)] * (len(points) > 1)
            place = ", ".join(f"{plain(name_tree(name))} = {value}" for name, value in point.items())
            return (
                Plot(title + f", at {place}" * bool(point), plain(scratch.formula(variable)), tuple(series))
                if series
                else None
            )
        return None

    derivation.blocks.append(Figure(plot))


def drawn(derivation: Derivation, plot: Plot) -> None:
    derivation.blocks.append(Figure(lambda: plot))
