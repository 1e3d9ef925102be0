"""How strongly a failing step shows a slip, as against something that the document said and we did not understand."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive import settings
from derive.homework import shapes
from derive.homework.diagnosis import REVERSED, diverges, mending
from derive.homework.edits import Edit, edits
from derive.homework.rewriting import occurrences
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation
from derive.judge.verdicts import holds
from derive.meaning.names import symbol_name, symbols_in
from derive.meaning.statements import depends_on
from derive.notation.tree import Node, negative, num

_FEW_SYMBOLS = 5
_OF_THE_PEN = re.compile("sign|factor of [2n]|exponent|wrong number|lost square|a power|by one|twice|inverse")


def is_near_miss(weighing: Weighing) -> bool:
    """Whether a slip of the pen accounts for the step. Within a sum it may not, since the sum may be known to be 0."""
    if isinstance(weighing.claim, Relation) and weighing.claim.sign in REVERSED:
        return False
    return any(_is_of_the_pen(mending(way), way) for way in _both_ways(weighing))


def _both_ways(weighing: Weighing) -> Iterator[Weighing]:
    """The step, and that with its sides exchanged, since the slip may be on the left."""
    yield weighing
    claim = weighing.claim
    if isinstance(claim, Relation) and claim.sign == "=" and not shapes.is_name(claim.left):
        turned = replace(weighing, claim=replace(claim, left=claim.right, right=claim.left))
        yield from [turned] * (turned.first.kind == "wrong")


def is_miscopied(before: Node, after: Node) -> bool:
    """Whether one formula is another, copied with one slip that puts no symbol for another."""
    candidates = islice(edits(after, before), settings.MAX_EDITS)
    return any(edit.applied(after) == before and "symbol" not in edit.kind for edit in candidates)


def speaks_for_itself(weighing: Weighing, repeats: bool = False) -> bool:
    """Whether a small edit mends the step, and is unlikely to do so by chance.

    A step that rests on an unread remark seldom has such an edit. It has one most often where a law was misread, or
    where plain numbers leave many to choose from. With `repeats`, the right side is meant to say the left again.
    """
    sides, claim = weighing.sides, weighing.claim
    left, right = shapes.symbols(sides.left), shapes.symbols(sides.right)
    if not (left or right):
        return True
    if not isinstance(claim, Relation):
        return left == right and is_near_miss(weighing)
    if claim.sign in REVERSED:
        return left == right and not sides.random and holds(weighing.facts, replace(claim, sign=REVERSED[claim.sign]))
    if sides.random & weighing.scope.having("worded") or diverges(weighing):
        return False
    # Nobody writes a line to change nothing, so the one change that it makes is meant.
    if not repeats and (is_miscopied(sides.left, sides.right) or is_miscopied(sides.right, sides.left)):
        return False
    edit = mending(weighing)
    if edit and edit.kind == "a sign":
        return True
    if weighing.has_unknown_functions:
        return bool(right) and _is_of_the_pen(edit, weighing)
    if is_near_miss(weighing) and (right or not sides.random):
        return True
    if left == right or (sides.terms[0].free == sides.terms[1].free and not sides.random):
        edit = mending(weighing, True)
        if edit is None and left == right:
            edit = next(filter(None, map(mending, _both_ways(weighing))), None)
        return hides_nothing(edit, weighing)
    return False


def may_be_meant(weighing: Weighing) -> bool:
    """Whether even a change of sign may be right: it is a short statement about matrices, or part of it is 0."""
    sides = weighing.sides.left, weighing.sides.right
    # Only equations that no world met can have been overlooked.
    zeros = [e for e in weighing.scope.ledger if not e.held and (e.right.args or (e.right,))[0].is_("num", "0")]
    keys = {
        equation.key for equation in zeros if equation.right.kind in ("num", "sub") and equation.standing != "supposed"
    }
    if any(occurrences(side, keys) for side in sides):
        return True
    is_short = all(len(list(symbols_in(side))) <= _FEW_SYMBOLS for side in sides)
    transposed = (part.args[0] for side in sides for part in side.walk() if shapes.is_transposed(part))
    return is_short and any(letter[0].isupper() for part in transposed for letter in shapes.symbols(part))


def hides_nothing(edit: Edit | None, weighing: Weighing) -> bool:
    """Whether there is an edit, and no usual reason for which the step might hold without it."""
    if edit is None or edit.kind == "a lost term" or _has_a_void(edit.applied(weighing.sides.right)):
        return False
    if shapes.symbols(edit.old) & weighing.scope.murky and "symbol" in edit.kind:
        return False
    # Variables that have one law may stand for each other, and an indicator is its own square.
    is_of_a_variable = "symbol" in edit.kind or (
        _is_of_a_power(edit) and shapes.symbols(edit.old) & weighing.sides.random
    )
    return not (weighing.sides.random and is_of_a_variable) and _keeps_matrices(edit, weighing)


def _has_a_void(tree: Node) -> bool:
    """A factor 0, or a − a: the edit has only struck out a term."""
    return any(
        (part.kind == "add" and part.args[1:] == (negative(part.args[0]),))
        or (part.kind == "product" and num(0) in part.args)
        for part in tree.walk()
    )


def _is_of_a_power(edit: Edit) -> bool:
    return bool(re.search("square|power", edit.kind))


def _keeps_matrices(edit: Edit, weighing: Weighing) -> bool:
    """A matrix may drop out of a product by being a projection, or orthogonal."""
    old, new = Counter(symbols_in(edit.old)), Counter(symbols_in(edit.new))
    changed = old if _is_of_a_power(edit) else (old - new) + (new - old)
    return not any(_is_matrix(name, weighing) for name in changed)


def _is_matrix(name: str, weighing: Weighing) -> bool:
    return weighing.scope.arrays.get(name) == "matrix" or (weighing.has_arrays and name[0].isupper())


def _is_of_the_pen(edit: Edit | None, weighing: Weighing) -> bool:
    # With a 0 put in, too much comes out right.
    if edit is None or edit.new.is_("num", "0"):
        return False
    if any(part.kind == "big" for part in edit.old.walk()) or shapes.moments(edit.old):
        return False
    # A matrix or an indicator may well be its own square.
    is_matrix = edit.old.kind != "sub" and any(_is_matrix(name, weighing) for name in shapes.symbols(edit.old))
    is_random = depends_on(weighing.facts, edit.old) & weighing.sides.random or (
        weighing.sides.random and not shapes.symbols(edit.old)
    )
    if _is_of_a_power(edit) and (is_random or is_matrix):
        return False
    # a_0 for a_n is a slip only if one is defined from the other, so that they are known to differ.
    names = {symbol_name(edit.old), symbol_name(edit.new)}
    are_kin = None not in names and any(names <= depends_on(weighing.facts, node) for node in (edit.old, edit.new))
    return bool(_OF_THE_PEN.search(edit.kind)) or (
        are_kin and not weighing.sides.random and edit.old.kind == edit.new.kind == "sub"
    )
