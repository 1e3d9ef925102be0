"""Integrals, series and means against a density, as the linear operations that `identities` compares."""

from functools import lru_cache

from derive.meaning.setting import POINT, Setting
from derive.meaning.term import ONE, Term, sym

_OPERATIONS = ("int", "sum", "prod", "mean")


@lru_cache(maxsize=1024)
def as_functionals(term: Term, setting: Setting) -> Term:
    """Each that has no other within it becomes a `functional`, whose variable is named for its kind and its range."""
    if not term.has("int", "sum", "mean"):
        return term
    operation = _against_density(term, setting) if term.op == "mean" else term
    if operation.op not in ("int", "sum") or any(part.has(*_OPERATIONS, "item") for part in operation.args):
        return term if term.op in _OPERATIONS else term.map(lambda part: as_functionals(part, setting))
    body, lower, upper = operation.args
    name = f"<{operation.op} {lower} {upper}>"
    return Term("functional", (body.put(operation.data, sym(name)), *map(sym, sorted(lower.free | upper.free))), name)


def _against_density(mean: Term, setting: Setting) -> Term:
    """The mean of a function of one variable, or of the first of a sample, whose law depends on no other."""
    body, (averaged, given) = mean.args[0], mean.data
    if given or len(names := body.free & averaged) != 1 or body.has(*_OPERATIONS):
        return mean
    [name] = names
    law, variable = setting.densities.get(name), setting.facts.variables.get(name)
    if law is None or variable is None or law.space or variable.cells or setting.parents(name):
        return mean
    leaf = sym(name) if variable.size is None else Term("item", (ONE,), name)

    def at_point(part: Term) -> Term:
        return sym(POINT) if part == leaf else part.map(at_point) if name in part.free else part

    weight = at_point(body)
    if name in weight.free or not weight.ops <= {"num", "const", "sym", "add", "mul", "pow", "fn"}:
        return mean
    return Term("sum" if law.discrete else "int", (weight * law.term, law.lower, law.upper), POINT)
