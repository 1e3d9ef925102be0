"""Reading the operators that bind a variable: sums, products, limits, integrals, derivatives and evaluation bars."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.errors import Unread
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.term import INFINITY, ONE, TWO, ZERO, Term, number, sym
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node, bare, name, num
from derive.notation.vocabulary import UPRIGHT_D

if TYPE_CHECKING:
    from derive.meaning.reading import Reader

Items = tuple[Node, ...]
_DIFFERENTIALS = ("d", UPRIGHT_D, "partial")


def is_big(item: Node) -> bool:
    return item.kind == "big" or (item.kind == "sub" and item.args[0].is_("fn", "max", "min"))


def index_of(head: Node, body: Items) -> str:
    """The variable that a big operator runs over; for a bare Σ, the first index letter under it."""
    below = head.args[0] if head.kind == "big" else head.args[1]
    if below.kind == "rel":
        below = below.args[2 if len(below.args) == 5 else 0]
    if found := symbol_name(below):
        return found
    scripts = [part.args[1] for item in body for part in item.walk() if part.kind == "sub"]
    return next((letter.text for script in scripts for letter in script.walk() if letter.text in INDEX_LETTERS), "i")


def big(reader: Reader, head: Node, body: Items) -> Term:
    index, inner = index_of(head, body), Node("product", "", body)
    if head.is_("big", "lim"):
        return _limit(reader, head, index, inner)
    lower, upper = _range(reader, head, index, inner)
    with reader.binding(index, index=True) as bound:
        summand = reader.term(inner)
    if head.kind == "sub":
        if lower != ONE:
            raise Unread("the range of this maximum is not read", head.start, head.end)
        return Term("order", (summand, upper, upper if head.args[0].text == "max" else ONE), bound)
    return Term(head.text, (summand, lower, upper), bound)


def _range(reader: Reader, head: Node, index: str, body: Node) -> tuple[Term, Term]:
    below, above = head.args if head.kind == "big" else (head.args[1], EMPTY)
    if below.kind == "rel" and below.signs == ("=",) and above != EMPTY:
        return reader.term(below.args[2]), reader.term(above)
    if below.kind == "rel" and below.signs == ("<=", "<="):
        return reader.term(below.args[0]), reader.term(below.args[4])
    if below.kind == "rel" and below.signs == (">=",):
        return reader.term(below.args[2]), INFINITY
    lists = [
        base
        for part in body.walk()
        if part.kind == "sub" and name(index) in part.args[1].walk() and (base := symbol_name(part.args[0]))
    ]
    if below.kind in ("name", "empty", "num") and lists:
        sized = next((base for base in lists if reader.survey.indexed.get(base)), lists[0])
        return reader.term(below) if below.kind == "num" else ONE, reader.size_of(
            sized
        ) if above == EMPTY else reader.term(above)
    if below == above == EMPTY and reader.survey.indexed:
        return ONE, reader.size_of(next(iter(reader.survey.indexed)))
    raise Unread("the range of this sum or product is not stated", head.start, head.end)


def _limit(reader: Reader, head: Node, variable: str, body: Node) -> Term:
    below = head.args[0]
    if below.kind != "rel" or below.signs != ("to",):
        raise Unread("this limit does not say what tends to what", head.start, head.end)
    target, side = below.args[2], 0
    if target.kind == "pow" and target.args[1].is_("op", "+", "-"):
        target, side = target.args[0], 1 if target.args[1].text == "+" else -1
    point = reader.term(target)
    with reader.binding(variable) as bound:
        return Term("lim", (reader.term(body), point, number(side)), bound)


def integral(reader: Reader, node: Node) -> Term:
    lower, upper, body, written = node.args
    if written == EMPTY:
        body, written = _differential_inside(body)
    variable = symbol_name(written)
    if variable is None:
        raise Unread("the integral does not name its variable", node.start, node.end)
    if lower.kind == "rel" and lower.signs == ("=",):
        lower = lower.args[2]
    with reader.binding(variable) as bound:
        integrand = reader.term(body)
    if lower.is_("name", "ℝ") or (lower == upper == EMPTY and _has_density(reader, integrand)):
        return Term("int", (integrand, -INFINITY, INFINITY), bound)
    if lower == upper == EMPTY:
        return Term("antiderivative", (Term("at", (integrand, reader.term(written)), bound),), variable)
    if EMPTY in (lower, upper):
        raise Unread("the region of this integral is not read", node.start, node.end)
    return Term("int", (integrand, reader.term(lower), reader.term(upper)), bound)


def _has_density(reader: Reader, integrand: Term) -> bool:
    return any(part.op == "apply" and reader.facts.functions.get(part.data) == "density" for part in integrand.walk())


def _differential_inside(body: Node) -> tuple[Node, Node]:
    """∫ dx/x"""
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


def is_derivative_operator(reader: Reader, fraction: Node) -> bool:
    return bool(_differential_order(reader, fraction.args[0]))


def derivative(reader: Reader, fraction: Node, operand: Items) -> Term | None:
    """d/dx on an operand, or dy/dx. None if the fraction is no derivative."""
    top, bottom = _factors(fraction.args[0]), _factors(bare(fraction.args[1]))
    order, operand = _differential_order(reader, top[0]), (*top[1:], *operand)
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
    squared = written.kind == "pow" and written.args[1].is_("num", "2")
    variable = symbol_name(written.args[0] if squared else written)
    if variable is None:
        raise Unread(f"a derivative by `{plain(written)}` is not read", written.start, written.end)
    point = reader.term(written.args[0] if squared else written)
    order = 1 if squared else next((k for k, other in enumerate(variables) if other != written), len(variables))
    with reader.binding(variable) as bound:
        slope = Term("diff", (_differentiate(reader, body, variables[order:]), point, number(order)), bound)
    return slope / (TWO * point) if squared else slope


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


def sample_statistic(reader: Reader, node: Node) -> Term | None:
    """The sample mean, with or without its size as a subscript, and the order statistic X_(k)."""
    inner, script = node.args if node.kind == "sub" else (node, EMPTY)
    if inner.kind == "accent" and inner.args[0].kind == "sub" and script == EMPTY:
        inner, script = inner.with_args(inner.args[0].args[0]), inner.args[0].args[1]
    is_mean = inner.is_("accent", "bar")
    base = symbol_name(inner.args[0] if is_mean else inner)
    if base is None or base not in reader.survey.indexed or not (is_mean or script.is_("group", "()")):
        return None
    size = reader.size_of(base)
    if is_mean and script != EMPTY:
        if script.kind not in ("name", "add") or script.text in INDEX_LETTERS:
            return None
        size = reader.term(script)
    with reader.binding("i", index=True) as bound:
        item = reader.term(Node("sub", "", (name_tree(base), name("i"))))
    return (
        Term("sum", (item, ONE, size), bound) / size
        if is_mean
        else Term("order", (item, size, reader.term(script)), bound)
    )


def at_point(variable: str, body: Term, point: Term) -> Term:
    return body if point == sym(variable) else Term("at", (body, point), variable)


def limit_side(term: Term) -> int:
    return 0 if term.args[2] == ZERO else 1 if term.args[2] == ONE else -1
