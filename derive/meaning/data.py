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
_SUMMARY = re.compile(
    r"(?:grand |sub)?(?:totals?|sums?|mean|average|avg|median|sd|std\.? ?dev|variance|count|all):?", re.I
)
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
    if summary := next((cell for row in body for cell in row.values() if _SUMMARY.fullmatch(cell)), None):
        raise InputError(f"the row `{summary}` looks like a summary of the data; take it out, or give it another name")
    [column] = numeric
    # Rows as wide as the values' come after any title. The first of them may be a header.
    wide = [k for k, row in enumerate(cells[:first]) if any(row) and len(row) >= len(cells[first])]
    start = min(wide[1:2], default=first)
    return [""] * start + ["".join(row[column : column + 1]) or '""' * any(row) for row in cells[start:]]


def parse_data(text: str, model: Model) -> Data:
    # Excel takes a first line such as `sep=;` to name the separator.
    text = re.sub(r"\Asep=.", "", text)
    if "=" not in text:
        return Data(_values(text.replace("−", "-")))
    summaries = members(model.expression(re.sub(r"[;\n]", ",", text.strip())))
    if not all(found.kind == "rel" and found.signs == ("=",) for found in summaries):
        raise InputError("each summary is an equation, as in `n = 10, mean(X) = 2.3`")
    return Data(summaries=summaries)


def _values(text: str) -> tuple[Fraction, ...]:
    most = settings.MAX_DATA_VALUES
    cells = list(islice(re.finditer(r"[^\s,;\[\]()\"]+", text), 2 * most))
    count = sum(bool(_NUMBER.fullmatch(cell[0])) for cell in cells)
    if len(cells) == 2 * most or count > most:
        raise InputError(f"the data pass the limit of {most:,} values")
    if not count:
        raise InputError("the data hold no number; give values such as `3,1,4`, a file of them, or summaries")
    lines = _below_header([line for line in re.finditer(r"[^\r\n]+", text) if line[0].strip()])
    cells = [cell for cell in cells if cell.start() >= lines[0].start()]
    if bad := next((cell for cell in cells if not _NUMBER.fullmatch(cell[0]) or len(cell[0]) > 100), None):
        raise InputError(f"`{bad[0][:30]}` in the data is not a number", *bad.span(), text)
    _refuse_doubtful(text, lines)
    return tuple(Fraction(top) / Fraction(bottom or 1) for top, _, bottom in (cell[0].partition("/") for cell in cells))


def _below_header(lines: list[re.Match[str]]) -> list[re.Match[str]]:
    """Lines of words above the numbers are a title or a header."""
    numeric = (k for k, line in enumerate(lines) if not re.search(r"[^\W\deE]", line[0]) and re.search(r"\d", line[0]))
    first = next(numeric, len(lines) - 1)
    # But the line just above them is a spoilt value if it holds a number, or the mark of a missing one.
    above = lines[first - 1][0] if first else ""
    words = re.split(r'[\s,;"]+', above)
    is_spoilt = above == '""' or any(_NUMBER.fullmatch(word) or _MISSING.fullmatch(word) for word in words)
    return lines[first - is_spoilt :]


def _refuse_doubtful(text: str, lines: list[re.Match[str]]) -> None:
    start, rows = lines[0].start(), [line for line in lines if _NUMBER.search(line[0])]
    wide = [row for row in rows if len(rows) > 1 and len(_NUMBER.findall(row[0])) > 1]
    if wide or (";" in text[start:] and "," in text[start:]):
        advice = "the data must be one row or one column of numbers, with a point for decimals"
        raise InputError(advice, *(wide or lines)[0].span(), text)
    for pattern, advice in _AMBIGUOUS.items():
        if (doubt := re.compile(pattern).search(text, start)) and doubt[0] != text.strip():
            raise InputError(advice, *doubt.span(), text)
