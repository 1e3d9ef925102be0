"""Whether a model describes a law at all, which is settled before any derivation starts."""

from dataclasses import replace

from derive.errors import InputError
from derive.judge.claims import Relation, Verdict
from derive.judge.verdicts import judge, satisfiable
from derive.meaning import statements
from derive.meaning.facts import Facts, Law, Variable
from derive.meaning.model import Model
from derive.meaning.names import name_tree, symbols_in
from derive.meaning.statements import support_statement
from derive.notation.terminal import plain
from derive.notation.tree import Node, group, is_loose, num, op, product, relation


def total_mass(law: Law, body: Node) -> Node:
    body, point = group(body) if is_loose(body) else body, name_tree(law.point)
    if law.discrete:
        return product(Node("big", "sum", (relation(point, "=", law.lower), law.upper)), body)
    return Node("int", "", (law.lower, law.upper, body, point))


def inside_support(facts: Facts, law: Law) -> Facts:
    return statements.learn(facts, support_statement(law, name_tree(law.point)))


def _at(verdict: Verdict) -> str:
    return " at " + ", ".join(f"{key} = {value}" for key, value in verdict.witness.items()) if verdict.witness else ""


def _fault(facts: Facts, variable: Variable) -> str:
    """Why a user's own formula is no density, if it is not."""
    law = variable.law
    assert law
    kind, verb = ("mass function", "sums") if law.discrete else ("density", "integrates")
    mass = judge(facts, Relation(total_mass(law, law.density), "=", num(1)), as_usual=True)
    if mass.kind == "wrong":
        return f"the {kind} of {variable.name} {verb} to {mass.values[0]}{_at(mass)}, not to 1"
    sign = judge(inside_support(facts, law), Relation(law.density, ">=", num(0)), as_usual=True)
    return f"the {kind} of {variable.name} is negative{_at(sign)}" if sign.kind == "wrong" else ""


def tested(model: Model, unnormalised: bool = False) -> Facts:
    """The model's facts, once it is clear that they describe a law. Raises `InputError` if not."""
    facts = model.facts
    is_met = all(satisfiable(facts, condition) for condition in facts.conditions)
    for count, condition in enumerate(() if is_met else facts.conditions, 1):
        if not satisfiable(replace(facts, conditions=facts.conditions[:count]), condition):
            raise InputError(
                f"the model needs {plain(condition)}, which cannot hold{' with its other conditions' * bool(set(symbols_in(condition)))}"
            )
    for demand in model.demands:
        for left, sign, right in zip(demand.operands, demand.signs, demand.operands[1:], strict=False):
            verdict = judge(facts, Relation(left, f"{sign}=", right), as_usual=True) if sign in "<>" else None
            if verdict and verdict.kind == "wrong":
                raise InputError(f"the model needs {plain(demand)}, which fails{_at(verdict)}")
    for variable in model.variables:
        if variable.law and not variable.law.family and not unnormalised:
            facts = _with_parameter_space(facts, variable, variable.law)
    return facts


def _with_parameter_space(facts: Facts, variable: Variable, law: Law) -> Facts:
    """A parameter about which nothing is said is taken to be positive, or a chance, if the density needs that."""
    fault = _fault(facts, variable)
    if not fault:
        return facts
    stated = {found for condition in facts.conditions for found in symbols_in(condition)}
    loose = [name_tree(found) for found in sorted(law.mentions & facts.symbols - stated - facts.variables.keys())]
    for bounds in ((op("<"), num(1)), ())[::-1]:
        guesses = [
            Node("rel", "", (num(0), op("<"), p, *bounds)) if bounds else relation(p, ">", num(0)) for p in loose
        ]
        if guesses and not _fault(facts.assuming(*guesses), variable):
            for guess in list(guesses):
                if len(guesses) > 1 and not _fault(facts.assuming(*(g for g in guesses if g != guess)), variable):
                    guesses.remove(guess)
            return facts.assuming(*guesses)
    advice = "; an assumption such as `0 < theta < 1` may be missing" if loose else ""
    raise InputError(fault + advice + ("; `derive normalize` finds a constant" if "not to 1" in fault else ""))
