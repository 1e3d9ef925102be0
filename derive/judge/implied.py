"""The conditions that a formula carries with it, though no one states them."""

from derive.judge.worlds import Premises, premises_for
from derive.meaning.setting import Setting
from derive.meaning.term import ONE, ZERO, Term, compare, conjuncts, sym

# For each operation, the first of its arguments that are counts.
_FIRST_COUNT = {
    **dict.fromkeys(("item", "array", "identity", "filled"), 0),
    **dict.fromkeys(("sum", "prod", "order", "matsum", "column", "entry", "arrayint"), 1),
    "diff": 2,
}


def _parts(terms: tuple[Term, ...], *ops: str) -> list[Term]:
    return list(dict.fromkeys([part for term in terms if term.has(*ops) for part in term.walk() if part.op in ops]))


def implied_integers(terms: tuple[Term, ...]) -> dict[str, int]:
    """Symbols that count something, with their least values: ends of sums, indices, and arguments of factorials."""
    least: dict[str, int] = {}
    free = frozenset().union(*(term.free for term in terms))
    for part in _parts(terms, *_FIRST_COUNT, "fn", "within"):
        ends = part.args[_FIRST_COUNT.get(part.op, len(part.args)) :]
        counts = part.args[-1:] if part.op == "fn" and part.data in ("factorial", "factorial2", "binomial") else ()
        for counter in (*ends, *counts, *(part.args[2:] if part.op == "within" else ())):
            if counter.op == "item" and counter in ends:
                least[counter.data] = 1
            if not counter.has("fn", "pow", "item", "mean"):
                for name in counter.free & free:
                    least[name] = max(least.get(name, 0), int(counter in ends))
    return least


def premises_of(setting: Setting, terms: tuple[Term, ...]) -> Premises:
    least = implied_integers((*terms, *setting.conditions))
    stated = {name for condition in setting.conditions for name in condition.free}
    extra = [
        compare(ONE if low else ZERO, "<=", sym(name))
        for name, low in sorted(least.items())
        if name not in stated - setting.facts.sizes.keys()
    ]
    for term in terms:
        for part in _parts((term,), "within", "cmp", "item"):
            if part.op == "within":
                extra += [
                    c for c in conjuncts(part.args[1]) if c.free and c.free <= term.free and not c.has("item", "mean")
                ]
            if part.op == "cmp" and part.args[0].op == "sym" and part.args[1].free & term.free:
                if setting.facts.functions.get(part.args[0].data) == "partition":
                    extra += [
                        compare(ONE, "<=", part.args[1]),
                        compare(part.args[1], "<=", setting.sizes[part.args[0].data]),
                    ]
            if (
                part.op == "item"
                and part.data in setting.sizes
                and part.args[0].op == "sym"
                and part.args[0].data in term.free
            ):
                extra.append(compare(part.args[0], "<=", setting.sizes[part.data]))
    parts = [(part, term.free) for term in terms for part in _parts((term,), "sum", "item")]
    totals = [
        part for part, free in parts if part.op == "sum" and part.args[2].op == "sym" and part.args[2].data in free
    ]
    for item in (
        part for part, free in parts if part.op == "item" and len(part.args) == 1 and part.args[0].data in free
    ):
        # Beside Σ_{j≠i} x_j, the item x_i is one of the list.
        ends = (total.args[2] for total in totals if item.data in total.free and item.args[0].data in total.free)
        extra += [compare(item.args[0], "<=", end) for end in ends if end != item.args[0]]
    return premises_for(setting, terms, extra, frozenset(least))
