"""Observed data as users give them: values in a row or a column, or summaries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from derive import settings
from derive.errors import InputError
from derive.meaning.model import Model
from derive.notation.tree import Node, members

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?(?:/[1-9]\d*)?")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#\S+[!?A]|[-?.]+", re.I)
# What could be read in more than one way, and how to settle it.
_AMBIGUOUS = {
    r'(?m)^""$': "a value is missing here; give it, or take the row out",
    r"\(\s*[\d.]+\s*\)": "is this bracket a minus sign? Write the number without it",
    r"(?<=\d)[ \t\"]{0,9}[,;][ \t\"]{0,9}[,;](?=[ \t\",;]{0,99}[-+.\d])": "a value is missing here; give it, or take the gap out",
    r'"-?\d+,\d[\d,.]*"|\d,\d+[ \t]+-?\d|\d[ \t]+-?\d+,\d|\d,\d{3}, |, \d{1,3},\d{3}\b': (
        "is this comma part of a number? Write numbers with a point for decimals, and no mark for thousands"
    ),
}


@dataclass(frozen=True)
class Data:
    """Either the values, or equations such as `n = 10` and `mean(X) = 2.3`."""

    values: tuple[Fraction, ...] = ()
    summaries: tuple[Node, ...] = ()


def lone_column(cells: Sequence[Sequence[str]]) -> list[str]:
    """Row by row, the one column of a wider table that holds numbers, if there is just one. An empty cell is `""`."""
    first = next((k for k, row in enumerate(cells) if len(row) > 1 and any(map(_NUMBER.fullmatch, row))), None)
    if first is None:
        return []
    body = [dict(enumerate(row)) for row in cells[first:]]
    # In `1,500 kg` the comma is no separator, so a cell that only starts with a digit counts too.
    numeric = {k for row in body for k, cell in row.items() if re.match(r"[-+−.]?\d", cell)}
    # R and pandas number the rows, in a first column with no heading.
    index = [row[0] for row in body if any(row.values())]
    is_indexed = first and not any(cells[first - 1][:1]) and any(cells[first - 1]) and len(numeric) == 2
    if is_indexed and any(index == [str(k) for k in range(start, start + len(index))] for start in (0, 1)):
        numeric.remove(0)
    # A number above is a value too, in a row that has no remark.
    if len(numeric) != 1 or any(_NUMBER.fullmatch(cell) for row in cells[:first] for cell in row):
        return []
    [column] = numeric
    # Rows as wide as the values' come after any title. The first of them may be a header.
    wide = [k for k, row in enumerate(cells[:first]) if any(row) and len(row) >= len(cells[first])]
    start = min(wide[1:2], default=first)
    return [""] * start + ["".join(row[column : column + 1]) or '""' * any(row) for row in cells[start:]]


def parse_data(text: str, model: Model) -> Data:
    # Excel takes a first line such as `sep=;` to name the separator.
    text = re.sub(r"\Asep=.", "", text)
    if "=" in text:
        summaries = members(model.expression(re.sub(r"[;\n]", ",", text.strip())))
        if not all(found.kind == "rel" and found.signs == ("=",) for found in summaries):
            raise InputError("each summary is an equation, as in `n = 10, mean(X) = 2.3`")
        return Data(summaries=summaries)
    most = settings.MAX_DATA_VALUES
    cells = list(islice(re.finditer(r"[^\s,;\[\]()\"]+", text.replace("−", "-")), 2 * most))
    if len(cells) == 2 * most or sum(bool(_NUMBER.fullmatch(cell[0])) for cell in cells) > most:
        raise InputError(f"the data pass the limit of {most:,} values")
    first = next((cell for cell in cells if _NUMBER.fullmatch(cell[0])), None)
    if first is None:
        raise InputError("the data hold no number; give values such as `3,1,4`, a file of them, or summaries")
    # Lines of words above the numbers are a title or a header.
    lines = list(re.finditer(r"[^\r\n]+", text))
    start = next(
        (line.start() for line in lines if not re.search(r"[^\W\deE]", line[0]) and re.search(r"\d", line[0])),
        lines[-1].start(),
    )
    # But the line just above them is a spoilt value if it holds a number, or the mark of a missing one.
    above = [line for line in lines if line.start() < start and line[0].strip()]
    if (
        above
        and any(_NUMBER.fullmatch(word) or _MISSING.fullmatch(word) for word in re.split(r'[\s,;"]+', above[-1][0]))
        or above
        and above[-1][0] == '""'
    ):
        start = above[-1].start()
    cells = [cell for cell in cells if cell.start() >= start]
    if bad := next((cell for cell in cells if not _NUMBER.fullmatch(cell[0]) or len(cell[0]) > 100), None):
        raise InputError(f"`{bad[0][:30]}` in the data is not a number", bad.start(), bad.end(), text)
    rows = [line for line in lines if line.start() >= start and len(_NUMBER.findall(line[0])) > 0]
    if (
        len(rows) > 1
        and (wide := next((row for row in rows if len(_NUMBER.findall(row[0])) > 1), None))
        or ";" in text[start:]
        and "," in text[start:]
    ):
        place = wide if len(rows) > 1 and wide else rows[0]
        raise InputError(
            "the data must be one row or one column of numbers, with a point for decimals",
            place.start(),
            place.end(),
            text,
        )
    for pattern, advice in _AMBIGUOUS.items():
        if (doubt := re.compile(pattern).search(text, start)) and doubt[0] != text.strip():
            raise InputError(advice, doubt.start(), doubt.end(), text)
    return Data(
        tuple(Fraction(top) / Fraction(bottom or 1) for top, _, bottom in (cell[0].partition("/") for cell in cells))
    )
