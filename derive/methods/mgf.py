"""`mgf`: the moment generating function of a random quantity."""

from contextlib import suppress

import sympy

from derive.algebra import growth
from derive.algebra.expectations import as_integral
from derive.algebra.moves import Diverges
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Mean, symbol
from derive.meaning.model import Model
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting, Infinite
from derive.methods.moments import quantity_of
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.statistics import is_polynomial_in_sums, randomness_of, reduced
from derive.methods.vetting import tested
from derive.notation.tree import Node, num, relation


def _refuse_heavy_tail(derivation: Derivation, quantity: Expr, t: Expr) -> None:
    """Raises `Infinite`, with the steps, if the expectation diverges for every t of one sign."""
    randomness = randomness_of(derivation)
    body = quantity.replace(sympy.Sum, lambda summand, limits: build.put(summand, {limits[0]: sympy.S.One}))
    integral = (
        as_integral(Mean(build.exp(t * body)), randomness)
        if is_polynomial_in_sums(derivation, build.exp(quantity))
        else None
    )
    for sign in (1, -1) if integral is not None else ():
        try:
            growth.refuse_divergent(integral, derivation.signs.given(sign * t))
        except Diverges:
            derivation.suppose("Take any $#1$.", relation(derivation.formula(t), ">" if sign > 0 else "<", num(0)))
            with suppress(Infinite):
                Expecting(derivation).of(Mean(build.exp(t * body)))
            raise Infinite("the expectation is infinite on one side of 0, however near") from None


def mgf(derivation: Derivation, model: Model, of: Node | None) -> None:
    derivation.facts = tested(model)
    of = quantity_of(model, of)
    open_with(derivation, model)
    t = symbol(derivation.fresh("t", "s", "u"))
    derivation.facts, derivation.focus = (
        derivation.facts.with_symbols(t.name, *(found.name for found in derivation.expression(of).free_symbols)),
        (t,),
    )
    with settling(derivation, "mgf"):
        derivation.heading("The moment generating function")
        if t.name != "t":
            derivation.say("The model uses $t$, so we write it in $#1$.", t)
        quantity, start = derivation.expression(of), derivation.formula("E[e^{#1 #2}]", t, of)
        _refuse_heavy_tail(derivation, quantity, t)
        asked = start
        if has(quantity, sympy.Sum) and any(has(found.function, sympy.Sum) for found in atoms(quantity, sympy.Sum)):
            quantity = reduced(derivation, quantity).expressions[0]
            start = derivation.formula(Mean(build.exp(t * quantity)))
        expecting = Expecting(derivation)
        chain = expecting.of(Mean(build.exp(t * quantity)), start)
        derivation.conclude("mgf", chain, expecting.method(), left=asked)
        if has(build.put(chain.value, {t: 0}), sympy.nan, sympy.zoo):
            derivation.say("At $#1 = 0$ the formula has a removable gap, and the value there is 1.", t)
