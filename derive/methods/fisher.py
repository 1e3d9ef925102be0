"""`fisher`: the score, the Fisher information and the Cramér–Rao bound."""

from collections.abc import Sequence
from contextlib import suppress

import sympy

from derive.algebra.expansion import split
from derive.algebra.forms import separated
from derive.algebra.ink import size
from derive.algebra.samples import spread_all
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, Held, Mean, Variance, item, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.slopes import derivative
from derive.meaning.typeset import over_sample
from derive.meaning.written import call, derivative_sign
from derive.methods.chains import Chain
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting, Infinite
from derive.methods.likelihood import refuse_latent, sample_means
from derive.methods.opening import Part, fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement
from derive.methods.vetting import tested
from derive.notation.tree import Node, group, name, num, product, total

REGULARITY = "the support is free of $#1$, and the density may be differentiated under the integral or sum"


def differentiated(expression: Expr, variable: Expr, derivation: Derivation) -> Expr:
    """A derivative, term by term, each in its tidy form."""
    slope = derivative(expression, variable).replace(sympy.sign, lambda inner: inner / sympy.Abs(inner))
    slope = spread_all(slope, derivation.signs, multiply_out=False)
    return build.total(*(tidy(term, derivation.signs) for term in sympy.Add.make_args(slope)))


def with_constant_gathered(logarithm: Expr, *parameters: Expr) -> Expr:
    """A log density whose logarithms that are free of the parameters, if they are many, stand as one."""
    terms = [term.as_independent(sympy.log, as_Add=False) for term in sympy.Add.make_args(logarithm)]
    free = [(scale, log) for scale, log in terms if isinstance(log, sympy.log) and not has(scale * log, *parameters)]
    if len(free) <= 3:
        return logarithm
    constant = sympy.powsimp(build.product(*(log.args[0] ** scale for scale, log in free)), combine="exp")
    return logarithm - build.total(*(scale * log for scale, log in free)) + build.log(constant)


class _Information:
    def __init__(self, derivation: Derivation, parameter: str, by_square: bool, index: str) -> None:
        self.derivation, self.theta, self.index = derivation, symbol(parameter), index
        self.variable = Node("pow", "", (name_tree(parameter), num(2))) if by_square else name_tree(parameter)
        self.scale = 1 / (2 * self.theta) if by_square else sympy.S.One
        self.expecting = Expecting(derivation)
        self.corner = False

    def slope(self, expression: Expr) -> Expr:
        terms = sympy.Add.make_args(differentiated(expression, self.theta, self.derivation))
        return build.total(*(self.scale * term for term in terms))

    def log_density(self, part: Part, order: int, random: bool = False, index: Node | None = None) -> Node:
        logarithm = product(Node("fn", "log"), part.density(random, index))
        return product(derivative_sign(self.variable, order), logarithm) if order else logarithm

    def random(self, part: Part, expression: Expr) -> Expr:
        pairs = zip(part.laws, part.variables, strict=True)
        return build.put(
            expression, {symbol(law.point): self.expecting.randomness.first(variable.name) for law, variable in pairs}
        )

    def score_of(self, part: Part) -> Chain:
        derivation = self.derivation
        logarithm = separated(build.log(derivation.expression(part.density())), derivation.signs)
        derivation.chain(self.log_density(part, 0)).equals(
            with_constant_gathered(logarithm, self.theta), "take logarithms"
        )
        score = derivation.chain(self.log_density(part, 1)).equals(self.slope(logarithm), "differentiate")
        self.terms = score.value
        together = tidy(score.value, derivation.signs)
        return score.equals(together, "simplify") if size(together) < size(score.value) else score

    def of_one(self, part: Part, score: Expr, left: Node) -> Chain:
        """The information in one observation, by whichever of the two formulas is less work."""
        derivation = self.derivation
        definition = derivation.formula("E[(#1)^2]", self.log_density(part, 1, True, num(1)))
        bend = self.slope(self.terms) if not has(score, sympy.Abs) else None
        points = [symbol(law.point) for law in part.laws]
        if bend is not None and sum(size(split(term, *points)[1]) for term in sympy.Add.make_args(bend)) <= 2 * size(
            score
        ):
            with suppress(NoDerivation), derivation.attempt():
                derivation.chain(self.log_density(part, 2)).equals(bend, "differentiate again")
                derivation.say(f"The information identity holds where, as here, {REGULARITY} twice.", self.theta)
                mean = Mean(self.random(part, -bend))
                moves = self.expecting.moves(mean)
                derivation.provide([quantity for move in moves for quantity in move.needs], ", so that this converges")
                chain = derivation.let(left, definition)
                chain.equals(
                    derivation.formula("-E[#1]", self.log_density(part, 2, True, num(1))),
                    "the information identity",
                    cited=True,
                )
                if not self.expecting.randomness.leaves(mean.args[0]):
                    return chain.equals(mean.args[0], "a constant is its own mean").follow(moves[1:])
                return chain.equals(mean, "from above").follow(moves)
        derivation.say(f"The model is regular: {REGULARITY}.", self.theta)
        if bend is None:
            self.corner = True
            # At a corner the derivative does not exist, so the definition uses the score as found on either side.
            definition = derivation.formula("E[(#1)^2]", self.random(part, score))
        mean = Mean(self.random(part, tidy(score**2, derivation.signs)))
        moves = self.expecting.moves(mean)
        derivation.provide([quantity for move in moves for quantity in move.needs], ", so that this converges")
        return derivation.let(left, definition).equals(mean, "from above").follow(moves)

    def summed(self, parts: Sequence[Part], random: bool) -> Node:
        scores = [self.log_density(part, 1, random, name(self.index)) for part in parts]
        return total(
            *(
                s if part.size is None else over_sample("sum", s, self.index, part.size)
                for s, part in zip(scores, parts, strict=True)
            )
        )

    def count(self, part: Part) -> Expr:
        return sympy.S.One if part.size is None else self.derivation.expression(part.size)

    def total_score(self, parts: Sequence[Part], scores: Sequence[Chain]) -> Chain:
        derivation, i = self.derivation, symbol(self.index)
        if len(parts) == 1 and parts[0].size is None:
            return scores[0]
        derivation.say("The observations are independent, so their scores add.")
        each = [
            build.put(score.value, {symbol(part.laws[0].point): item(part.laws[0].point, i)})
            for part, score in zip(parts, scores, strict=True)
        ]
        line = build.total(
            *(
                s.value if p.size is None else build.operation(sympy.Sum, e, (i, 1, self.count(p)))
                for p, s, e in zip(parts, scores, each, strict=True)
            )
        )
        chain = derivation.chain(self.summed(parts, random=False)).equals(line, "from above")
        spread = tidy(
            build.put(
                spread_all(line, derivation.signs, multiply_out=False), sample_means(derivation, parts, self.index)
            ),
            derivation.signs,
        )
        return chain.equals(spread, "sum term by term") if size(spread) <= size(line) + 8 else chain

    def total_information(self, parts: Sequence[Part], scores: Sequence[Expr], terms: Sequence[Expr]) -> Chain:
        derivation, letter = self.derivation, self.derivation.fresh("I", "J", "K")
        alone = len(parts) == 1 and parts[0].size is None
        chains = []
        for part, score, self.terms in zip(parts, scores, terms, strict=True):  # noqa: B020
            label = num(1) if len(parts) == 1 else name_tree(part.variables[0].name)
            chains.append(
                self.of_one(
                    part, score, call(name(letter) if alone else Node("sub", "", (name(letter), label)), self.variable)
                )
            )
        if alone:
            return chains[0]
        derivation.say("Each score has mean 0, so its variance is its information, and independent variances add.")
        variance = derivation.formula("Var(#1)", self.summed(parts, random=True))
        if self.corner and len(parts) == 1:
            i = symbol(self.index)
            each = build.put(
                self.random(parts[0], scores[0]),
                {item(parts[0].variables[0].name, 1): item(parts[0].variables[0].name, i)},
            )
            variance = derivation.formula(Variance(build.operation(sympy.Sum, each, (i, 1, self.count(parts[0])))))
        chain = derivation.let(call(name(letter), self.variable), variance)
        chain.equals(
            total(
                *(c.first if p.size is None else product(p.size, c.first) for p, c in zip(parts, chains, strict=True))
            ),
            "independence",
        )
        return chain.equals(
            tidy(build.total(*(self.count(p) * c.value for p, c in zip(parts, chains, strict=True))), derivation.signs),
            "from above",
        )

    def show_irregular(self, part: Part, score: Expr) -> Infinite:
        derivation = self.derivation
        derivation.heading("No Cramér–Rao bound")
        derivation.say(
            "The support moves with $#1$, so the density cannot be differentiated under the integral or sum.",
            self.theta,
        )
        with suppress(NoDerivation, Infinite), derivation.attempt():
            derivation.say("The bound rests on the score's having mean 0. Here")
            start = derivation.formula("E[#1]", self.log_density(part, 1, True, num(1)))
            self.expecting.of(Mean(self.random(part, score)), start, "from above")
        return Infinite("the support moves with the parameter, so the model is not regular")


def fisher(derivation: Derivation, model: Model, parameter: str, by_square: bool, target: Node) -> None:
    derivation.facts = fixing(tested(model), [parameter])
    parts = [part for part in open_with(derivation, model, [parameter]) if name_tree(parameter) in part.parameters]
    derivation.focus = (symbol(parameter),)
    with settling(derivation, "score", "information", "bound"):
        refuse_latent(derivation, parts)
        work = _Information(derivation, parameter, by_square, model.typesetter.index)
        derivation.heading("The score")
        scores, terms = [], []
        for part in parts:
            scores.append(work.score_of(part))
            terms.append(work.terms)
        derivation.conclude("score", work.total_score(parts, scores), "numerical differentiation of the log density")
        for part, score in zip(parts, scores, strict=True):
            if any(has(derivation.expression(end), work.theta) for law in part.laws for end in (law.lower, law.upper)):
                raise work.show_irregular(part, score.value)

        derivation.heading("The information")
        information = work.total_information(parts, [score.value for score in scores], terms)
        method = "numerical differentiation, then " + work.expecting.method()
        derivation.conclude("information", information, method)

        derivation.heading("The Cramér–Rao bound")
        derivation.argue(
            "The model is regular, so no unbiased estimator of $#1$ has a variance below the following bound.",
            target,
            by="the Cramér–Rao inequality",
        )
        slope = work.slope(derivation.expression(target))
        if slope == 1:
            bound = derivation.chain(derivation.formula(r"\frac{1}{#1}", information.first))
        else:
            derivative = group(product(derivative_sign(work.variable), target))
            bound = derivation.chain(derivation.formula(r"\frac{#1^2}{#2}", derivative, information.first))
            bound.equals(derivation.formula(r"\frac{#1}{#2}", Held(slope) ** 2, information.first), "differentiate")
        derivation.conclude(
            "bound", bound.equals(tidy(slope**2 / information.value, derivation.signs), "from above"), method
        )
        if any(part.size is not None for part in parts):
            derivation.argue(
                "In large samples the maximum likelihood estimator is about normal with that variance.",
                by="its asymptotic normality" + ", and the delta method" * (slope != 1),
            )
            estimate = (
                derivation.formula(r"\hat{#1}", target)
                if target.kind == "name"
                else derivation.formula(derivation.fresh("T", "U"))
            )
            derivation.results["asymptotic"] = sympy.Function("Normal")(
                derivation.quote(target), derivation.results["bound"]
            )
            derivation.statements["asymptotic"] = Statement(
                estimate, derivation.formula("N(#1, #2)", target, bound.exact), sign="~"
            )
