"""Users' spreadsheets as cells of text."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as DeflateError

from derive import settings
from derive.api import listing
from derive.api.reading import read_text, refuse_if_large
from derive.errors import InputError
from derive.meaning.data import lone_column

SUFFIXES = (".csv", ".tsv", ".xlsx")
_CONTROLS = dict.fromkeys((*range(0x20), *range(0x7F, 0xA0)), " ")


def read_cells(path: Path) -> list[list[str]]:
    """The cells of a CSV or TSV file, or of a workbook's first sheet that shows a number. Each is one line of text."""
    if path.suffix.lower() == ".xlsx":
        return _workbook(path)
    text = read_text(path)
    lines = text.splitlines()
    # The separator is the one that most lines have; a decimal comma makes a tie, which the comma loses.
    separator = max("\t;|,", key=lambda sign: sum(sign in line for line in lines))
    try:
        return _as_text(
            csv.reader(io.StringIO(text.replace("\0", "")), delimiter=separator, skipinitialspace=True), path
        )
    except csv.Error as error:
        raise InputError(f"`{path}` is not a table: {error}") from None


def read_values(path: Path) -> str:
    """A file of data as text, without any columns of names or remarks."""
    if path.suffix.lower() not in SUFFIXES:
        return read_text(path)
    if column := lone_column(cells := read_cells(path)):
        return "\n".join(column)
    return "\n".join(map(",".join, cells)) if path.suffix.lower() == ".xlsx" else read_text(path)


def _as_text(rows: Iterable[Sequence[Any]], path: Path) -> list[list[str]]:
    cells, count = [], 0
    for row in rows:
        if (count := count + max(len(row), 1)) > settings.MAX_SHEET_CELLS:
            raise InputError(f"`{path}` passes the limit of {settings.MAX_SHEET_CELLS:,} cells, with its empty ones")
        cells.append(["" if cell is None else str(cell).translate(_CONTROLS).strip() for cell in row])
    return cells


def _workbook(path: Path) -> list[list[str]]:
    import openpyxl

    with listing.opened(path, path) as archive:
        parts = (entry.size for entry in listing.in_zip(archive, path) if entry.suffix in (".xml", ".rels"))
        refuse_if_large(path, sum(parts))
    sheets = []
    try:
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                # Some programs record a wrong size, by which the rows would be cut or padded.
                sheet.reset_dimensions()
                sheets.append(_as_text(sheet.values, path))
                if any(cell.replace(".", "", 1).isdecimal() for row in sheets[-1] for cell in row):
                    return sheets[-1]
            return sheets[0]
    except InputError:
        raise
    # Damaged XML is a SyntaxError.
    except (OSError, LookupError, TypeError, ValueError, SyntaxError, BadZipFile, DeflateError) as error:
        raise InputError(f"cannot read the workbook `{path}`: {error}") from None
