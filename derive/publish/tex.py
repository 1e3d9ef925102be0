"""LaTeX that needs amsmath alone."""

from derive.methods.record import Block, Display, Figure, Heading, Paragraph, Table, Text, Working
from derive.notation.latex import latex
from derive.notation.tree import EMPTY
from derive.publish.document import Document, Results
from derive.publish.layout import OPEN, Row, reasons_fit, rows_of
from derive.publish.plots import latex_picture
from derive.publish.symbols import as_words

_PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage{amsmath}
\setlength{\oddsidemargin}{0pt}
\setlength{\textwidth}{6.27in}
\setlength{\topmargin}{-0.5in}
\setlength{\textheight}{9.6in}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.4em}
\setlength{\emergencystretch}{3em}
\allowdisplaybreaks
"""


def words(text: Text) -> str:
    return "".join(as_words(piece) if isinstance(piece, str) else f"${latex(piece)}$" for piece in text)


def aligned_rows(rows: list[Row], beside: bool) -> str:
    """`beside` sets reasons in a column; otherwise each is a tag, which drops below a line that leaves no room."""
    lines = []
    for row in rows:
        reason = (
            (f" && \\text{{{words(row.reason)}}}" if beside else f" \\tag*{{{words(row.reason)}}}")
            if row.reason
            else ""
        )
        strut = " \\rule{0pt}{2.6em}" * (row.formula == OPEN)
        lines.append(f"{latex(row.left) + ' ' if row.left != EMPTY else '  '}&{row.latex}{strut}{reason}")
    return " \\\\\n".join(lines)


def display(block: Display) -> str:
    return ", \\qquad ".join(latex(formula) for formula in block.formulas)


def _tabular(columns: str, rows: list[list[str]], ruled: bool) -> str:
    lines = [" & ".join(row) + " \\\\" + ("" if ruled else "[1.2ex]") for row in rows]
    body = ["\\hline", lines[0], "\\hline", *lines[1:], "\\hline"] if ruled else lines
    return "\n".join(["\\begin{center}", f"\\begin{{tabular}}{{{columns}}}", *body, "\\end{tabular}", "\\end{center}"])


def block_text(block: Block | Results) -> str:
    match block:
        case Heading():
            return f"\n\\subsection*{{{words(block.text)}}}"
        case Paragraph():
            return words(block.text)
        case Display():
            return f"\\[ {display(block)} \\]"
        case Working():
            rows = rows_of(block)
            return f"\\begin{{align*}}\n{aligned_rows(rows, reasons_fit(rows))}\n\\end{{align*}}"
        case Figure():
            return latex_picture(plot) if (plot := block.plot()) else ""
        case Table():
            cells = [[words(cell) for cell in row] for row in (block.header, *block.rows)]
            return _tabular("l" * len(block.header), cells, ruled=True)
        case Results():
            items = [
                f"\\item[{as_words(row.title)}] "
                + (f"$\\displaystyle {latex(row.formula)}$ " if row.formula else "")
                + "\\quad " * bool(row.formula and row.note)
                + words(row.note)
                for row in block.rows
            ]
            return "\n".join(["\\begin{description}", *map(str.rstrip, items), "\\end{description}"])


def fragment(document: Document) -> str:
    return "\n".join(map(block_text, document.blocks)).strip() + "\n"


def whole(document: Document) -> str:
    return f"{_PREAMBLE}\\begin{{document}}\n\\section*{{{as_words(document.title)}}}\n{fragment(document)}\\end{{document}}\n"
