"""What a glance over a whole step tells about its names, before any part of it is read."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from derive.meaning.facts import MATRIX_QUALITIES, Facts
from derive.meaning.names import symbol_name
from derive.meaning.statements import INDEX_LETTERS
from derive.notation.tree import EMPTY, Node, bare, members, name, negative, num

# Letters that, before a bracket, are functions unless they also stand alone.
_FUNCTION_LETTERS = frozenset((*"fghFGHLMK", "ell", "pi", "psi", "phi", "Psi", "Lambda"))
MATRIX_FUNCTIONS = {
    "tr": "trace", "Tr": "trace", "trace": "trace", "det": "det", "diag": "diag", "vec": "vec", "rank": "rank", "rk": "rank",
}  # fmt: skip
_ARRAY_WORDS = frozenset(("T", "top", "Sigma", "kron", "bold", *MATRIX_FUNCTIONS))
_NO_FACTS = Facts()


def bracket_of(node: Node) -> Node:
    """The bracket under any powers and factorial signs."""
    while node.kind in ("pow", "factorial"):
        node = node.args[0]
    return node


def indices_in(script: Node) -> tuple[Node, ...]:
    """The indices of x_{i,j} or x_{ij}, or of x_{i1}."""
    parts = script.args if script.kind == "product" else ()
    is_run = parts and all(part.kind in ("name", "num") for part in parts) and parts[0].kind == "name"
    is_run = is_run or (len(parts) == 2 and parts[0].kind == "num" and parts[1].is_("name", "bullet"))
    return parts if is_run else members(script)


@lru_cache(maxsize=512)
def _may_show_arrays(tree: Node) -> bool:
    """A quick look that spares most formulas the close one."""
    for node in tree.walk():
        if node.text in _ARRAY_WORDS or node.kind in ("prime", "matrix"):
            return True
        if node.kind == "sub" and node.args[0].kind == "num":
            return True
    return False


@lru_cache(maxsize=512)
def _kinds_in(tree: Node) -> frozenset[str]:
    return frozenset([node.kind for node in tree.walk()])


@lru_cache(maxsize=512)
def _names_in(tree: Node) -> tuple[set[str], set[str], set[str]]:
    """Those that stand alone, are called, and are barred. With no subscript, they do not depend on other trees."""
    survey = Survey(_NO_FACTS, ())
    survey._visit(tree, {})
    return survey.alone, survey._called, survey.barred


def _has_identity(nodes: Sequence[Node], facts: Facts) -> bool:
    """An uncalled I is the identity beside a product with an inverse, or in a sum with a product of two capitals."""
    parts = [part for node in nodes for part in node.walk()]
    if name("I") not in parts or "I" in facts.variables:
        return False
    rows = [part.args for part in parts if part.kind == "product"]
    pairs = [pair for row in rows for pair in zip(row, row[1:], strict=False)]
    if any(first == name("I") and bracket_of(second).kind == "group" for first, second in pairs):
        return False

    def is_capital(node: Node) -> bool:
        is_fixed = node.text not in facts.variables and node.text not in ("I", "E", "P", "N")
        return node.kind == "name" and len(node.text) == 1 and node.text.isupper() and is_fixed

    def is_inverse(node: Node) -> bool:
        return node.kind == "pow" and node.args[1] == negative(num(1)) and any(map(is_capital, node.args[0].walk()))

    if any(any(map(is_inverse, pair)) and all(any(map(is_capital, f.walk())) for f in pair) for pair in pairs):
        return True
    terms = (term.args[0] if term.kind == "neg" else term for part in parts if part.kind == "add" for term in part.args)
    return name("I") in terms and any(all(map(is_capital, pair)) for pair in pairs)


def _frozen(found: object) -> object:
    if isinstance(found, set):
        return frozenset(found) if found else ()
    if isinstance(found, dict):
        return tuple([(key, _frozen(value)) for key, value in found.items()])
    return tuple(found) if isinstance(found, list) else found


class Survey:
    def __init__(self, facts: Facts, nodes: Sequence[Node], rounded: bool = False) -> None:
        # Names that run over an index, with the upper end of the index where one is written.
        self.indexed: dict[str, Node | None] = dict(facts.sizes)
        self.alone: set[str] = set(facts.symbols)
        self.events = {base for base, kind in facts.functions.items() if kind in ("event", "partition")}
        self.rounded = rounded
        self._called: set[str] = set()
        # For each list, the index letter and the upper end, where one is written, at each place of its subscript.
        self.extents: dict[str, list[tuple[str, Node | None]]] = {}
        # Letters that are seen before a bracket with a bar in it, and the laws written under angle brackets.
        self.barred: set[str] = set()
        self.averaging: list[Node] = []
        # Names under a transpose; whether there is any sign of vectors or matrices; and whether a prime is one.
        self.transposed: set[str] = set()
        self.arrays_apart_from_t = bool(facts.shapes or facts.having(*MATRIX_QUALITIES))
        self.arrays = self.primes_transpose = False
        self.alone_outside_powers: set[str] = set()
        self.has_cases = any("cases" in _kinds_in(node) for node in nodes)
        for key in facts.definitions:
            if "_/" in key:
                self.indexed.setdefault(key.partition("_/")[0], None)
        for node in (*nodes, *(definition.body for definition in facts.definitions.values()), *facts.conditions):
            if "sub" in _kinds_in(node):
                self._visit(node, {})
            else:
                alone, called, barred = _names_in(node)
                self.alone |= alone
                self._called |= called
                self.barred |= barred
            self._look_for_arrays(node, facts)
        for variable in facts.variables.values():
            if variable.law and variable.law.family == "Normal":
                self._look_for_arrays(variable.law.label, facts)
        self.arrays_apart_from_t |= "I" in self.alone and _has_identity(nodes, facts)
        self.arrays |= self.arrays_apart_from_t
        for base in self.transposed:
            if f"bar({base})" in self.alone:
                self.indexed.setdefault(base, None)

    @cached_property
    def findings(self) -> tuple[object, ...]:
        """All that a reader asks of it. Under the same facts and findings, a tree is read in the same way."""
        # Which names stand alone differs from step to step, and matters only for those that might be functions.
        found = vars(self) | {"alone": self.alone & {"V"}, "_called": self._called - self.alone}
        return tuple(map(_frozen, found.values()))

    def _look_for_arrays(self, tree: Node, facts: Facts) -> None:
        for node in tree.walk() if _may_show_arrays(tree) else ():
            base = node.args[0] if node.args else EMPTY
            if node.kind == "pow" and node.args[1].is_("name", "T", "top") and base.kind != "num" and base.text != "e":
                self.arrays = True
                self.transposed.add(symbol_name(base) or "")
            elif node.kind != "pow" and name("T") in node.args:
                self.alone_outside_powers.add("T")
            for part, following in zip(node.args, node.args[1:], strict=False) if node.kind == "product" else ():
                primed = part.args[0] if part.kind == "prime" else EMPTY
                if primed != EMPTY and (
                    following == primed
                    or (primed.kind == "group" and following.kind != "op" and primed in node.args)
                    or primed.text in facts.shapes
                ):
                    self.primes_transpose = self.arrays_apart_from_t = True
                    self.transposed.add(symbol_name(primed) or "")
                # Xᵀ X and xᵀ Σ⁻¹ x are no powers, whatever else T stands for.
                self.arrays_apart_from_t |= (
                    part.kind == "pow"
                    and part.args[1] == name("T")
                    and part.args[0] in node.args
                    and bool(symbol_name(part.args[0]))
                )
            self.primes_transpose |= node.kind == "prime" and any(part.text in facts.shapes for part in base.walk())
            self.arrays_apart_from_t |= (
                node.kind == "matrix"
                or node.is_("name", "top", "Sigma", *MATRIX_FUNCTIONS)
                or node.is_("op", "kron")
                or node.is_("accent", "bold")
                or (node.kind == "sub" and base.is_("num", "0", "1"))
            )

    def is_function(self, head: str) -> bool:
        return head in self._called and head not in self.alone

    def extent(self, index: str, body: Node) -> Node | None:
        """The upper end of an index that a sum does not state, from the lists that it runs along."""
        ends: list[Node | None] = []
        for part in body.walk():
            if part.kind == "sub" and name(index) in part.args[1].walk() and (base := symbol_name(part.args[0])):
                indices = indices_in(part.args[1])
                place = next(k for k, written in enumerate(indices) if name(index) in written.walk())
                if len(indices) > 1 and len(self.extents.get(base, ())) == len(indices):
                    ends.append(self.extents[base][place][1] or self.upper_of(index))
                else:
                    ends.append(self.indexed.get(base))
        return next(filter(None, ends), name("n")) if ends else None

    def upper_of(self, index: str) -> Node:
        """For a table, whose sides need not be equally long."""
        stated = (upper for places in self.extents.values() for letter, upper in places if letter == index and upper)
        return next(stated, name(f"count of {index}"))

    def _note_extents(self, base: str, indices: tuple[Node, ...], ranges: dict[str, Node]) -> None:
        if all(index.text in ranges or index.text in INDEX_LETTERS for index in indices):
            uppers = [None if ranges.get(index.text, EMPTY) == EMPTY else ranges[index.text] for index in indices]
            seen = self.extents.setdefault(base, [])
            if len(indices) > len(seen):
                seen[:] = [(index.text, None) for index in indices]
            for place, (index, upper) in enumerate(zip(indices, uppers, strict=True)):
                if len(indices) == len(seen) and upper and not seen[place][1]:
                    seen[place] = (index.text, upper)

    def _visit(self, node: Node, ranges: dict[str, Node]) -> None:
        if not node.args:
            if node.kind == "name":
                self.alone.add(node.text)
            return
        if node.kind == "sub" and node.args[0].is_("group", "⟨⟩"):
            self.averaging.append(node.args[1])
        if node.kind == "sub" and (base := symbol_name(node.args[0])):
            self._note_extents(base, indices_in(node.args[1]), ranges)
            letters = [part.text for part in node.args[1].walk() if part.kind == "name"]
            running = [letter for letter in letters if letter in ranges or letter in INDEX_LETTERS]
            if running and not self.indexed.get(base):
                upper = ranges.get(running[0], EMPTY)
                self.indexed[base] = None if upper == EMPTY else upper
        if found := symbol_name(node):
            self.alone.add(found)
            return
        if node.kind != "product":
            for part in node.args:
                self._visit(part, ranges)
            return
        for part, following in zip(node.args, (*node.args[1:], EMPTY), strict=True):
            if part.kind == "big" and part.text != "lim":
                for written in members(part.args[0]):
                    index = written.args[0] if written.kind == "rel" else written
                    ranges = {**ranges, index.text: part.args[1]}
            bracket = bracket_of(following)
            head = symbol_name(part) if bracket.kind == "group" and bracket.text == "()" else None
            if head and not (part.kind == "sub" and part.args[1].text in ranges):
                inside = bare(bracket)
                letter = head.rstrip("'").partition("_")[0]
                if inside.kind == "list" and {"|", ";"} & set(inside.signs):
                    self.barred.add(head)
                simple = inside.kind in ("list", "num") or symbol_name(inside) is not None
                if simple or part.kind == "prime" or (letter in _FUNCTION_LETTERS and letter not in ("pi", "phi")):
                    self._called.add(head.rstrip("'"))
            else:
                self._visit(part, ranges)
