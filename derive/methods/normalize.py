"""`normalize`: the constant that makes a formula a density."""

from contextlib import suppress
from dataclasses import replace

import sympy

from derive.algebra import calculus, equations, recognition
from derive.algebra.moves import Diverges
from derive.errors import InputError, NoDerivation
from derive.judge.claims import Relation
from derive.judge.verdicts import judge
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.facts import Law
from derive.meaning.held import Expr, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.methods.derivation import Derivation
from derive.methods.expecting import Infinite
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement
from derive.methods.statistics import named_law
from derive.methods.vetting import tested, total_mass
from derive.notation.tree import num, relation, substitute


def _name_family(derivation: Derivation, variable: str, law: Law, density: Expr) -> None:
    span = [derivation.expression(end) for end in (law.lower, law.upper)]
    named = recognition.from_density(density, symbol(law.point), span[0], span[1], law.discrete, derivation.signs)
    if named is None:
        return
    with suppress(NoDerivation):
        theirs = named_law(derivation, named, law.point)
        ours = derivation.formula(density)
        derivation.confirm(Relation(ours, "=", theirs.density), ours)
        derivation.say("So the law is $#1$.", theirs.label)
        derivation.results["family"] = sympy.Function(named[0])(*map(derivation.quote, named[1]))
        derivation.statements["family"] = Statement(name_tree(variable), theirs.label, sign="~")


def normalize(derivation: Derivation, model: Model, constant: str) -> None:
    own = [v for v in model.variables if v.law and not v.law.family and constant in v.law.mentions]
    if len(own) != 1:
        raise InputError(f"`normalize` needs one `density(...)` or `pmf(...)` with `{constant}` in it")
    law, unknown = own[0].law, name_tree(constant)
    assert law
    derivation.facts = replace(tested(model, unnormalised=True), variables={own[0].name: own[0]})
    [part] = open_with(derivation, model)
    derivation.facts = replace(derivation.facts, variables={})
    with settling(derivation, "constant"):
        mass, c = derivation.expression(total_mass(law, law.density)), symbol(constant)
        is_factor = not has(build.quotient(mass.function, c), c) and not has(mass.limits[0], c)
        derivation.say("Its total must be 1.")
        try:
            moves = list(calculus.working(mass, derivation.signs))
        except Diverges as divergence:
            if not is_factor:
                raise
            kernel = derivation.chain(mass.func(build.quotient(mass.function, c), *mass.limits))
            kernel.equals(sympy.oo, derivation.text(divergence.reason, *divergence.shown))
            raise Infinite(f"the {'sum' if law.discrete else 'integral'} diverges, so no constant makes it 1") from None
        derivation.provide([quantity for move in moves for quantity in move.needs], ", so that this converges")
        chain = (
            derivation.chain(total_mass(law, part.density()))
            .equals(total_mass(law, law.density), "definition")
            .follow(moves)
        )
        sign = derivation.signs.sign(c)
        for root in equations.roots(chain.value - 1, c, derivation.signs):
            value = derivation.formula(root)
            if judge(
                derivation.facts, Relation(substitute(law.density, {unknown: value}), ">=", num(0))
            ).kind != "wrong" and not (sign and derivation.signs.positive(-sign * root)):
                break
        else:
            raise NoDerivation(
                f"no value of `{constant}` was found that makes the total 1 and the density nowhere negative"
            )
        if not is_factor and derivation.signs.positive(root):
            derivation.provide([c])
        derivation.solve(relation(chain.last, "=", num(1)), c, "the total is 1").iff(
            relation(unknown, "=", value), "solve"
        )
        # With the constant a factor, one over the total at 1 is its value; otherwise that ratio is tested at the root.
        trial = num(1) if is_factor else value
        definition = derivation.formula(
            r"\frac{#1}{#2}", trial, substitute(total_mass(law, law.density), {unknown: trial})
        )
        result = derivation.chain(root)
        derivation.conclude(
            "constant", result, f"{'summation' if law.discrete else 'quadrature'} over the support", definition, unknown
        )
        _name_family(derivation, own[0].name, law, derivation.expression(law.density).xreplace({c: root}))
