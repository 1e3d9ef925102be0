"""A document as text for a terminal."""

import textwrap
import unicodedata

from derive.methods.record import Block, Display, Figure, Heading, Paragraph, Table, Text, Working
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, op
from derive.publish.document import Document, Results, reason_of

_LONG_LEFT = 26
_GLUE = "\u00a0"


def _columns(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def _padded(text: str, columns: int) -> str:
    return text + " " * (columns - _columns(text))


def words(text: Text, glue: str = " ") -> str:
    return "".join(piece if isinstance(piece, str) else plain(piece).replace(" ", glue) for piece in text)


def _working(working: Working, columns: int) -> list[str]:
    left = plain(working.steps[0].left)
    solving = any(step.sign == "iff" for step in working.steps)
    apart = (
        _columns(left) > _LONG_LEFT
        and not solving
        and _columns(left) + max(len(plain(s.right)) for s in working.steps) > columns - 36
    )
    indent = " " * (2 if apart or solving else _columns(left) + 1)
    lines = [
        f"{plain(step.left) + ' ' if step.left != EMPTY and not apart else indent}{plain(op(step.sign))} {plain(step.right)}"
        for step in working.steps
    ]
    reasons = [words(reason_of(step)) for step in working.steps]
    fitting = [
        _columns(line)
        for line, reason in zip(lines, reasons, strict=True)
        if _columns(line) + len(reason) + 7 <= columns
    ]
    start = min(max(fitting, default=0) + 3, max(columns - 4 - max(map(len, reasons)), 30))
    shown = [left] * apart
    for line, reason in zip(lines, reasons, strict=True):
        if not reason or _columns(line) + len(reason) + 7 <= columns:
            shown.append((_padded(line + "   ", start) + reason).rstrip())
        else:
            shown += [line, " " * start + reason]
    return shown


def _grid(rows: list[list[str]]) -> list[str]:
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(_padded, row, widths)).rstrip() for row in rows]


def _block(block: Block | Results, columns: int) -> str:
    match block:
        case Heading():
            return f"{words(block.text)}\n{'─' * _columns(words(block.text))}"
        case Paragraph():
            return textwrap.fill(
                words(block.text, _GLUE), columns, break_on_hyphens=False, break_long_words=False
            ).replace(_GLUE, " ")
        case Display():
            lines = [",   ".join(map(plain, block.formulas))]
        case Working():
            lines = _working(block, columns)
        case Table():
            lines = _grid([[words(cell) for cell in row] for row in (block.header, *block.rows)])
        case Results():
            lines = _grid(
                [
                    [row.title, "  ".join(filter(None, (plain(row.formula or EMPTY), words(row.note))))]
                    for row in block.rows
                ]
            )
    return "\n".join(f"    {line}" for line in lines)


def whole(document: Document, columns: int = 100) -> str:
    title = f"{document.title}\n{'═' * _columns(document.title)}"
    return (
        "\n\n".join([title, *(_block(block, columns) for block in document.blocks if not isinstance(block, Figure))])
        + "\n"
    )
