"""Refusing a number in a model that is too large to work with, before anything tries to."""

import math
from contextlib import suppress
from decimal import Decimal

from derive import settings
from derive.errors import InputError
from derive.meaning.facts import Facts
from derive.meaning.names import name_tree
from derive.notation.tree import Node, bare, group

LARGEST_FACTORIAL = _MOST_VALUES = 1_000_000


def refuse_vast(formula: Node, typed: Node) -> Node:
    """The formula, unless it is a power or a factorial past a limit. The message points at what was `typed`."""
    is_gamma = formula.kind == "product" and formula.args[0].text == "Gamma"
    if (is_gamma or formula.kind == "factorial") and (_value(formula.args[-1]) or 0) > LARGEST_FACTORIAL:
        raise InputError(f"this is a factorial of more than the limit, {LARGEST_FACTORIAL:,}", typed.start, typed.end)
    # SymPy leaves a power of e as it is, so only a tower of them is too large.
    is_modest = (
        formula.kind == "pow"
        and formula.args[0].is_("name", "e")
        and abs(_value(formula.args[1]) or Decimal(0)) < 10**18
    )
    if formula.kind == "pow" and not is_modest and _digits(*map(_value, formula.args)) > settings.MAX_NUMBER_DIGITS:
        raise InputError(
            f"this number passes the limit of {settings.MAX_NUMBER_DIGITS:,} digits", typed.start, typed.end
        )
    if formula.kind == "pow" and _swells(bare(formula.args[0]), _value(formula.args[1])):
        raise InputError(
            f"this power of a sum passes the limit of {settings.MAX_EXPANDED_POWER}", typed.start, typed.end
        )
    return formula


def refuse_vast_definitions(facts: Facts) -> None:
    """The limits hold of a model with its definitions written out, too."""
    bodies = {name_tree(key[:-2]): found.body for key, found in facts.definitions.items() if key.endswith("/0")}
    written: dict[Node, tuple[Node, int]] = {}

    def written_out(tree: Node) -> tuple[Node, int]:
        """With its length."""
        if tree in bodies and tree not in written:
            # One that is defined by way of itself stops here.
            written[tree] = tree, 1
            body, length = written_out(bodies[tree])
            written[tree] = group(body), length
        if tree in written or not tree.args:
            return written.get(tree, (tree, 1))
        parts = [written_out(part) for part in tree.args]
        if (length := 1 + sum(own for _, own in parts)) > settings.MAX_FORMULA_CHARACTERS:
            limit = f"{settings.MAX_FORMULA_CHARACTERS:,} characters"
            raise InputError(f"with its definitions written out, the model is longer than the limit of {limit}")
        return refuse_vast(tree.with_args(*(part for part, _ in parts)), tree), length

    for tree in (*bodies, *facts.conditions) if bodies else ():
        written_out(tree)


def refuse_long_range(lower: Node, upper: Node) -> None:
    """A user's own mass function is added up term by term, to see that it totals 1."""
    first, last = _value(lower), _value(upper)
    if first is not None and last is not None and last - first > _MOST_VALUES:
        raise InputError(
            f"the sum over this support passes the limit of {_MOST_VALUES:,} terms; end it at `oo` or a letter"
        )


def _digits(base: Decimal | None, exponent: Decimal | None) -> Decimal:
    return abs(exponent * abs(base).log10()) if base and exponent else Decimal(0)


def _swells(base: Node, exponent: Decimal | None) -> bool:
    """A high power of three or more unknown terms. With fewer, as in (1 - p - q)^5000, it is an ordinary kernel."""
    unknown = sum(_value(term) is None for term in base.args) if base.kind == "add" else 0
    return unknown > 2 and (exponent or 0) > settings.MAX_EXPANDED_POWER


def _value(node: Node) -> Decimal | None:
    """Roughly, of plain arithmetic on numerals. Its parts have passed the limits already."""
    with suppress(ArithmeticError):
        if node.kind == "num":
            return +Decimal(node.text)
        if node.is_("name", "e"):
            return Decimal(math.e)
        parts = [_value(part) for part in node.args if not part.is_("op", "*")]
        values = [part for part in parts if part is not None]
        if values and len(values) == len(parts):
            match node.kind:
                case "group":
                    return values[0]
                case "neg":
                    return -values[0]
                case "add":
                    return sum(values, Decimal(0))
                case "product":
                    return math.prod(values, start=Decimal(1))
                case "frac":
                    return values[0] / values[1]
                case "pow":
                    return values[0] ** values[1]
                case "factorial" if 0 <= values[0] <= LARGEST_FACTORIAL:
                    return Decimal(math.lgamma(values[0] + 1)).exp()
    return None
