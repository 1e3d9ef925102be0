"""Small edits of a formula, the likeliest slips first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from derive.homework import shapes
from derive.meaning.names import symbol_name
from derive.notation.terminal import plain
from derive.notation.tree import BRACKETS, Node, bare, group, name, negative, num, power, product, total
from derive.notation.vocabulary import GREEK

Path = tuple[int, ...]
_ONE, _TWO, _N = num(1), num(2), name("n")
_PAIRED_LABELS = {"0": (_N, _ONE), "n": (num(0),), "1": (_TWO, num(0)), "2": (_ONE,)}
_INVERSE = negative(_ONE)


@dataclass(frozen=True)
class Edit:
    path: Path
    old: Node
    new: Node
    # The kind of slip that it would mend, in words that do not give the correction.
    kind: str
    # The other places where the same slip was made.
    elsewhere: tuple[Path, ...] = ()

    @property
    def detail(self) -> str:
        return f"{plain(self.old)} should be {plain(self.new)}"

    def applied(self, tree: Node) -> Node:
        for path in sorted((self.path, *self.elsewhere), reverse=True):
            tree = self._at(tree, path)
        return tree

    def _at(self, tree: Node, path: Path) -> Node:
        if not path:
            return self.new
        place = path[0]
        part = self._at(tree.args[place], path[1:])
        if tree.kind == "product" and part.is_("group", "()") and part.args[0].kind == "name" and not place:
            part = part.args[0]
        if len(path) == 1 and part.kind in ("add", "neg", "product"):
            if tree.kind == "product" and part.kind == "product" and not tree.args[place - 1].is_("op", "/"):
                return tree.with_args(*tree.args[:place], *part.args, *tree.args[place + 1 :])
            if (
                tree.kind in ("product", "factorial")
                or (tree.kind == "pow" and not place)
                or (tree.kind == "neg" and part.kind != "product")
            ):
                part = group(part)
        return tree.with_args(*tree.args[:place], part, *tree.args[place + 1 :])


def _parts(node: Node, path: Path = (), parent: Node | None = None) -> Iterator[tuple[Path, Node, Node | None]]:
    yield path, node, parent
    if symbol_name(node) is None:
        for place, part in enumerate(node.args):
            is_order = node.kind == "product" and place and node.args[place - 1].is_("name", "O", "o")
            if (
                part.kind not in ("op", "empty", "fn", "big")
                and not is_order
                and not (node.kind == "int" and place == 3)
            ):
                yield from _parts(part, (*path, place), node)


def _is_term(node: Node, parent: Node | None) -> bool:
    if node.kind in ("add", "rel", "list"):
        return False
    if parent is not None and parent.kind in ("pow", "int"):
        return node is parent.args[1 if parent.kind == "pow" else 2]
    is_argument = parent is not None and parent.kind == "group" and node.kind in ("neg", "product", "frac")
    return parent is None or is_argument or parent.kind in ("add", "rel", "frac", "matrix")


def _flipped(term: Node) -> Node:
    return term.args[0] if term.kind == "neg" else negative(term)


def _scaled(term: Node, factor: Node, divide: bool = False) -> Node:
    if term.kind == "neg":
        return negative(_scaled(term.args[0], factor, divide))
    if term.kind == "product" and (term.args[0].kind == "frac" or term.args[0].text.isdigit()):
        return term.with_args(_scaled(term.args[0], factor, divide), *term.args[1:])
    place = int(divide)
    if term.kind == "frac" and term.args[1 - place].kind == "product" and term.args[1 - place].args[0] == factor:
        cancelled = product(*term.args[1 - place].args[1:])
        return term.with_args(cancelled, term.args[1]) if divide else term.with_args(term.args[0], cancelled)
    if not divide and term.text.isdigit() and factor.text.isdigit():
        return num(int(term.text) * int(factor.text))
    if divide:
        return (
            term.with_args(term.args[0], _scaled(term.args[1], factor))
            if term.kind == "frac"
            else Node("frac", "", (term, factor))
        )
    if term.kind == "frac":
        return term.with_args(_scaled(term.args[0], factor), term.args[1])
    return factor if term == _ONE else product(factor, term)


def _signs(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    if _is_term(node, parent):
        yield _flipped(node), "a sign"
    if node.kind == "add":
        for start in range(len(node.args) - 1):
            yield (
                total(*node.args[:start], *map(_flipped, node.args[start:])),
                "a minus sign not carried through a bracket",
            )


def _powers(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    variance = any(operator == "Var" for operator, _ in shapes.moments(other))
    is_base = parent is not None and parent.kind == "pow" and node is parent.args[0]
    is_unit = node.kind in ("group", "num") or (shapes.symbols(node) and (node.kind == "frac" or symbol_name(node)))
    if is_unit and not is_base and node != _ONE:
        yield power(node, _TWO), "Var(aX) taken as a·Var(X), where a comes out squared" if variance else "a lost square"
    if node.kind == "add" and parent is not None and parent.kind == "frac":
        yield power(node, _TWO), "a lost square"
    if node.text.isdigit() and len(node.text) < 9 and math.isqrt(int(node.text)) ** 2 == int(node.text) > 4:
        yield num(math.isqrt(int(node.text))), "a square written for its root, as a variance for a standard deviation"
    if node.kind == "pow" and node.args[1].kind == "num":
        yield node.args[0], "a power"
    if (
        shapes.symbols(node)
        and (symbol_name(node) or parent is None)
        and any(part.kind == "root" for part in other.walk())
    ):
        yield group(node, "||"), "a root of a square taken without its absolute value"


def _counts(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    if node.kind == "name" and node.text in "nNkm":
        yield total(node, negative(_ONE)), f"a count that is off by one, as {node.text} for {node.text} − 1"
        yield total(node, _ONE), f"a count that is off by one, as {node.text} for {node.text} + 1"
    if node.kind == "add" and bare(node.args[-1]) in (_ONE, negative(_ONE)):
        yield total(*node.args[:-1]), "a count that is off by one"
    if node.kind == "num" and node.text.isdigit() and len(node.text) < 9:
        for value in (int(node.text) + 1, int(node.text) - 1):
            yield num(abs(value)), "a wrong number"
    if parent is not None and parent.kind == "pow" and node is parent.args[1] and node.kind != "num":
        yield total(node, negative(_ONE)), "an exponent that is off by one"
        yield total(node, _ONE), "an exponent that is off by one"


def _factors(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    if _is_term(node, parent) and node != _ONE:
        yield _scaled(node, _TWO), "a lost factor of 2"
        yield _scaled(node, _TWO, divide=True), "a factor of 2 too many"
        if _N in other.walk():
            yield _scaled(node, _N), "a lost factor of n, as when a constant is summed n times"
            yield _scaled(node, _N, divide=True), "a factor of n too many"
    if node.kind == "add" and parent is not None and parent.kind in ("group", "pow"):
        yield Node("frac", "", (node, _TWO)), "a factor of 2 too many"
    if node.kind == "frac":
        yield node.with_args(*node.args[::-1]), "a fraction upside down"


def _borrowed(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    """A symbol, a factor or a term of the line before."""
    pieces = [
        part for _, part, above in _parts(other) if above and above.kind in ("product", "frac") and part.kind != "big"
    ]
    pieces = [part for part in pieces if not (part.kind == "name" and len(part.text) > 1 and part.text not in GREEK)]
    if symbol_name(node) and shapes.symbols(node) or node.kind == "num":
        for letter in dict.fromkeys(part for _, part, _ in _parts(other) if symbol_name(part) and shapes.symbols(part)):
            yield letter, "one symbol written for another"
    if node.kind == "sub" and symbol_name(node) and node.args[1].text in _PAIRED_LABELS:
        for label in _PAIRED_LABELS[node.args[1].text]:
            yield node.with_args(node.args[0], label), "one symbol written for another"
    if parent is None or (_is_term(node, parent) and parent.kind != "frac"):
        own = [part for _, part, _ in _parts(node) if symbol_name(part) and shapes.symbols(part)]
        # Deep inside a formula, only the symbols are tried.
        letters = [piece for piece in pieces if symbol_name(piece)]
        for piece in dict.fromkeys([*(pieces if parent is None or parent.kind == "add" else letters), *own]):
            yield _scaled(node, piece), "a lost factor"
            yield _scaled(node, piece, divide=True), "a lost divisor"
    if parent is None and other.kind == "add":
        for term in other.args:
            yield total(node, term), "a lost term"


def _matrices(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    if node.kind == "pow" and node.args[1] == _INVERSE:
        yield node.args[0], "an inverse too many"
    is_bare = parent is not None and parent.kind in ("product", "list") and (node.kind == "group" or symbol_name(node))
    if is_bare and any(map(shapes.is_transposed, other.walk())):
        if any(letter[0].isupper() for letter in shapes.symbols(node)):
            yield power(node, _INVERSE), "a lost inverse"
        yield power(node, name("T")), "a lost transpose"


def _complements(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    complement = total(_ONE, negative(node))
    if symbol_name(node) and complement in other.walk():
        yield complement, "a chance written for its complement"
    if node.kind == "add" and node.args[:1] == (_ONE,) and len(node.args) == 2 and node.args[1].kind == "neg":
        yield node.args[1].args[0], "a chance written for its complement"


def _brackets(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    inner = node.args[0] if node.is_("group", *BRACKETS) else node
    if inner is not node and inner.kind == "add" and inner.args[-1].kind == "product" and inner.args[-1].args[1:]:
        *kept, freed = inner.args[-1].args
        if kept[-1].kind not in ("op", "fn", "big") and symbol_name(freed):
            yield product(group(total(*inner.args[:-1], product(*kept))), freed), "a misplaced bracket"


def _surplus(node: Node, parent: Node | None, other: Node) -> Iterator[tuple[Node, str]]:
    if shapes.is_transposed(node):
        yield node.args[0], "a transpose too many"
    for place, factor in enumerate(node.args if node.kind == "product" and node.args[1:] else ()):
        before, after = node.args[:place], node.args[place + 1 :]
        is_operand = bool(before) and before[-1].kind in ("op", "fn", "big", "name") and factor.kind == "group"
        if factor.kind == "fn" and after[:1] == (factor,):
            yield node.with_args(*before, *after), "a function written twice"
        elif (
            factor.kind not in ("op", "fn", "big")
            and not is_operand
            and not any(p.kind == "op" for p in (*before[-1:], *after[:1]))
        ):
            if not shapes.is_call_head(factor, *after[:1]) and (before + after)[-1].kind not in ("fn", "big"):
                yield (
                    (before + after)[0] if len(node.args) == 2 else node.with_args(*before, *after),
                    "a factor too many",
                )


def edits(tree: Node, other: Node) -> Iterator[Edit]:
    """Edits of a tree, in the parts that `other`, the line before, does not have; the later parts first."""
    shared = {part for part in other.walk() if sum(1 for _ in part.walk()) > 4}
    parts = [part for part in _parts(tree) if part[1].kind not in ("rel", "logic", "big", "list")]
    copied = [path for path, node, _ in parts if node in shared]
    changed = [part for part in parts if not any(part[0][: len(path)] == path != part[0] for path in copied)]
    changed.sort(key=lambda part: (part[1] in shared, len(part[0]), [-place for place in part[0]]))
    places: dict[Node, list[Path]] = {}
    for path, node, _ in changed:
        places.setdefault(node, []).append(path)
    for rule in (_signs, _matrices, _factors, _counts, _powers, _complements, _brackets, _borrowed, _surplus):
        for path, node, parent in changed:
            is_first_of_several = rule is _powers and len(places[node]) > 1 and places[node][0] == path
            for new, kind in rule(node, parent, other):
                if new != node:
                    yield Edit(path, node, new, kind)
                    yield from [Edit(path, node, new, kind, tuple(places[node][1:]))] * is_first_of_several


def changed_part(tree: Node, other: Node) -> Node:
    """The smallest part of a tree outside which it repeats the other."""
    if tree.kind == other.kind and tree.kind in ("add", "product", "frac", "group", "neg", "pow", "rel", "int"):
        fresh = [part for part in tree.args if part not in other.args and part.start >= 0]
        gone = [part for part in other.args if part not in tree.args]
        if len(fresh) == 1 == len(gone):
            return changed_part(fresh[0], gone[0])
        if fresh:
            return Node("product", "", tuple(fresh), fresh[0].start, fresh[-1].end)
    return tree
