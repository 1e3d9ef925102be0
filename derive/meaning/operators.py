"""Reading the operators that bind a variable: sums, products, limits, integrals, derivatives and evaluation bars."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.errors import Unread
from derive.meaning import extents
from derive.meaning.names import call_parts, symbol_name
from derive.meaning.signatures import GENERIC_LETTERS
from derive.meaning.term import INFINITY, ONE, TWO, ZERO, Term, combined, compare, number, sym
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node, bare, members, num, substitute
from derive.notation.vocabulary import UPRIGHT_D

if TYPE_CHECKING:
    from derive.meaning.reading import Reader

Items = tuple[Node, ...]
_DIFFERENTIALS = ("d", UPRIGHT_D, "partial")


def is_big(item: Node) -> bool:
    return item.kind == "big" or (item.kind == "sub" and item.args[0].is_("fn", "max", "min"))


def index_of(head: Node, body: Items) -> str:
    return extents.indices_of(head, body)[0]


def big(reader: Reader, head: Node, body: Items) -> Term:
    indices, inner = extents.indices_of(head, body), Node("product", "", body)
    if head.is_("big", "lim"):
        return _limit(reader, head, indices[0], inner)
    if head.is_("big", "sum", "prod"):
        return extents.over(reader, head, inner, indices)
    ends = head.args if head.kind == "big" else (head.args[1], EMPTY)
    run = extents.over(reader, Node("big", "prod", ends, head.start, head.end), inner, indices)
    each, lower, upper = run.args
    if head.is_("big", "bigcap"):
        return compare(run, "=", ONE)
    if head.is_("big", "bigcup"):
        return compare(Term("prod", (Term("not", (each,)), lower, upper), run.data), "=", ZERO)
    if lower != ONE or each.op == "cases" or len(indices) > 1:
        raise Unread("the range of this maximum is not read", head.start, head.end)
    return Term("order", (each, upper, upper if head.args[0].text == "max" else ONE), run.data)


def _limit(reader: Reader, head: Node, variable: str, body: Node) -> Term:
    below, *provisos = members(head.args[0])
    if below.kind != "rel" or below.signs != ("to",):
        raise Unread("this limit does not say what tends to what", head.start, head.end)
    target, side = below.args[2], 0
    if target.kind == "pow" and target.args[1].is_("op", "+", "-"):
        target, side = target.args[0], 1 if target.args[1].text == "+" else -1
    point = reader.term(target)
    with reader.binding(variable) as bound:
        limit = Term("lim", (reader.term(body), point, number(side)), bound)
    return Term("within", (limit, combined("and", [reader.term(p) for p in provisos]))) if provisos else limit


def integral(reader: Reader, node: Node) -> Term:
    lower, upper, body, written = node.args
    if written == EMPTY:
        body, written = _differential_inside(body)
    variable = symbol_name(written)
    if variable is None and written.kind == "group":
        return _stieltjes(reader, node.with_args(lower, upper, body, written))
    if variable is None:
        raise Unread("the integral does not name its variable", node.start, node.end)
    if lower.kind == "rel" and lower.signs == ("=",):
        lower = lower.args[2]
    met = reader.densities_met
    with reader.binding(variable) as bound:
        integrand = reader.term(body)
        inside = [reader.term(part) for part in extents.within_region(reader, written, lower)] if upper == EMPTY else []
    if upper != EMPTY and lower != EMPTY:
        return Term("int", (integrand, reader.term(lower), reader.term(upper)), bound)
    if upper != EMPTY:
        raise Unread("the region of this integral is not read", node.start, node.end)
    if lower == EMPTY and reader.densities_met == met and not _has_density(reader, integrand):
        return Term("antiderivative", (Term("at", (integrand, reader.term(written)), bound),), variable)
    integrand = Term("cases", (integrand, inside[0], ZERO, ONE)) if inside else integrand
    is_line = lower.is_("name", "ℝ") or (inside and not inside[0].has("member"))
    if is_line or extents.law_of(reader, variable, body) or _is_cut_to_support(integrand, bound):
        return Term("int", (integrand, -INFINITY, INFINITY), bound)
    return Term("setint", (integrand,), bound)


def _is_cut_to_support(integrand: Term, variable: str) -> bool:
    return any(
        part.op in ("within", "normal") and variable in part.args[0].free for part in integrand.walk()
    ) and not integrand.has("density")


def _stieltjes(reader: Reader, node: Node) -> Term:
    """∫ g d(2x), between limits for x."""
    lower, upper, body, written = node.args
    letters = [part.text for part in written.walk() if part.kind == "name"]
    variable = next((letter for letter in "xyzutsvw" if letter in letters), None)
    if variable is None or EMPTY in (lower, upper):
        raise Unread("the integral does not name its variable", node.start, node.end)
    with reader.binding(variable) as bound:
        integrand = reader.term(body) * Term("diff", (reader.term(written), sym(bound), ONE), bound)
    return Term("int", (integrand, reader.term(lower), reader.term(upper)), bound)


def _has_density(reader: Reader, integrand: Term) -> bool:
    calls = (part.data for part in integrand.walk() if part.op == "apply")
    return any(function in GENERIC_LETTERS or reader.facts.functions.get(function) == "density" for function in calls)


def _differential_inside(body: Node) -> tuple[Node, Node]:
    """∫ dx/x, and ∫ g d(x + μ)"""
    if (
        body.kind == "product"
        and len(body.args) > 2
        and body.args[-2].is_("name", "d", UPRIGHT_D)
        and body.args[-1].kind == "group"
    ):
        return body.with_args(*body.args[:-2]), body.args[-1]
    if body.kind == "frac" and body.args[0].kind == "product":
        *factors, sign, variable = body.args[0].args
        if sign.is_("name", *_DIFFERENTIALS):
            return body.with_args(Node("product", "", tuple(factors) or (num(1),)), body.args[1]), variable
    return body, EMPTY


def _factors(node: Node) -> Items:
    return node.args if node.kind == "product" else (node,)


def _differential_order(reader: Reader, node: Node) -> int:
    """1 for d, 2 for d², and 0 for anything else."""
    base, order = node.args if node.kind == "pow" else (node, num(1))
    is_sign = base.is_("name", *_DIFFERENTIALS) and order.text.isdigit()
    return int(order.text) if is_sign and (base.text != "d" or "d" not in reader.scope) else 0


def _symbolic_order(fraction: Node) -> tuple[Node, Node] | None:
    """The order and the variable of dⁿ/dtⁿ."""
    top, bottom = _factors(fraction.args[0])[0], _factors(bare(fraction.args[1]))
    if top.kind != "pow" or not top.args[0].is_("name", *_DIFFERENTIALS) or top.args[1].kind == "num":
        return None
    is_alike = len(bottom) == 2 and bottom[0] == top.args[0] and bottom[1].kind == "pow"
    return (top.args[1], bottom[1].args[0]) if is_alike and bottom[1].args[1] == top.args[1] else None


def is_derivative_operator(reader: Reader, fraction: Node) -> bool:
    is_alone = fraction.args[0].kind != "product"
    return bool(_differential_order(reader, fraction.args[0]) or (is_alone and _symbolic_order(fraction)))


def derivative(reader: Reader, fraction: Node, operand: Items) -> Term | None:
    """d/dx on an operand, or dy/dx. None if the fraction is no derivative."""
    top, bottom = _factors(fraction.args[0]), _factors(bare(fraction.args[1]))
    order, operand = _differential_order(reader, top[0]), (*top[1:], *operand)
    if operand and (found := _symbolic_order(fraction)) and (variable := symbol_name(found[1])):
        times, point = map(reader.term, found)
        with reader.binding(variable) as bound:
            return Term("diff", (reader.term(Node("product", "", operand)), point, times), bound)
    if (
        not order
        or not operand
        or len(bottom) % 2
        or any(_differential_order(reader, sign) != 1 for sign in bottom[::2])
    ):
        return None
    if top[0].is_("name", "d") and reader.is_known("d") and len(top) > 1:
        return None
    variables: list[Node] = []
    for written in bottom[1::2]:
        repeated = written.kind == "pow" and written.args[1].text.isdigit() and order > len(bottom) // 2
        variables += [bare(written.args[0])] * min(int(written.args[1].text), 9) if repeated else [bare(written)]
    if len(variables) != order:
        raise Unread("the orders of this derivative do not agree", fraction.start, fraction.end)
    return _differentiate(reader, Node("product", "", operand), variables)


def _differentiate(reader: Reader, body: Node, variables: list[Node]) -> Term:
    if not variables:
        return reader.term(body)
    written = variables[0]
    if written.kind == "pow" and written.args[1].is_("name", "T", "top"):
        return Term("transpose", (_differentiate(reader, body, [written.args[0], *variables[1:]]),))
    squared = written.kind == "pow" and written.args[1].is_("num", "2")
    letter = written.args[0] if squared else written
    variable = symbol_name(letter)
    # dℓ(θ̂)/dθ is the derivative at θ̂.
    if _is_call_at(body, hatted := _hatted(letter)) and letter not in substitute(body, {hatted: EMPTY}).walk():
        letter, variable = hatted, symbol_name(hatted)
    if variable is None:
        raise Unread(f"a derivative by `{plain(written)}` is not read", written.start, written.end)
    point = reader.term(letter)
    order = 1 if squared else next((k for k, other in enumerate(variables) if other != written), len(variables))
    with reader.binding(variable) as bound:
        slope = Term("diff", (_differentiate(reader, body, variables[order:]), point, number(order)), bound)
    return slope / (TWO * point) if squared else slope


def _hatted(letter: Node) -> Node:
    return (
        letter.with_args(_hatted(letter.args[0]), letter.args[1])
        if letter.kind == "sub"
        else Node("accent", "hat", (letter,))
    )


def _is_call_at(body: Node, point: Node) -> bool:
    parts = call_parts(body)
    return parts is not None and any(point in argument.walk() for argument in parts[1])


def evaluation_bracket(reader: Reader, node: Node) -> Term | None:
    """[F(x)]_a^b, or a bar with one or two values."""
    scripted, upper = node.args if node.kind == "pow" else (node, EMPTY)
    if scripted.kind == "sub" and scripted.args[0].kind == "group":
        if scripted.args[0].text in ("[]", ".|", ".]") or upper != EMPTY or scripted.args[1].kind == "rel":
            return evaluated(reader, scripted.args[0].args[0], scripted.args[1], upper)
    return None


def evaluated(reader: Reader, body: Node, lower: Node, upper: Node) -> Term:
    named = [end.args[0] for end in (lower, upper) if end.kind == "rel" and end.signs == ("=",)]
    ends = [reader.term(end.args[2] if end.kind == "rel" else end) for end in (lower, upper) if end != EMPTY]
    variable = symbol_name(named[0]) if named else _evaluated_variable(reader, body, ends)
    if variable is None or (len(ends) == 1 and not named):
        raise Unread("the bar does not say which variable takes the value", body.start, body.end)
    with reader.binding(variable) as bound:
        inner = reader.term(body)
    if len(ends) == 1:
        return Term("at", (inner, ends[0]), bound)
    return Term("lim", (inner, ends[1], -ONE), bound) - Term("lim", (inner, ends[0], ONE), bound)


def _evaluated_variable(reader: Reader, body: Node, ends: list[Term]) -> str | None:
    taken = {symbol for end in ends for symbol in end.free}
    present = sorted({part.text for part in body.walk() if part.kind == "name"} - taken - {"e", "pi", "Gamma", "infty"})
    likely = [letter for letter in "xyuztswvr" if letter in present and letter not in reader.scope] or present
    return likely[reader.choose(body, len(likely))] if likely else None


def at_point(variable: str, body: Term, point: Term) -> Term:
    return body if point == sym(variable) else Term("at", (body, point), variable)
