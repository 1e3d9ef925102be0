"""The texts that make up a document, and the pieces that a reader cuts them into.

Every character of every text has one offset, so a formula's tree can point back at its file, cell and line.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from derive.notation.scanner import Dialect

Span = tuple[int, int]
# Spaces of other widths, and characters that are not for showing: control codes, and a notebook's lone surrogates.
_BLANK = re.compile("[\x00-\x08\x0b-\x1f\x7f-\xa0\u2000-\u200b\u2028\u2029\u202f\u2060\u3000\ud800-\udfff\ufeff]")


@dataclass(frozen=True)
class Place:
    path: str
    cell: int | None
    line: int
    # The line as written, and the columns of the span on it.
    source: str
    columns: Span


@dataclass(frozen=True)
class Sheet:
    """A file, or a notebook's cell."""

    path: str
    cell: int | None
    text: str
    offset: int
    line_starts: tuple[int, ...]


@dataclass
class Sources:
    sheets: list[Sheet] = field(default_factory=list)

    def add(self, path: str, text: str, cell: int | None = None) -> Sheet:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        text = _BLANK.sub(" ", unicodedata.normalize("NFC", text)).replace("’", "'")
        offset = self.sheets[-1].offset + len(self.sheets[-1].text) + 1 if self.sheets else 0
        starts = accumulate((len(line) + 1 for line in text.split("\n")), initial=0)
        self.sheets.append(Sheet(path, cell, text, offset, tuple(starts)))
        return self.sheets[-1]

    def _sheet(self, offset: int) -> Sheet:
        return self.sheets[max(bisect_right(self.sheets, offset, key=lambda sheet: sheet.offset) - 1, 0)]

    def place(self, start: int, end: int) -> Place:
        sheet = self._sheet(start)
        line = bisect_right(sheet.line_starts, start - sheet.offset)
        first = sheet.line_starts[line - 1]
        source = sheet.text[first : sheet.line_starts[line] - 1]
        column = start - sheet.offset - first
        return Place(sheet.path, sheet.cell, line, source, (column, min(column + end - start, len(source))))

    def written(self, start: int, end: int) -> str:
        sheet = self._sheet(start)
        return " ".join(sheet.text[start - sheet.offset : end - sheet.offset].split())


@dataclass(frozen=True)
class Words:
    text: str
    # Whether they stand inside a display, as a reason does.
    aside: bool = False


@dataclass(frozen=True)
class Title(Words):
    """Where a heading, a label or an item starts. Marking numbers the problems by these; to the checker they are words."""

    # "heading" (its words follow), "label", "problem" (which TeX numbers) or "item".
    kind: str = "label"
    # As written; for a problem or an item, what follows the command, which may be a label in brackets.
    written: str = ""
    # A heading's level, or how many lists enclose an item.
    level: int = 0


@dataclass(frozen=True)
class Reference(Words):
    """Where the words name an equation by its label."""

    label: str = ""


@dataclass(frozen=True)
class Maths:
    """A formula with its macros expanded, and for each character the span of source that it came from."""

    text: str
    origins: list[Span]
    dialect: Dialect
    display: bool
    # Words of plain text that serve as symbols.
    names: frozenset[str] = frozenset()
    # The limit that it passes, if it is not to be read.
    refusal: str = ""


@dataclass(frozen=True)
class Break:
    """A heading or an item. A new problem ends what was said since the last break of its level or a higher one."""

    level: int
    new_problem: bool = True
    # Whether it is only a number, which inside a theorem or its proof starts a part and no problem.
    bare: bool = False


Piece = Words | Maths | Break


def spans(start: int, length: int) -> list[Span]:
    return [(position, position + 1) for position in range(start, start + length)]
