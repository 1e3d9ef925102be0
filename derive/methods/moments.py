"""`moments`: the mean and variance of a random quantity."""

from derive.errors import InputError
from derive.meaning.held import Mean, Variance
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.statements import depends_on
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.opening import open_with, tested
from derive.methods.outcomes import settling
from derive.notation.terminal import plain
from derive.notation.tree import Node, num


def moments(derivation: Derivation, model: Model, of: Node | None) -> None:
    derivation.facts = tested(model)
    if of is None:
        if len(model.variables) > 1:
            raise InputError("the model has several variables: say which with `--of`")
        [variable] = model.variables
        of = name_tree(variable.name) if variable.size is None else Node("sub", "", (name_tree(variable.name), num(1)))
    if not derivation.facts.variables.keys() & depends_on(derivation.facts, of):
        raise InputError(
            f"`{plain(of)}` is not random: the model's variables are {', '.join(derivation.facts.variables)}"
        )
    open_with(derivation, model)
    with settling(derivation, "mean", "variance"):
        expecting, quantity = Expecting(derivation), derivation.expression(of)
        derivation.heading("The mean")
        derivation.conclude(
            "mean", expecting.of(Mean(quantity), derivation.formula("E[#1]", of)).rounded(), expecting.method()
        )
        derivation.heading("The variance")
        variance = expecting.of(Variance(quantity), derivation.formula("Var(#1)", of))
        derivation.conclude("variance", variance.rounded(), expecting.method())
