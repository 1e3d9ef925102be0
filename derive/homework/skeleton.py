"""A step with a plain letter for each integral, sum, mean or density that both its sides carry along unchanged."""

from derive.homework import shapes
from derive.homework.rewriting import canonical
from derive.meaning.names import symbol_name
from derive.notation.tree import Node, group, name

# Operators whose value is a number, whatever they act on.
_SCALAR = frozenset(("p", "P", "f", "tr", "det", "KL", "h", "H"))


def skeletons(left: Node, right: Node, arrays: set[str]) -> tuple[Node, Node, dict[Node, Node]] | None:
    """The two sides, and the part for which each letter stands. None unless the sides hold the same such parts. `arrays` are names that may not commute."""
    letters: dict[Node, Node] = {}
    trees, used = [], []
    for side in (left, right):
        cutter = _Cutter(letters, arrays)
        trees.append(cutter.cut(side))
        used.append(cutter.used)
    is_bound = any(shapes.has_derivative(tree) for tree in trees)
    legend = {letter.args[0]: part for part, letter in letters.items()}
    return (trees[0], trees[1], legend) if used[0] and used[0] == used[1] and not is_bound else None


def _is_function(head: Node) -> bool:
    """`tr` and `f_X`, as against a p that may multiply."""
    is_of_variable = head.kind == "sub" and head.args[0].is_("name", *"fFM") and head.args[1].text.isupper()
    return is_of_variable or (len(head.text) > 1 and head.text in _SCALAR)


class _Cutter:
    def __init__(self, letters: dict[Node, Node], arrays: set[str]) -> None:
        self.letters, self.arrays = letters, arrays
        self.used: set[Node] = set()

    def letter(self, part: Node, is_number: bool = False) -> Node | None:
        may_be_array = shapes.symbols(part) & self.arrays or any(map(shapes.is_transposed, part.walk()))
        if may_be_array and not is_number:
            return None
        found = self.letters.setdefault(canonical(part), group(name(f"part{len(self.letters)}")))
        self.used.add(found)
        return found

    def cut(self, node: Node) -> Node:
        inner = node.args[0] if node.kind == "sub" else node
        if node.kind == "int" and node.args[0].kind != "empty" or inner.is_("group", "⟨⟩"):
            return self.letter(node) or node
        if node.is_("group", "||") and shapes.symbols(node) & self.arrays:
            return self.letter(node, is_number=True) or node
        if node.kind in ("int", "sub", "cases") or symbol_name(node):
            return node
        if node.kind != "product":
            return node.map(self.cut)
        factors = self.factors(node)
        return node.with_args(*factors) if factors[1:] else factors[0]

    def factors(self, product: Node) -> list[Node]:
        rest = list(product.args)
        done: list[Node] = []
        while rest:
            head, operand = rest[0], rest[1:2]
            if head.kind == "big":
                # Where its reach is in doubt, it is the same doubt on both sides.
                is_free = not (done and (done[-1].kind == "fn" or done[-1].is_("op", "/")))
                whole = self.letter(product.with_args(*rest)) if is_free else None
                return [*done, whole] if whole else done + rest
            if operand and (shapes.is_call_head(head, *operand) or _is_function(head)):
                is_whole = operand[0].kind == "group" and not (done and shapes.is_transposed(done[-1]))
                found = self.letter(product.with_args(*rest[:2]), head.text in _SCALAR) if is_whole else None
                if not found:
                    return done + rest
                done.append(found)
                del rest[:2]
            elif any(part.kind == "bar" for part in rest):
                return done + rest
            else:
                done.append(self.cut(rest.pop(0)))
        return done
