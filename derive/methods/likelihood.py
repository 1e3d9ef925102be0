"""The likelihood of all of a model's data, and what the support says about the parameters."""

from collections.abc import Sequence

import sympy

from derive.algebra.expansion import linear
from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, Ranked, item, symbol
from derive.meaning.typeset import over_sample
from derive.methods.derivation import Derivation
from derive.methods.opening import Part
from derive.notation.tree import Node, group, name, product


def joint_density(parts: Sequence[Part], index: str) -> Node:
    """Π f(x_i | θ), for each part."""
    factors = [
        part.density() if part.size is None else over_sample("prod", part.density(index=name(index)), index, part.size)
        for part in parts
    ]
    return product(
        *(group(f) if part.size is not None and len(parts) > 1 else f for f, part in zip(factors, parts, strict=True))
    )


def refuse_latent(derivation: Derivation, parts: Sequence[Part], parameter: str = "") -> None:
    latent = {parent for part in parts for v in part.variables for parent in derivation.facts.parents(v.name)} - {
        parameter
    }
    if latent:
        raise NoDerivation(
            f"the likelihood depends on the random `{min(latent)}`, which would have to be integrated out first"
        )


def sample_means(derivation: Derivation, parts: Sequence[Part], index: str) -> dict[Expr, Expr]:
    """Each sample's total as n x̄. The mean lies where the observations do."""
    totals = {}
    for part in parts:
        if part.size is not None:
            law, count, i = part.laws[0], derivation.expression(part.size), symbol(index)
            mean = symbol(f"bar({law.point})")
            totals[build.operation(sympy.Sum, item(law.point, i), (i, 1, count))] = count * mean
            for gap in (mean - derivation.expression(law.lower), derivation.expression(law.upper) - mean):
                if not has(gap, sympy.oo):
                    derivation.note_positive(gap, strict=not law.discrete)
    return totals


def with_trials(derivation: Derivation, parts: Sequence[Part], expression: Expr) -> Expr:
    """With n for the total of a multinomial's counts, where that is shorter."""
    for part in parts:
        if (cells := part.variables[0].cells) and cells.trials:
            *others, last = (symbol(law.point) for law in part.laws)
            rest = derivation.expression(cells.trials) - build.total(*others)
            expression = min(expression, tidy(build.put(expression, {last: rest}), derivation.signs), key=size)
    return expression


def support_bounds(
    derivation: Derivation, parts: Sequence[Part], parameter: Expr, index: str
) -> tuple[list[Expr], list[Expr]]:
    """The lower and the upper bounds that the observations set on a parameter of the support."""
    bounds: tuple[list[Expr], list[Expr]] = ([], [])
    for part in parts:
        law, i = part.laws[0], symbol(index)
        for is_upper, end in enumerate(map(derivation.expression, (law.lower, law.upper))):
            if not has(end, parameter):
                continue
            line = linear(end, parameter)
            if line is None or not (direction := derivation.signs.sign(line[1])):
                raise NoDerivation("the support depends on the parameter in a way that is not linear")
            count = derivation.expression(part.size) if part.size is not None else None
            extreme = (
                symbol(law.point) if count is None else Ranked(item(law.point, i), i, count, count if is_upper else 1)
            )
            bounds[(direction > 0) != bool(is_upper)].append((extreme - line[0]) / line[1])
    return bounds
