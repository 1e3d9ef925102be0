"""Formulas for a .docx. Word forgives a loose bracket or sign, but LibreOffice shows ¿ for all that follows it."""

import re

# A bracket that has its partner, or that marks an option or stands among words, is part of a longer token.
_TOKEN = re.compile(
    r"\\(?:left|middle|right)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)|\\(?:sqrt|x[a-z]+arrow|\\)\s*\[[^\]]*\]"
    r"|\\(?:begin|end|text[a-z]*|mbox|operatorname\*?)\s*\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\\?.",
    re.S,
)
_OPENERS = ("(", "[", r"\{", r"\langle", r"\lfloor", r"\lceil", r"\lvert", r"\lVert")
_CLOSERS = (")", "]", r"\}", r"\rangle", r"\rfloor", r"\rceil", r"\rvert", r"\rVert")
_BARS = ("|", r"\|")
_SIZE = re.compile(r"\\[bB]igg?[lr]?(?![A-Za-z])\s*(?=[()\[\]|]|\\[{}|])")
_SIGN = r"(?:[=<>]|\\(?:[lgn]eq?|approx|propto|sim|equiv|times|cdot|to|in|iff|implies)(?![A-Za-z]))"
_ALIGNED = re.compile(r"\\begin\{aligned\}((?:(?!\\begin|\\substack).)*?)\\end\{aligned\}", re.S)
_NOTHING = r"\\text{" + "\u200b}"
# In order, what is written another way.
_MENDS = {
    r"\\(lim|liminf|limsup)(?:\\limits)?_(\{(?:[^{}]|\{[^{}]*\})*\})": r"\\underset\2{\\text{\1}}",
    r"\\(?:mathrm|operatorname)\{([A-Za-z]{2,})\}": r"\\text{\1}",
    r"\^(?:([-+*])|\{([-+*])\})": r"^{\\text{\1\2}}",
    # A sign needs something on either side.
    rf"(^|[&{{]|\\\\|\\q?quad)(?:\s|\{{\}})*(?={_SIGN})": rf"\1{_NOTHING}",
    rf"({_SIGN}|[-+])(?<!\\text\{{.)\s*(?=$|[&}}]|\\\\)": rf"\1 {_NOTHING}",
    r"\\q?quad(?![A-Za-z])": r"\\text{" + "\u2003}",
}


def for_word(formula: str) -> str:
    formula = _ALIGNED.sub(_as_array, _paired(_SIZE.sub("", formula)))
    for pattern, mended in _MENDS.items():
        formula = re.sub(pattern, mended, formula)
    return formula


def _as_array(aligned: re.Match[str]) -> str:
    """LibreOffice takes the `&` of aligned rows for "and", but sets an array whose rows are equally long."""
    rows = [re.split(r"(?<!\\)&", row) for row in re.split(r"\\\\(?:\[[^\]]*\])?", aligned[1])]
    width = max(map(len, rows))
    cells = ([cell.strip() or "\\text{\u200b}" for cell in row + [""] * (width - len(row))] for row in rows)
    # Pandoc would turn columns that are by turns right and left back into aligned rows.
    return "\\begin{array}{r" + "l" * max(width, 2) + "}" + r" \\ ".join(map(" & ".join, cells)) + "\\end{array}"


def _paired(formula: str) -> str:
    """With `\\left` and `\\right` on each pair of brackets, so that a power stands on the pair and not on its closer."""
    tokens = _TOKEN.findall(formula)
    # For each group or cell that is open, the places of its open brackets.
    groups: list[list[int]] = [[]]
    for place, token in enumerate(tokens):
        opened = groups[-1]
        if re.match(r"\{|\\(?:left|begin)\b", token):
            groups.append([])
        elif re.match(r"\}|\\(?:right|end)\b", token):
            groups = groups[:-1] or [[]]
        elif token.startswith(("&", "\\\\")):
            opened.clear()
        elif token in _BARS and opened and tokens[opened[-1]] == token or token in _CLOSERS:
            while token in _CLOSERS and opened and tokens[opened[-1]] in _BARS:
                opened.pop()
            if opened:
                tokens[opened[-1]], tokens[place] = rf"\left{tokens[opened[-1]]}", rf"\right{token}"
                opened.pop()
        elif token in (*_OPENERS, *_BARS):
            opened.append(place)
    return "".join(r"\text{|}" if token == "|" else token for token in tokens)
