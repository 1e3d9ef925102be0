"""Which conditions bear on some terms, and what each says of the items of a list."""

from collections.abc import Sequence
from functools import lru_cache

from derive.meaning.setting import Setting
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.term import LAWS, Term, number


def listed_in(term: Term) -> set[str]:
    """The names that stand for lists and arrays."""
    if not term.has("item", "array"):
        return set()
    return {part.data if part.op == "item" else part.data.name for part in term.walk() if part.op in ("item", "array")}


def running_index(condition: Term) -> str | None:
    """The free index that makes a condition one on every item of a list."""
    if not condition.has("item"):
        return None
    scripts = (index for part in condition.walk() if part.op == "item" for index in part.args)
    return next((name for index in scripts for name in index.free & condition.free & INDEX_LETTERS), None)


def for_item(condition: Term, name: str, indices: tuple[int, ...]) -> list[Term]:
    """What a condition on x_i, or on x itself, says of one item."""
    if name not in condition.free or condition.has("array"):
        return []
    if (index := running_index(condition)) and len(indices) == 1:
        return [condition.put(index, number(indices[0]))]
    if index:
        return _for_entry(condition, name, indices)
    if any(part.op == "item" and part.data == name for part in condition.walk()):
        return []
    return [condition.put(name, Term("item", tuple(map(number, indices)), name))]


def _for_entry(condition: Term, name: str, indices: tuple[int, ...]) -> list[Term]:
    """Of a table. What is said of y_ii is said of its diagonal alone."""
    for entry in (part for part in condition.walk() if part.op == "item" and part.data == name):
        letters = [index.data for index in entry.args if index.op == "sym" and index.data in condition.free]
        places = dict(zip(letters, indices, strict=False))
        if len(entry.args) == len(indices) and tuple(map(places.get, letters)) == indices:
            for letter, place in places.items():
                condition = condition.put(letter, number(place))
            return [condition]
    return []


def bearing(setting: Setting, terms: Sequence[Term], extra: Sequence[Term]) -> tuple[Term, ...]:
    """Those of the setting's conditions, and of some others, that bear on the terms directly or through one another."""
    return _linked_to(setting, frozenset().union(*(term.free for term in terms)), tuple(extra))


@lru_cache(maxsize=128)
def _linked_to(setting: Setting, free: frozenset[str], extra: tuple[Term, ...]) -> tuple[Term, ...]:
    reaches = {condition: _reach(setting, condition.free) for condition in (*setting.conditions, *extra)}
    # An index letter links only the conditions that are on that letter itself.
    links = {c: reach - INDEX_LETTERS | (set() if running_index(c) else c.free) for c, reach in reaches.items()}
    names, chosen = _reach(setting, free), set()
    while linked := [c for c, link in links.items() if c not in chosen and link & names]:
        chosen.update(linked)
        names.update(*map(reaches.__getitem__, linked))
    return tuple(condition for condition in reaches if condition in chosen)


def _reach(setting: Setting, free: frozenset[str]) -> set[str]:
    """The names on which the value of a term with these free names depends."""
    names = set(free)
    if LAWS in names or names & setting.facts.variables.keys():
        names |= setting.parameters | {LAWS}
    return names.union(*(setting.sizes[name].free for name in names if name in setting.sizes))
