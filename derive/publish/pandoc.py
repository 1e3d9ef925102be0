"""HTML, PDF and Word, through pandoc. Words reach it as text nodes of its own tree, so they are never markup."""

import base64
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from derive.methods.record import Block, Display, Figure, Heading, Paragraph, Plot, Table, Text, Working
from derive.notation.latex import latex
from derive.notation.tree import EMPTY
from derive.publish import tex
from derive.publish.document import Document, Results
from derive.publish.layout import rows_of
from derive.publish.plots import data_address, picture

Element = dict[str, Any]
_PLAIN = ["", [], []]
_ASSETS = files("derive.publish") / "assets"


def _element(kind: str, content: Any = None) -> Element:
    return {"t": kind} if content is None else {"t": kind, "c": content}


def _math(source: str, shown: bool = False) -> Element:
    return _element("Math", [_element("DisplayMath" if shown else "InlineMath"), source])


def _words(text: Text) -> list[Element]:
    inlines = []
    for piece in text:
        if not isinstance(piece, str):
            inlines.append(_math(latex(piece)))
            continue
        for position, word in enumerate(piece.split(" ")):
            inlines += [_element("Space")] * bool(position) + [_element("Str", word)] * bool(word)
    return inlines


def _table(header: list[list[Element]], rows: list[list[list[Element]]], shares: tuple[float, ...] = ()) -> Element:
    def row(cells: list[list[Element]]) -> list[Any]:
        return [_PLAIN, [[_PLAIN, _element("AlignDefault"), 1, 1, [_element("Plain", cell)]] for cell in cells]]

    widths = [_element("ColWidth", share) for share in shares] or [_element("ColWidthDefault")] * len(rows[0])
    columns = [[_element("AlignLeft"), width] for width in widths]
    return _element(
        "Table",
        [
            _PLAIN,
            [None, []],
            columns,
            [_PLAIN, [row(header)] * bool(header)],
            [[_PLAIN, 0, [], list(map(row, rows))]],
            [_PLAIN, []],
        ],
    )


@dataclass(frozen=True)
class _Frame:
    """The markup of one format around rows of three cells: a left side, a formula and a remark."""

    format: str
    opening: str
    row: tuple[str, str, str, str]
    closing: str

    def around(self, kind: str, rows: list[list[list[Element]]]) -> Element:
        marks = [self.opening.format(kind), *(mark for _ in rows for mark in self.row), self.closing]
        cells = [[], *(cell for row in rows for cell in (*row, [])), []]
        return _element(
            "Plain",
            [
                part
                for mark, cell in zip(marks, cells, strict=True)
                for part in (_element("RawInline", [self.format, mark]), *cell)
            ],
        )


_FRAMES = {
    "typst": _Frame("typst", "#{}(", ("([", "], [", "], [", "]), "), ")"),
    "html": _Frame(
        "html",
        '<div class="{}">',
        (
            '<div class="left">',
            '</div><div class="step"><div class="formula">',
            '</div><div class="reason">',
            "</div></div>",
        ),
        "</div>",
    ),
}


def _figure(plot: Plot | None, target: str) -> Element:
    if plot is None:
        return _element("Plain", [])
    if target == "typst":
        source = json.dumps(picture(plot, "svg").decode(), ensure_ascii=False)
        return _element("RawBlock", ["typst", f"#align(center, image(bytes({source}), width: 75%))"])
    address = data_address(plot, "svg" if target == "html" else "png")
    return _element("Para", [_element("Image", [_PLAIN, _words((plot.title,)), [address, ""]])])


def _block(block: Block | Results, target: str) -> Element:
    match block:
        case Heading():
            return _element("Header", [2, _PLAIN, _words(block.text)])
        case Paragraph():
            return _element("Para", _words(block.text))
        case Display():
            return _element("Para", [_math(tex.display(block), shown=True)])
        case Figure():
            return _figure(block.plot(), target)
        case Table():
            return _table(
                [_words(cell) for cell in block.header], [[_words(cell) for cell in row] for row in block.rows]
            )
        case Working() if target == "docx":
            lines = [
                [[_math(f"{latex(row.left) or '{}'} {row.latex}", shown=True)], _words(row.reason)]
                for row in rows_of(block)
            ]
            return _table([], lines, (0.72, 0.28))
        case Working():
            rows = [
                [[_math(latex(row.left))] * (row.left != EMPTY), [_math(row.latex)], _words(row.reason)]
                for row in rows_of(block)
            ]
            return _FRAMES[target].around("working", rows)
        case Results():
            rows = [
                [
                    _words((row.title,)),
                    [_math(latex(row.formula))] if row.formula else _words(row.note),
                    _words(row.note if row.formula else ()),
                ]
                for row in block.rows
            ]
            return _FRAMES[target].around("results", rows) if target in _FRAMES else _table([], rows, (0.2, 0.6, 0.2))


def _blocks(document: Document, target: str) -> Iterator[Element]:
    for block, following in zip(document.blocks, (*document.blocks[1:], None), strict=True):
        # A sentence stays on the page of the formula or table that it leads into.
        sticks = target == "typst" and isinstance(block, Paragraph) and isinstance(following, Display | Working | Table)
        yield from [_element("RawBlock", ["typst", "#block(sticky: true)["])] * sticks
        yield _block(block, target)
        yield from [_element("RawBlock", ["typst", "]"])] * sticks


def _converted(document: Document, target: str, *options: str) -> bytes:
    import pypandoc

    blocks = [
        _element("Header", [1, _PLAIN, _words((document.title,))]),
        *_blocks(document, target),
    ]
    tree = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    command = [
        pypandoc.get_pandoc_path(),
        "--from=json",
        f"--to={target}",
        "--output=-",
        "--wrap=none",
        "--fail-if-warnings",
        *options,
    ]
    done = subprocess.run(command, input=tree.encode(), capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"pandoc could not typeset the document: {done.stderr.decode()}")
    return done.stdout


def html(document: Document) -> bytes:
    font = base64.b64encode((_ASSETS / "latinmodern-math.woff2").read_bytes()).decode()
    style = (_ASSETS / "page.css").read_text(encoding="utf-8").replace("FONT", font)
    head = f'<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{escape(document.title)}</title>'
    body = _converted(document, "html", "--mathml").decode()
    return f'<!DOCTYPE html>\n<html lang="en">\n<head>\n{head}\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n'.encode()


def pdf(document: Document) -> bytes:
    import typst

    source = (_ASSETS / "page.typ").read_bytes() + _converted(document, "typst")
    return bytes(typst.compile(source, ignore_system_fonts=True))


def docx(document: Document) -> bytes:
    return _converted(document, "docx")
