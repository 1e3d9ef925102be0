"""Reading a row of factors: what is a call and what a product, and how far a sum, a logarithm or a slash reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.errors import Unread
from derive.meaning import calls, matrices, operators
from derive.meaning.survey import bracket_of
from derive.meaning.term import MINUS_ONE, ONE, Term, call, combined, number
from derive.notation.tree import EMPTY, Node, bare, group, members, total

if TYPE_CHECKING:
    from derive.meaning.reading import Reader

Items = tuple[Node, ...]


def read_sum(reader: Reader, terms: Items) -> Term:
    """Terms of a sum. In `Σ x_i + y_i` the operator may reach over later terms that use its index."""
    found = []
    for position, term in enumerate(terms):
        inner = term.args[0] if term.kind == "neg" else term
        place = (
            next((k for k, item in enumerate(inner.args) if item.is_("big", "sum")), None)
            if inner.kind == "product"
            else None
        )
        if place is not None and place + 1 < len(inner.args):
            index = operators.index_of(inner.args[place], inner.args[place + 1 :])
            users = [k for k in range(position + 1, len(terms)) if index not in reader.scope and _uses(terms[k], index)]
            if users and not reader.choose(terms, 2):
                first = Node("product", "", inner.args[place + 1 :])
                widened = inner.with_args(
                    *inner.args[: place + 1], group(total(first, *terms[position + 1 : users[-1] + 1]))
                )
                return read_sum(
                    reader,
                    (
                        *terms[:position],
                        term.with_args(widened) if term.kind == "neg" else widened,
                        *terms[users[-1] + 1 :],
                    ),
                )
        found.append(reader.term(term))
    return combined("add", found)


def _uses(node: Node, index: str) -> bool:
    """Whether an index is free in a tree."""
    if node.kind != "product":
        return node.is_("name", index) or any(_uses(part, index) for part in node.args)
    for position, item in enumerate(node.args):
        if operators.is_big(item) and operators.index_of(item, node.args[position + 1 :]) == index:
            return False
        if _uses(item, index):
            return True
    return False


def read_product(reader: Reader, items: Items) -> Term:
    if not items or items[0].kind == "op" or items[-1].kind == "op":
        raise Unread("an operator has nothing to act on", *((items[0].start, items[-1].end) if items else ()))
    signs = [k for k, item in enumerate(items) if item.kind in ("op", "bar")]
    if krons := signs and [k for k in signs if items[k].text == "kron"]:
        return Term("kron", (read_product(reader, items[: krons[-1]]), read_product(reader, items[krons[-1] + 1 :])))
    bars = signs and [k for k in signs if items[k].kind == "bar"]
    if bars:
        value = operators.evaluated(reader, Node("product", "", items[: bars[-1]]), *items[bars[-1]].args)
        rest = items[bars[-1] + 1 :]
        return value * read_product(reader, (Node("num", "1"), *rest)) if rest else value
    factors, position = [], 0
    while position < len(items):
        if items[position].is_("op", "/"):
            divisor, position = _divisor(reader, items, position + 1)
            factors.append(divisor**MINUS_ONE)
        else:
            factor, position = unit(reader, items, position + (items[position].kind == "op"))
            factors.append(factor)
    return combined("mul", factors)


def _divisor(reader: Reader, items: Items, position: int) -> tuple[Term, int]:
    """`1/2n` divides by 2n, or fairly by 2 alone."""
    divisor, end = unit(reader, items, position)
    if end < len(items) and items[end].kind != "op" and not reader.choose((items, position), 2):
        while end < len(items) and items[end].kind != "op":
            factor, end = unit(reader, items, end)
            divisor = divisor * factor
    return divisor, end


def unit(reader: Reader, items: Items, position: int) -> tuple[Term, int]:
    """The factor that starts at a position, and the position after it."""
    head, rest = items[position], items[position + 1 :]
    if operators.is_big(head):
        end = _reach(reader, head, rest)
        return operators.big(reader, head, rest[:end]), position + 1 + end
    if head.kind == "frac" and rest and operators.is_derivative_operator(reader, head):
        bracketed = len(rest) > 1 and rest[0].kind == "group" and rest[1].kind != "bar"
        end = 1 if bracketed and reader.choose((head, rest), 2) else len(rest)
        applied = operators.derivative(reader, head, rest[end > 1 and rest[0].kind == "op" : end])
        if applied is not None:
            return applied, position + 1 + end
    if _function_of(head).kind == "fn":
        value, taken = _function(reader, head, rest)
        return value, position + 1 + taken
    if rest and (called := matrices.read_function(reader, head, rest[0]) or calls.read_call(reader, head, rest[0])):
        return called, position + 2
    if rest and _is_mixed_number(head, rest[0]) and not reader.choose((head, rest[0]), 2):
        return reader.term(head) + reader.term(rest[0]), position + 2
    if rest and head.kind == rest[0].kind == "num":
        raise Unread("two numbers stand side by side", head.start, rest[0].end)
    return reader.term(head), position + 1


def _is_mixed_number(whole: Node, part: Node) -> bool:
    return whole.text.isdigit() and part.kind == "frac" and all(side.text.isdigit() for side in part.args)


def _reach(reader: Reader, head: Node, rest: Items) -> int:
    """How many of the factors after a big operator are under it."""
    index = operators.index_of(head, rest)
    end = len(rest)
    for position, item in enumerate(rest):
        if position and operators.is_big(item) and operators.index_of(item, rest[position + 1 :]) == index:
            end = position
            while end > 1 and (rest[end - 1].kind in ("op", "fn")):
                end -= 1
            break
    if not head.is_("big", "sum"):
        last = max((k + 1 for k in range(end) if _uses(rest[k], index)), default=end)
        # It may also stop at a dot, though the factors before that be free of the index.
        free = last if any(_uses(item, index) for item in rest[:end]) else 1
        dot = next((k for k in range(free, end) if rest[k].is_("op", "*")), end)
        ends = list(dict.fromkeys((end, last, dot)))
        return ends[reader.choose((head, rest), len(ends))]
    return end


def _function_of(head: Node) -> Node:
    while head.kind in ("pow", "sub"):
        head = head.args[0]
    return head


def _function(reader: Reader, head: Node, rest: Items) -> tuple[Term, int]:
    """A named function, with its power or base, on its argument; and how many factors that took."""
    if not rest or rest[0].kind == "op":
        raise Unread(f"`{_function_of(head).text}` has no argument", head.start, head.end)
    if head.kind == "pow":
        if bare(head.args[1]).kind == "neg" and head.args[0].is_("fn", "sin", "cos", "tan"):
            return _function(reader, Node("fn", f"a{head.args[0].text}"), rest)
        if bare(head.args[1]).kind == "neg" and head.args[0].is_("fn", "erf", "erfc", "logit"):
            return _function(reader, Node("fn", f"{head.args[0].text}inv"), rest)
        value, taken = _function(reader, head.args[0], rest)
        return value ** reader.term(head.args[1]), taken
    if head.kind == "sub":
        if not head.args[0].is_("fn", "log"):
            raise Unread(f"the subscript of `{head.args[0].text}` is not read", head.start, head.end)
        value, taken = _function(reader, head.args[0], rest)
        return value / call("log", reader.term(head.args[1])), taken
    bracket = bracket_of(rest[0])
    if bracket.is_("group", "()", "[]", "{}") and rest[0].kind != "factorial":
        if rest[0] is bracket or head.text != "log" or reader.choose((head, rest[0]), 2):
            value = _named(head, [reader.term(argument) for argument in members(bracket.args[0])])
            return calls.with_postfixes(reader, value, rest[0]), 1
        return _named(head, [reader.term(rest[0])]), 1
    argument, taken = unit(reader, rest, 0)
    run = taken
    while run < len(rest) and rest[run].kind not in ("op", "big", "int") and _function_of(rest[run]).kind != "fn":
        run += 1
    if run > taken and head.text != "sqrt" and not reader.choose((head, rest), 2):
        argument, taken = read_product(reader, rest[:run]), run
    is_open = head.text == "log" and (*rest, EMPTY)[taken].kind in ("big", "int")
    if is_open and reader.choose((head, rest, "over"), 2):
        argument, taken = read_product(reader, rest), len(rest)
    if (*rest, EMPTY)[taken].is_("op", "/") and head.text == "log" and reader.choose((head, rest, "/"), 2):
        divisor, taken = unit(reader, rest, taken + 1)
        argument = argument / divisor
    return _named(head, [argument]), taken


def _named(head: Node, arguments: list[Term]) -> Term:
    function, first = {"choose": "binomial"}.get(head.text, head.text), arguments[0]
    if function not in ("max", "min") and len(arguments) != (2 if function in ("binomial", "polygamma") else 1):
        raise Unread(f"`{function}` does not take {len(arguments)} arguments", head.start, head.end)
    if function in ("max", "min") and len(arguments) == 1:
        raise Unread(f"what `{function}` runs over is not stated", head.start, head.end)
    match function:
        case "sqrt":
            return first ** (ONE / number(2))
        case "logitinv":
            return ONE / (ONE + call("exp", -first))
        case "erfinv" | "erfcinv":
            return call("erfinv", first if function == "erfinv" else ONE - first)
        case "logit":
            return call("log", first / (ONE - first))
        case "digamma" | "trigamma":
            return call("polygamma", number(function == "trigamma"), first)
    return call(function, *arguments)
