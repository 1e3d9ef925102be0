"""`moments`: the mean and variance of a random quantity."""

from derive.errors import InputError
from derive.meaning.held import Mean, Variance
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.statements import depends_on
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.statistics import is_polynomial_in_sums, randomness_of, reduced
from derive.methods.vetting import tested
from derive.notation.terminal import plain
from derive.notation.tree import Node, num


def quantity_of(model: Model, of: Node | None) -> Node:
    """The random quantity asked about: by default, the model's only variable."""
    if of is None:
        if len(model.variables) > 1:
            raise InputError("the model has several variables: say which with `--of`")
        [variable] = model.variables
        return (
            name_tree(variable.name) if variable.size is None else Node("sub", "", (name_tree(variable.name), num(1)))
        )
    if not model.facts.variables.keys() & depends_on(model.facts, of):
        raise InputError(f"`{plain(of)}` is not random: the model's variables are {', '.join(model.facts.variables)}")
    return of


def within_reach(derivation: Derivation, quantity: Node) -> tuple[Node, str]:
    """The quantity, in terms of a statistic where linearity alone cannot reach it; and how its checks are made."""
    expression = derivation.expression(quantity)
    if is_polynomial_in_sums(derivation, expression):
        return quantity, Expecting(derivation).method()
    derivation.heading("The law of the statistic")
    reduction = reduced(derivation, expression)
    way = "summation" if randomness_of(derivation).setting.densities[reduction.variable.name].discrete else "quadrature"
    return derivation.formula(reduction.expressions[0]), f"{way} over the statistic’s derived density"


def moments(derivation: Derivation, model: Model, of: Node | None) -> None:
    derivation.facts = tested(model)
    asked = quantity_of(model, of)
    open_with(derivation, model)
    with settling(derivation, "mean", "variance"):
        of, method = within_reach(derivation, asked)
        expecting, quantity = Expecting(derivation), derivation.expression(of)
        for result, kind, notation in (("mean", Mean, "E[#1]"), ("variance", Variance, "Var(#1)")):
            derivation.heading(f"The {result}")
            chain = expecting.of(kind(quantity), derivation.formula(notation, of))
            derivation.conclude(result, chain.rounded(), method, left=derivation.formula(notation, asked))
