"""A derivation as HTML, PDF and Word, through pandoc."""

import json
from collections.abc import Iterator, Sequence

from derive.methods.record import Block, Display, Figure, Heading, Paragraph, Plot, Table, Working
from derive.notation.latex import latex
from derive.notation.tree import EMPTY, Node
from derive.publish import pages, tex
from derive.publish.article import tabulated
from derive.publish.document import Document, Results
from derive.publish.elements import PLAIN, Element, Inlines, element, framed, math, table, words, written
from derive.publish.layout import OPEN, Row, pieces_of, rows_of, width
from derive.publish.plots import data_address, picture

# The markup around rows of three cells, a left side, a formula and a remark: its opening, each row's, and its closing.
_FRAMES = {
    "typst": ("#{}(", ("([", "], [", "], [", "]), "), ")"),
    "html": (
        '<div class="{}">',
        ('<div class="left">', '</div><div class="step"><div class="formula">', '</div><div class="reason">', "</div></div>"),
        "</div>",
    ),
}  # fmt: skip
# In ems, the line of a narrow phone.
_PHONE = 17.0
_STRUTS = {"typst": "#box(height: 30pt)", "html": '<span class="strut"></span>'}


def _rows(target: str, kind: str, rows: list[list[Inlines]]) -> Element:
    opening, row, closing = _FRAMES[target]
    cells = [[], *(cell for cells in rows for cell in (*cells, []))]
    return element("Plain", framed(target, [opening.format(kind), *row * len(rows), closing], cells))


def _set(formula: Node, target: str, lead: str = "") -> Inlines:
    return _fitted(formula, lead) if target == "html" else [math(f"{lead} {latex(formula)}".strip())]


def _fitted(formula: Node, lead: str = "", ending: str = "") -> Inlines:
    """For a page of any width: pieces between which the line may break, each of which shrinks if it must."""
    pieces = pieces_of(formula, _PHONE)
    marked = []
    for position, (sign, piece) in enumerate(pieces):
        sign = sign.replace("times", "cdot")
        source = f"{'{}' * bool(position)}{sign or lead} {latex(piece)}{ending * (position == len(pieces) - 1)}"
        opening = f'<span class="piece" style="--wide: {width(piece) + 1.5 * bool(sign or lead):.0f}">'
        marked += framed("html", [opening, "</span>"], [[math(source.strip(), shown=True)]])
    return marked


def _room(row: Row, target: str) -> Inlines:
    """Height to write in, for a line that is left open."""
    if row.formula != OPEN:
        return []
    return [element("RawInline", [target, _STRUTS[target]])] if target in _STRUTS else [element("LineBreak")] * 2


def _figure(plot: Plot | None, target: str) -> Element:
    if plot is None:
        return element("Plain", [])
    if target == "typst":
        source = json.dumps(picture(plot, "svg").decode(), ensure_ascii=False)
        return element("RawBlock", ["typst", f"#align(center, image(bytes({source}), width: 75%))"])
    address = data_address(picture(plot, kind := "svg" if target == "html" else "png"), kind)
    return element("Para", [element("Image", [PLAIN, words((plot.title,)), [address, ""]])])


def block_element(block: Block | Results, target: str) -> Element:
    match block:
        case Heading():
            return element("Header", [2, PLAIN, words(block.text)])
        case Paragraph():
            return element("Para", words(block.text))
        case Display() if target == "html":
            commas = [","] * (len(block.formulas) - 1) + [""]
            parts = [_fitted(formula, "", comma) for formula, comma in zip(block.formulas, commas, strict=True)]
            return element(
                "Plain",
                framed(
                    "html", ['<div class="stated"><div>', *["</div><div>"] * (len(parts) - 1), "</div></div>"], parts
                ),
            )
        case Display():
            return element("Para", [math(tex.display(block), shown=True)])
        case Figure():
            return _figure(block.plot(), target)
        case Table():
            shown = tabulated(block)
            return table(shown.header, shown.rows, flush=shown.flush)
        case Working() if target == "docx":
            lines = [
                [
                    [math(f"{latex(row.left) or '{}'} {row.latex}", shown=True)],
                    [*words(row.reason), *_room(row, target)],
                ]
                for row in rows_of(block)
            ]
            return table([], lines, (0.72, 0.28))
        case Working():
            rows = [
                [
                    _set(row.left, target) * (row.left != EMPTY),
                    [math(row.latex)] if row.formula == OPEN else _set(row.formula, target, row.lead),
                    [*words(row.reason), *_room(row, target)],
                ]
                for row in rows_of(block)
            ]
            return _rows(target, "working", rows)
        case Results():
            rows = [
                [
                    words((row.title,)),
                    _set(row.formula, target) if row.formula else words(row.note),
                    words(row.note if row.formula else ()),
                ]
                for row in block.rows
            ]
            return _rows(target, "results", rows) if target in _FRAMES else table([], rows, (0.25, 0.5, 0.25))


def leading(blocks: Sequence[Block | Results]) -> Iterator[tuple[Block | Results, bool]]:
    """Each block, and whether it is a sentence that leads into a formula or a table."""
    for block, following in zip(blocks, (*blocks[1:], None), strict=False):
        yield block, isinstance(block, Paragraph) and isinstance(following, Display | Working | Table)


def kept_with_next(block: Element, target: str) -> list[Element]:
    if target != "typst":
        return [block]
    return [element("RawBlock", [target, "#block(sticky: true)["]), block, element("RawBlock", [target, "]"])]


def _converted(document: Document, target: str, *options: str) -> bytes:
    blocks = [element("Header", [1, PLAIN, words((document.title,))])]
    for block, leads in leading(document.blocks):
        made = block_element(block, target)
        blocks += kept_with_next(made, target) if leads else [made]
    return written(blocks, target, *options)


def html(document: Document) -> bytes:
    return pages.html(document.title, _converted(document, "html", "--mathml"))


def pdf(document: Document) -> bytes:
    return pages.pdf(document.title, _converted(document, "typst"))


def docx(document: Document) -> bytes:
    return _converted(document, "docx")
