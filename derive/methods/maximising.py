"""A likelihood on its way to a maximum: its names, its logarithm, and what has been found so far."""

from collections.abc import Sequence

import sympy

from derive.algebra.forms import gathered, joined_logarithms, joined_powers, separated
from derive.algebra.samples import spread_all
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, symbol
from derive.meaning.names import name_tree
from derive.meaning.written import call, derivative_sign
from derive.methods.curvature import hat
from derive.methods.derivation import Derivation
from derive.methods.likelihood import joint_density, sample_means, support_bounds
from derive.methods.observations import Observed
from derive.methods.opening import Part
from derive.notation.tree import Node, name, product


class Maximising:
    def __init__(
        self,
        derivation: Derivation,
        parts: Sequence[Part],
        parameters: Sequence[str],
        index: str,
        observed: Observed | None,
    ) -> None:
        self.derivation, self.parts, self.index, self.observed = derivation, parts, index, observed
        self.parameters = [symbol(parameter) for parameter in parameters]
        self.letter = name(derivation.fresh("L", "M", "K"))
        self.ell = name(derivation.fresh("ell", "l"))
        self.means = sample_means(derivation, parts, index)
        # The parameter space, as quantities that are positive inside it.
        data = {symbol(law.point) for part in parts for law in part.laws} | {
            mean for total in self.means.values() for mean in total.free_symbols if "bar" in mean.name
        }
        data |= set(map(symbol, derivation.facts.variables))
        self.space = [
            gap for gap, _ in derivation.signs.known if has(gap, *self.parameters) and not gap.free_symbols & data
        ]
        self.solved: dict[Expr, Expr] = {}
        self.scores: dict[Expr, Expr] = {}
        self.numeric = self.announced = self.on_edge = False

    def at(self, head: Node, hats: bool = False) -> Node:
        return call(head, *(self.derivation.formula(hat(p) if hats else p) for p in self.parameters))

    def height(self) -> Node:
        """What a search climbs. With much data it is the confirmed closed form, whose totals are added up just once."""
        if self.announced and self.observed and self.observed.is_large and self.ell != self.letter:
            return self.derivation.formula(spread_all(self.logarithm, self.derivation.signs))
        return self.at(self.ell)

    def slope(self, *variables: Expr) -> Node:
        if len(self.parameters) == 1:
            return self.at(name_tree(self.ell.text + "'" * len(variables)))
        trees = [self.derivation.formula(variable) for variable in variables]
        if len(set(trees)) == 1:
            return product(derivative_sign(trees[0], len(trees)), self.at(self.ell))
        return self.derivation.formula(r"\frac{\partial^2}{\partial #1 \partial #2} #3", *trees, self.at(self.ell))

    def write_likelihood(self) -> None:
        derivation, signs = self.derivation, self.derivation.signs
        derivation.heading("The likelihood")
        joint = joint_density(self.parts, self.index)
        chain = derivation.let(
            self.at(self.letter), joint, "independence" if len(self.parts) > 1 or self.parts[0].size else "definition"
        )
        chain.equals(
            derivation.expression(joint), "the density" if not self.parts[0].laws[0].discrete else "the mass function"
        )
        if has(chain.value, sympy.Product):
            collected = gathered(spread_all(chain.value, signs, multiply_out=False))
            chain.equals(joined_powers(collected), "collect the factors")
        self.logarithm = spread_all(separated(build.log(chain.value), signs), signs, multiply_out=False)
        derivation.let(self.at(self.ell), product(Node("fn", "log"), self.at(self.letter))).equals(
            joined_logarithms(self.logarithm, *self.parameters), "take logarithms"
        )

    def announce(self) -> None:
        if self.observed and not self.announced:
            self.observed.announce(self.derivation)
            self.announced = True
            self.derivation.provisos = ()
            for parameter in self.parameters:
                bounds = support_bounds(self.derivation, self.parts, parameter, self.index)
                for template, side in zip((r"#1 \ge #2", r"#1 \le #2"), bounds, strict=True):
                    known = [
                        self.derivation.formula(template, parameter, self.observed.put(b, self.derivation))
                        for b in side
                    ]
                    self.derivation.facts = self.derivation.facts.assuming(*known)
