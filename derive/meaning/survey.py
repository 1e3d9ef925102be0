"""What a glance over a whole step tells about its names, before any part of it is read."""

from collections.abc import Sequence

from derive.meaning.facts import Facts
from derive.meaning.names import symbol_name
from derive.meaning.statements import INDEX_LETTERS
from derive.notation.tree import EMPTY, Node, bare

# Letters that, before a bracket, are functions unless they also stand alone.
_FUNCTION_LETTERS = frozenset((*"fghFGHLMK", "ell", "pi", "psi", "phi", "Psi", "Lambda"))


def bracket_of(node: Node) -> Node:
    """The bracket under any powers and factorial signs."""
    while node.kind in ("pow", "factorial"):
        node = node.args[0]
    return node


class Survey:
    def __init__(self, facts: Facts, nodes: Sequence[Node], rounded: bool = False) -> None:
        # Names that run over an index, with the upper end of the index where one is written.
        self.indexed: dict[str, Node | None] = dict(facts.sizes)
        self.alone: set[str] = set(facts.symbols)
        self.events = {base for base, kind in facts.functions.items() if kind == "event"}
        self.rounded = rounded
        self._called: set[str] = set()
        for key in facts.definitions:
            if "_/" in key:
                self.indexed.setdefault(key.partition("_/")[0], None)
        for node in (*nodes, *(definition.body for definition in facts.definitions.values()), *facts.conditions):
            self._visit(node, {})

    def is_function(self, head: str) -> bool:
        return head in self._called and head not in self.alone

    def _visit(self, node: Node, ranges: dict[str, Node]) -> None:
        if node.kind == "sub" and (base := symbol_name(node.args[0])):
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
                index = part.args[0].args[0] if part.args[0].kind == "rel" else part.args[0]
                ranges = {**ranges, index.text: part.args[1]}
            head, bracket = symbol_name(part), bracket_of(following)
            if head and bracket.is_("group", "()") and not (part.kind == "sub" and part.args[1].text in ranges):
                inside = bare(bracket)
                letter = head.rstrip("'").partition("_")[0]
                simple = inside.kind in ("list", "num") or symbol_name(inside) is not None
                if simple or part.kind == "prime" or (letter in _FUNCTION_LETTERS and letter not in ("pi", "phi")):
                    self._called.add(head.rstrip("'"))
            else:
                self._visit(part, ranges)
