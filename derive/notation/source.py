"""The written tree in the model language."""

from derive.errors import InputError
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node

_BRACKET_FUNCTIONS = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}


def source_text(node: Node) -> str:
    parts = [source_text(part) for part in node.args if part != EMPTY]
    match node.kind:
        case "num" | "fn" | "op":
            return node.text
        case "name":
            return "oo" if node.text == "infty" else node.text
        case "add":
            return " + ".join(parts).replace("+ -", "- ")
        case "neg":
            return f"-{parts[0]}"
        case "product" | "rel" | "list" | "logic":
            return " ".join(parts)
        case "group":
            return f"{_BRACKET_FUNCTIONS.get(node.text, '')}({parts[0]})"
        case "frac":
            return f"(({parts[0]})/({parts[1]}))"
        case "pow":
            return f"{parts[0]}^({parts[1]})"
        case "sub":
            return f"{parts[0]}_{parts[1]}"
        case "root" if len(parts) == 1:
            return f"sqrt({parts[0]})"
        case "factorial" | "binom":
            return f"{'binomial' if node.kind == 'binom' else node.kind}({', '.join(parts)})"
    raise InputError(f"`{plain(node)}` is not part of the model language")
