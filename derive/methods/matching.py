"""`match`: the parameters that give a law stated moments. On a sample's own moments, that is the method of moments."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import sympy

from derive.algebra import equations
from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.meaning.contents import has
from derive.meaning.data import Data
from derive.meaning.held import Expr, Mean, Variance, item, symbol
from derive.meaning.model import Model
from derive.methods.chains import Chain
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.observations import bind
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.record import listed
from derive.methods.vetting import tested
from derive.notation.tree import Node, relation


class _Stage(NamedTuple):
    """The equation `moment = target`, solved for one unknown."""

    moment: Expr
    target: Expr
    unknown: Expr
    root: Expr


def _solved(matched: list[tuple[Expr, Expr]], unknowns: list[Expr], derivation: Derivation) -> list[_Stage] | None:
    """By substitution, with the roots that lie in the parameter space."""
    if not unknowns:
        return []
    signs = derivation.signs
    for (moment, target), unknown in product(matched, unknowns):
        for root in sorted(
            equations.roots(moment - target, unknown, signs), key=lambda found: (signs.sign(found) < 0, size(found))
        ):
            if signs.positive(unknown) and signs.nonnegative(-root):
                continue
            rest = [(tidy(other.xreplace({unknown: root}), signs), aim) for other, aim in matched if other != moment]
            if (found := _solved(rest, [u for u in unknowns if u != unknown], derivation)) is not None:
                return [_Stage(moment, target, unknown, root), *found]
    return None


def _write_stages(derivation: Derivation, stages: list[_Stage]) -> dict[Expr, Expr]:
    """Shows the equations solved in turn, where the judge finds each to have just that root. Gives the values."""
    with suppress(NoDerivation), derivation.attempt():
        for stage in stages:
            reason = "" if stage is stages[0] else "put that in the other"
            equation = derivation.formula("#1 = #2", stage.moment, stage.target)
            derivation.solve(equation, stage.unknown, reason).iff(
                derivation.formula("#1 = #2", stage.unknown, stage.root), "solve"
            )
    values: dict[Expr, Expr] = {}
    for stage in reversed(stages):
        values[stage.unknown] = tidy(stage.root.xreplace(values), derivation.signs)
    return values


def match(
    derivation: Derivation, model: Model, names: Sequence[str], stated: dict[str, Node], data: Data | None
) -> None:
    """`stated` may hold the `mean` and the `variance` to match; otherwise they are the sample's."""
    derivation.facts = tested(model)
    if len(model.variables) > 1 or len(names) > 2:
        raise InputError("`match` takes one variable or one sample, and at most two parameters")
    if len(stated) not in (0, len(names)) or (stated and data) or (not stated and model.variables[0].size is None):
        raise InputError(
            "give `--mean` or `--variance`, one for each parameter; or a sample, for the method of moments"
        )
    [part], unknowns = open_with(derivation, model), [symbol(name) for name in names]
    observed = bind(derivation, [part], data) if data else None
    with settling(derivation, *names):
        expecting, point = Expecting(derivation), part.laws[0].point
        variable, i = expecting.randomness.first(part.variables[0].name), symbol(model.typesetter.index)
        derivation.heading("The moments")
        moments: dict[str, Chain] = {}
        for kind, moment in (("mean", Mean), ("variance", Variance)):
            if (kind in stated if stated else len(moments) < len(names)) and has(
                (chain := expecting.of(moment(variable))).value, *unknowns
            ):
                moments[kind] = chain
        if len(moments) < len(names):
            raise NoDerivation("the mean and the variance do not fix the parameters")
        derivation.heading("Matching them")
        targets = {kind: derivation.expression(value) for kind, value in stated.items()}
        if not stated:
            count, average, spread = (
                derivation.expression(part.size),
                symbol(f"bar({point})"),
                symbol(derivation.fresh("v", "w")),
            )
            squares = sympy.Sum((item(point, i) - average) ** 2, (i, 1, count)) / count
            if "variance" in moments:
                derivation.say("The sample's variance is $#1$.", derivation.define(spread, squares))
                derivation.note_positive(spread)
            targets = {"mean": average, "variance": spread}
        required = [relation(chain.last, "=", derivation.formula(targets[kind])) for kind, chain in moments.items()]
        derivation.say(("We require ", *listed(required), "."))
        stages = _solved([(chain.value, targets[kind]) for kind, chain in moments.items()], unknowns, derivation)
        if stages is None:
            raise NoDerivation("the equations have no solution in closed form within the parameter space")
        found = _write_stages(derivation, stages)
        if observed:
            observed.announce(derivation)
        derivation.say("So we take")
        chains = {}
        for unknown in unknowns:
            chains[unknown] = derivation.let(unknown, found[unknown], "")
            if observed:
                value = observed.put(found[unknown].xreplace({spread: squares}), derivation)
                chains[unknown].equals(tidy(value, derivation.signs), "put in the data")
            chains[unknown].rounded()
        derivation.say("These do give the moments asked for:")
        for kind, chain in moments.items():
            matched = derivation.chain(chain.first).equals(targets[kind], "put in the parameters")
            derivation.check(kind, matched, expecting.method())
        for unknown, chain in chains.items():
            derivation.state(unknown.name, chain.first, chain.exact)
