"""From a reading to the scenes in which the judge tests it."""

from collections.abc import Iterator, Sequence

from derive.errors import InputError
from derive.meaning.arrays import array_scenes, array_sorts
from derive.meaning.facts import Facts, Variable
from derive.meaning.joints import joint_scenes
from derive.meaning.measures import formal_scenes
from derive.meaning.reading import readings
from derive.meaning.scenes import Scene
from derive.meaning.setting import Setting, setting_of
from derive.meaning.term import Term
from derive.notation.tree import Node


def scenes(setting: Setting, terms: tuple[Term, ...], sign: str) -> Iterator[Scene]:
    """`sign` is that of a relation, "follows" for a solved line, or "" for anything else."""
    for shaped in array_scenes(Scene(setting, _with_whole_ranges(terms)), sign):
        for placed in joint_scenes(shaped, sign == "="):
            yield from formal_scenes(placed, sign)


def with_implied_events(facts: Facts, trees: Sequence[Node]) -> Facts:
    """Beside p(A ∪ B) or p(Ā), the capitals under p are events."""
    if not any(part.text == "p" for tree in trees for part in tree.walk()):
        return facts
    rows = [part.args for tree in trees for part in tree.walk() if part.kind == "product"]
    pairs = (pair for row in rows for pair in zip(row, row[1:], strict=False))
    parts = [
        part for head, bracket in pairs if head.is_("name", "p") and bracket.kind == "group" for part in bracket.walk()
    ]
    kinds = {part.kind for part in parts}
    if not ("logic" in kinds or any(part.is_("accent", "bar") for part in parts)) or kinds & {"rel", "sub", "big"}:
        return facts
    for name in sorted(
        {part.text for part in parts if part.kind == "name" and len(part.text) == 1 and part.text.isupper()}
    ):
        facts = facts if name in facts.variables else facts.with_variable(Variable(name)).with_function(name, "event")
    return facts


def matrix_names(facts: Facts, trees: Sequence[Node]) -> dict[str, str]:
    """The names that are a "column", a "row" or a "matrix" in the sides of an equation."""
    try:
        return array_sorts(setting_of(facts), next(readings(facts, trees)))
    except InputError:
        return {}


def _with_whole_ranges(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """An integral with no limits is over all values, if its variable occurs nowhere else and the other side has none."""
    open_sides = [term for term in terms if term.has("antiderivative")]

    def closed(term: Term) -> Term:
        if term.op != "antiderivative":
            return term.map(closed)
        return Term("setint", (closed(term.args[0].args[0]),), term.args[0].data)

    if len(open_sides) != 1 or len(terms) != 2:
        return terms
    variables = {part.data for part in open_sides[0].walk() if part.op == "antiderivative"}
    changed = tuple(map(closed, terms))
    return terms if any(term.free & (variables | {"C"}) for term in changed) else changed
