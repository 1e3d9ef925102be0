"""`probability`: the chance of an event, perhaps given another."""

from derive.algebra.forms import tidy
from derive.errors import InputError
from derive.meaning.model import Model
from derive.methods.chances import chance, method_of, simplified
from derive.methods.derivation import Derivation
from derive.methods.opening import open_with, tested
from derive.methods.outcomes import settling
from derive.notation.terminal import plain
from derive.notation.tree import Node, group, joined


def probability(derivation: Derivation, model: Model, of: Node, given: Node | None) -> None:
    derivation.facts = tested(model)
    open_with(derivation, model)
    asked = derivation.formula("P(#1)", joined("list", "|", [of, *filter(None, [given])]))
    with settling(derivation, "probability"):
        derivation.heading("The probability")
        events, reduction = simplified(derivation, of, *filter(None, [given]))
        if given is None:
            chain = chance(derivation, events[0])
        else:
            both = joined("logic", "and", [group(event) if event.kind == "logic" else event for event in events])
            joint, condition = chance(derivation, both), chance(derivation, events[1])
            if condition.value == 0:
                raise InputError(f"`{plain(given)}` has probability 0, so nothing can be conditioned on it")
            ratio = r"\frac{#1}{#2}"
            left = derivation.formula(r"P(#1 \mid #2)", *events)
            chain = derivation.stated(left, derivation.formula(ratio, joint.first, condition.first), "definition")
            chain.by_theorem(derivation.formula(ratio, joint.last, condition.last), "from above")
            chain.equals(tidy(joint.value / condition.value, derivation.signs), "simplify")
            chain.basis = derivation.formula(ratio, joint.basis, condition.basis)
        derivation.conclude("probability", chain.rounded(), method_of(derivation, reduction), left=asked)
