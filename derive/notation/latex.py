"""The written tree as LaTeX that needs amsmath alone, and that the parser reads back to the same tree."""

import re

from derive.notation import vocabulary as words
from derive.notation.tree import EMPTY, Node, is_loose, rows_of

_DELIMITERS = {"{": "\\{", "}": "\\}", "⌊": "\\lfloor ", "⌋": "\\rfloor ", "⌈": "\\lceil ", "⌉": "\\rceil ",
               "⟨": "\\langle ", "⟩": "\\rangle ", "‖": "\\|"}  # fmt: skip
_NAMES = {words.UPRIGHT_D: "\\mathrm{d}"} | {
    sign: f"\\mathbf{{{letter}}}" for letter, sign in words.NUMBER_SETS.items()
}
_TALL = ("frac", "big", "int", "binom", "cases", "matrix")
_ESCAPES = {"\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "$<$", ">": "$>$",
            "|": "$|$", "–": "--", "—": "---", "’": "'"}  # fmt: skip


def escape(text: str) -> str:
    """Words, such that LaTeX prints them and obeys none."""
    special = _ESCAPES | {letter: f"$\\{word}$" for word, letter in words.GREEK.items()}
    return "".join(
        special.get(character, f"\\{character}" if character in "&%$#_{}" else character) for character in text
    )


def latex(node: Node, small: bool = False) -> str:
    """`small` is for scripts, where a simple fraction lies on its side."""
    parts = node.args
    match node.kind:
        case "num":
            return re.sub(r"e\+?(-?\d+)$", r" \\cdot 10^{\1}", node.text) if "e" in node.text else node.text
        case "name":
            return _name(node.text)
        case "fn":
            word = {"atan": "arctan", "asin": "arcsin", "acos": "arccos"}.get(node.text, node.text)
            return (
                f"\\{word}" if word in words.LATEX_FUNCTIONS or word.startswith("arc") else f"\\operatorname{{{word}}}"
            )
        case "op":
            return words.SIGNS[node.text][0]
        case "add":
            return latex(parts[0], small) + "".join(_further_term(term, small) for term in parts[1:])
        case "neg" | "pm":
            return ("-" if node.kind == "neg" else "\\pm ") + latex(parts[0], small)
        case "product":
            return _product(parts, small)
        case "rel" | "logic":
            return " ".join(latex(part, small) for part in parts)
        case "list":
            return re.sub(r" ([,;])", r"\1", " ".join(latex(part, small) for part in parts))
        case "not":
            return f"\\neg {latex(parts[0])}"
        case "group":
            return _group(node, small)
        case "frac" | "binom":
            return f"\\{node.kind}{{{latex(parts[0], small)}}}{{{latex(parts[1], small)}}}"
        case "root":
            return f"\\sqrt{f'[{latex(parts[1])}]' if parts[1] != EMPTY else ''}{{{latex(parts[0], small)}}}"
        case "pow" | "sub":
            base = latex(parts[0], small)
            doubled = parts[0].kind in (node.kind, "product", "add", "neg")
            return (f"{{{base}}}" if doubled else base) + _script("^" if node.kind == "pow" else "_", parts[1])
        case "prime" | "factorial" | "factorial2" | "percent":
            return (
                latex(parts[0], small)
                + {"prime": "'", "factorial": "!", "factorial2": "!!", "percent": "\\%"}[node.kind]
            )
        case "accent":
            return f"\\{'boldsymbol' if node.text == 'bold' else node.text}{{{latex(parts[0])}}}"
        case "big" | "bar":
            return (f"\\{node.text}" if node.text else "\\Big|") + _script("_", parts[0]) + _script("^", parts[1])
        case "int":
            sign = _name(words.UPRIGHT_D if any(part.is_("name", "d") for part in node.walk()) else "d")
            differential = f" \\, {sign}{latex(parts[3])}" if parts[3] != EMPTY else ""
            return f"\\int{_script('_', parts[0])}{_script('^', parts[1])} {latex(parts[2], small)}{differential}"
        case "cases":
            rows = zip(parts[::2], parts[1::2], strict=True)
            otherwise = "\\text{otherwise}"
            body = " \\\\ ".join(f"{latex(value)} & {latex(condition) or otherwise}" for value, condition in rows)
            return f"\\begin{{cases}} {body} \\end{{cases}}"
        case "matrix":
            body = " \\\\ ".join(" & ".join(map(latex, row)) for row in rows_of(node))
            return f"\\begin{{pmatrix}} {body} \\end{{pmatrix}}"
        case "dots":
            return "\\ldots"
        case "text":
            return f"\\text{{{escape(node.text)}}}"
    return ""


def _name(text: str) -> str:
    if text in words.LETTERS:
        return f"\\{text}"
    if text in _NAMES:
        return _NAMES[text]
    return text if len(text) == 1 else f"\\mathrm{{{text}}}"


def _further_term(term: Node, small: bool) -> str:
    space = "" if small else " "
    if term.kind == "neg":
        return f"{space}-{space}{latex(term.args[0], small)}"
    return f" {latex(term, small)}" if term.kind == "pm" else f"{space}+{space}{latex(term, small)}"


def _script(sign: str, script: Node) -> str:
    if script == EMPTY:
        return ""
    text = latex(script, small=True)
    text = text.replace(" = ", "=")
    return sign + (text if len(text) == 1 and sign == "_" or text.isdigit() and len(text) == 1 else f"{{{text}}}")


def _group(node: Node, small: bool) -> str:
    opener, closer = (_DELIMITERS.get(bracket, bracket) for bracket in node.text)
    content = latex(node.args[0], small)
    if is_tall(node.args[0]) or "." in node.text or (node.text == "||" and "|" in content):
        return f"\\left{opener}{content}\\right{closer}"
    return opener + content + closer


def is_tall(node: Node) -> bool:
    if node.kind in ("pow", "sub"):
        return is_tall(node.args[0])
    return node.kind in _TALL or any(map(is_tall, node.args))


def _product(factors: tuple[Node, ...], small: bool) -> str:
    text = ""
    for before, factor in zip((EMPTY, *factors), factors, strict=False):
        piece = latex(factor, small)
        if factor.kind == "product" or (is_loose(factor) and before.kind not in ("op", "big")):
            piece = f"{{{piece}}}"
        text += _space(before, factor, small) + piece
    return text


def _space(before: Node, factor: Node, small: bool) -> str:
    if before == EMPTY or before.is_("op", "/") or factor.is_("op", "/"):
        return ""
    base = factor.args[0] if factor.kind in ("pow", "factorial") else factor
    if before.kind in ("op", "big") or factor.kind in ("op", "fn", "big", "int"):
        return " "
    if base.kind == "group":
        return "\\," if before.kind == "factorial" else ""
    word = base.kind == "name" and (base.text in ("Gamma", "E", "B") or base.text in words.WORDS)
    if not small and (before.kind in ("factorial", "root", "group") or (word and before.kind != "fn")):
        return "\\,"
    return "" if before.kind == "num" and base.kind != "num" else " "
