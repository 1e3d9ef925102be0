"""The chance of an event as one sum or integral, where the facts prove that it is one stretch of a variable's support.

`regions` covers more events, but trusts probes, so nothing that it finds is a proof.
"""

import sympy

from derive.algebra.equations import roots
from derive.algebra.expectations import Randomness
from derive.algebra.forms import separated
from derive.algebra.normal import is_zero
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Ranked
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative
from derive.meaning.symbolic import to_sympy
from derive.meaning.term import Term, conjuncts


def as_stretch(mean: Term, randomness: Randomness, signs: Signs) -> Expr | None:
    """The mean of some inequalities joined by `and`, each strictly monotone in the one variable that they share."""
    parts, (averaged, given) = conjuncts(mean.args[0]), mean.data
    if given or not all(part.op == "cmp" and part.data in ("<", "<=") for part in parts) or mean.args[0].has("mean"):
        return None
    gaps = [to_sympy(part.args[0] - part.args[1]) for part in parts]
    leaves = {leaf for gap in gaps for leaf in randomness.leaves(gap)}
    if len(leaves) != 1 or any(has(gap, sympy.Sum, sympy.Product, sympy.Integral, Ranked) for gap in gaps):
        return None
    name = str(randomness.name_of(leaf := leaves.pop()))
    law = randomness.setting.densities.get(name)
    if law is None or law.space or name not in averaged or randomness.ancestors(name):
        return None
    x, support = randomness.point(name), randomness.support(name)
    if any(has(gap, x) for gap in gaps) or not all(
        end.is_infinite or signs.is_integer(end) for end in support * law.discrete
    ):
        return None
    ends = list(support)
    for part, gap in zip(parts, gaps, strict=True):
        found = _crossing(build.put(gap, {leaf: x}), x, support, signs, law.discrete)
        if found is None or (law.discrete and not signs.is_integer(found[0])):
            return None
        root, rises = found
        edge = root + (-1 if rises else 1) * (law.discrete and part.data == "<")
        if _in_order(signs, ends[1], edge) if rises else _in_order(signs, edge, ends[0]):
            # An earlier inequality implies this one.
            continue
        if not (_in_order(signs, ends[0], edge) and _in_order(signs, edge, ends[1])):
            return None
        ends[rises] = edge
    return build.operation(sympy.Sum if law.discrete else sympy.Integral, randomness.density(name, x), (x, *ends))


def _in_order(signs: Signs, lower: Expr, upper: Expr) -> bool:
    if lower == -sympy.oo or upper == sympy.oo:
        return True
    gap = build.difference(upper, lower)
    return not has(gap, sympy.oo, -sympy.oo, sympy.zoo) and signs.nonnegative(gap)


def _crossing(gap: Expr, x: Expr, support: tuple[Expr, Expr], signs: Signs, whole: bool) -> tuple[Expr, bool] | None:
    """The one zero in the support of a smooth and strictly monotone function, and whether that rises."""
    inside = signs.between(x, *support, whole)
    bases = [part.base for part in atoms(gap, sympy.Pow) if not (part.exp.is_Integer and part.exp > 0)]
    bases += [part.args[0] for part in atoms(gap, sympy.log)]
    is_elementary = all(isinstance(part, sympy.exp | sympy.log) for part in atoms(gap, sympy.Function) if has(part, x))
    if has(gap, sympy.oo, -sympy.oo) or not is_elementary or not all(inside.positive(b) for b in bases if has(b, x)):
        return None
    slope = derivative(gap, x)
    rises = inside.positive(slope)
    if not rises and not inside.positive(-slope):
        return None
    for root in roots(gap, x, inside):
        is_real = all(signs.nonnegative(p.base) for p in atoms(root, sympy.Pow) if not p.exp.is_Integer)
        is_real &= all(signs.positive(part.args[0]) for part in atoms(root, sympy.log)) and not has(root, sympy.I)
        if is_real and _in_order(signs, support[0], root) and _in_order(signs, root, support[1]):
            if is_zero(build.put(separated(gap, inside), {x: root}), signs):
                return root, rises
    return None
