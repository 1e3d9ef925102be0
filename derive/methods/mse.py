"""`mse`: the bias, variance and mean squared error of an estimator."""

import sympy

from derive.algebra.forms import size, tidy
from derive.meaning.held import Held, Mean, Variance
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.moments import within_reach
from derive.methods.opening import fixing, open_with, tested
from derive.methods.outcomes import settling
from derive.notation.tree import Node


def mse(derivation: Derivation, model: Model, estimator: Node, parameter: str, target: Node) -> None:
    derivation.facts = fixing(tested(model), [parameter])
    open_with(derivation, model)
    letter = name_tree(derivation.fresh("T", "U", "W"))
    derivation.say("We estimate $#1$ by", target)
    derivation.display(derivation.define(letter, estimator))
    with settling(derivation, "bias", "variance", "mse"):
        written, method = within_reach(derivation, estimator)
        if written != estimator:
            estimator = written
            derivation.say("So the estimator is $#1$.", derivation.define(letter, estimator))
        expecting, statistic, goal = (
            Expecting(derivation),
            derivation.expression(estimator),
            derivation.expression(target),
        )
        divisors = [part.base for part in statistic.atoms(sympy.Pow) if part.exp.is_negative]
        derivation.provide(
            [
                d
                for d in divisors
                if derivation.signs.is_integer(d)
                and derivation.signs.nonnegative(d)
                and not expecting.randomness.leaves(d)
            ]
        )
        derivation.heading("The bias")
        mean = expecting.of(
            Mean(statistic), derivation.formula("E[#1]", letter), "definition", derivation.formula("E[#1]", estimator)
        ).value
        bias = derivation.chain(derivation.formula("E[#1] - #2", letter, target))
        bias.equals(derivation.formula("#1 - #2", mean, target), "from above").equals(
            tidy(mean - goal, derivation.signs), "simplify"
        )
        derivation.conclude("bias", bias.rounded(), method)
        if bias.value == 0:
            derivation.say("So $#1$ is unbiased.", letter)

        derivation.heading("The variance")
        variance = expecting.of(
            Variance(statistic),
            derivation.formula("Var(#1)", letter),
            "definition",
            derivation.formula("Var(#1)", estimator),
        )
        derivation.conclude("variance", variance.rounded(), method)

        derivation.heading("The mean squared error")
        error = derivation.chain(derivation.formula("E[(#1 - #2)^2]", letter, target))
        error.equals(derivation.formula("Var(#1) + (E[#1] - #2)^2", letter, target), "variance plus squared bias")
        error.equals(
            variance.value if bias.value == 0 else derivation.formula("#1 + #2", variance.value, Held(bias.value) ** 2),
            "from above",
        )
        apart = variance.value + tidy(bias.value**2, derivation.signs)
        error.equals(min(tidy(apart, derivation.signs), apart, key=size), "simplify")
        derivation.conclude("mse", error.rounded(), method)
