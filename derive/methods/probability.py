"""`probability`: the chance of an event, perhaps given another."""

from dataclasses import replace

from derive.algebra.tidying import tidy
from derive.errors import InputError
from derive.judge.verdicts import satisfiable
from derive.meaning.model import Model
from derive.meaning.names import symbol_name, symbols_in
from derive.methods.chances import chance, method_of, simplified
from derive.methods.derivation import Derivation
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.vetting import tested
from derive.notation.terminal import plain
from derive.notation.tree import Node, group, joined


def _fixed_variable(derivation: Derivation, given: Node) -> str | None:
    """The continuous variable that a condition holds at one value, if no other variable sets its law."""
    facts, name = derivation.facts, symbol_name(given.args[0])
    if (
        given.kind != "rel"
        or given.signs != ("=",)
        or name is None
        or name not in facts.variables
        or len(facts.variables) < 2
    ):
        return None
    variable = facts.variables[name]
    is_free = variable.law and not variable.law.discrete and not variable.cells and not facts.parents(name)
    return (
        name
        if is_free
        and not facts.variables.keys() & set(symbols_in(given.args[2]))
        and satisfiable(facts.assuming(given), given)
        else None
    )


def probability(derivation: Derivation, model: Model, of: Node, given: Node | None) -> None:
    derivation.facts = tested(model)
    open_with(derivation, model)
    asked = derivation.formula("P(#1)", joined("list", "|", [of, *filter(None, [given])]))
    with settling(derivation, "probability"):
        derivation.heading("The probability")
        if given is not None and (fixed := _fixed_variable(derivation, given)):
            others = {name: variable for name, variable in derivation.facts.variables.items() if name != fixed}
            derivation.facts = replace(derivation.facts, variables=others)
            derivation.say("Given $#1$, that variable is a constant.", derivation.define(*given.operands))
            given = None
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
