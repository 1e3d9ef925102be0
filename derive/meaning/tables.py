"""Tables of counts, from the cells of a spreadsheet: one-way, or a contingency table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive import settings
from derive.errors import InputError

_TOTAL = re.compile(r"(grand |row |column |col )?(totals?|sums?|margin):?|Σ", re.I)
_RANGE = re.compile(
    r"(?:(?P<over>>=?|≥)|(?P<under><=?|≤))?\s*(?P<first>\d+)\s*(?:(?:-|–|\.\.|to)\s*(?P<last>\d+)|(?P<open>\+|or more|and over))?"
)
_MOST_CELLS = 2_000
_TOO_LARGE = f"the table passes the limit of {_MOST_CELLS:,} cells"
_INCOMPLETE = "the table needs a column of labels and a column of counts, with at least two rows"
_CHANCES = re.compile(r"prob|chance|p$|ratio|proportion|share", re.I)
_COUNTS = re.compile(r"count|obs|freq", re.I)
# Each row with its number in the file.
_Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Counts:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    # The chance of each row of a one-way table, where the table gives them.
    chances: tuple[Fraction, ...] = ()


def _number(cell: str) -> Fraction | None:
    text = (
        re.sub(r"(?<=\d)[, \u00a0](?=\d{3}\b)", "", cell)
        if re.fullmatch(r"[1-9]\d{0,2}([, \u00a0]\d{3})+", cell)
        else cell.replace(",", ".")
    )
    found = re.fullmatch(
        r"(-?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,2})?)(?:/([1-9]\d{0,30}))?\s*(%?)", text
    )
    return Fraction(found[1]) / int(found[2] or 1) / (100 if found[3] else 1) if found else None


def _count(cell: str, row: int) -> int:
    value = _number(cell)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
        raise InputError(f"row {row}: is the point in `{cell}` for thousands? Write counts in digits alone")
    if not cell:
        raise InputError(f"row {row}: a count is missing; write 0 where there were none")
    if value is None or value < 0 or value.denominator != 1:
        raise InputError(f"row {row}: `{cell[:30]}` is not a count; each must be a whole number, 0 or more")
    return int(value)


def parse_table(cells: Sequence[Sequence[str]]) -> Counts:
    """A title above the header, empty rows and columns, and totals are passed over."""
    header, body = _headed(_body(cells))
    if len(body) * len(header) > _MOST_CELLS:
        raise InputError(_TOO_LARGE)
    chance = _chance_column(header, body)
    columns = [k for k in range(1, len(header)) if k != chance]
    totals = _total_columns(header, columns)
    columns = [k for k in columns if k not in totals]
    footer = [
        (place, row)
        for place, row in body
        if _TOTAL.fullmatch(row[0]) or row[0].lower() in ("", "all") and place == body[-1][0]
    ]
    body = [pair for pair in body if pair not in footer]
    if not body or not columns:
        raise InputError(_INCOMPLETE)
    counts = tuple(tuple(_count(row[k], place) for k in columns) for place, row in body)
    down = dict(zip(columns, map(sum, zip(*counts, strict=True)), strict=True))
    _check_totals([(place, row[k], sum(own)) for k in totals for (place, row), own in zip(body, counts, strict=True)])
    _check_totals([(place, row[k], down[k]) for place, row in footer for k in columns])
    _refuse_unlabelled_totals(counts, body[-1][0])
    chances = () if chance is None else _chances([(place, row[chance]) for place, row in body], header[chance])
    if chances and len(columns) > 1:
        raise InputError("a table with probabilities has one column of counts")
    return Counts(tuple(row[0] for _, row in body), tuple(header[k] for k in columns), counts, chances)


def _body(cells: Sequence[Sequence[str]]) -> _Rows:
    """The rows from the header on, all as wide, without empty rows and columns."""
    rows = [(place, [cell.strip() for cell in row]) for place, row in enumerate(cells, 1)]
    rows = [(place, row) for place, row in rows if any(row) and not row[0].startswith("#")]
    width = max((len(row) for _, row in rows), default=0)
    if len(rows) * width > settings.MAX_SHEET_CELLS:
        raise InputError(_TOO_LARGE)
    rows = [(place, row + [""] * (width - len(row))) for place, row in rows]
    # A lone cell above or below the rest is a title or a note.
    full = [k for k, (_, row) in enumerate(rows) if sum(map(bool, row)) > 1]
    used = [column for column in range(width) if any(rows[k][1][column] for k in full)]
    body = [(place, [row[k] for k in used]) for place, row in (rows[full[0] : full[-1] + 1] if full else [])]
    while len(body) > 1 and not _has_number([*body[0][1][1:], *body[1][1]]):
        body.pop(0)
    body = _labels_first(body) if len(body) > 2 else body
    if len(body) < 2 or len(body[0][1]) < 2 or not any(row[0] for _, row in body[1:]):
        raise InputError(_INCOMPLETE)
    return body


def _headed(body: _Rows) -> tuple[list[str], _Rows]:
    """The header, which is made up if there is none, and the rows below it."""
    corner, *titles = first = body[0][1]
    is_ascending = len(titles) > 2 and _number(corner) is None and _is_ascending(titles)
    if not corner or any(_number(cell) is None for cell in titles) or is_ascending:
        return first, body[1:]
    return ["", *(f"column {k}" for k in range(1, len(first)))], body


def _chance_column(header: list[str], body: _Rows) -> int | None:
    has_fractions = len(header) == 3 and any((_number(row[2]) or Fraction(0)).denominator > 1 for _, row in body)
    return next((k for k, title in enumerate(header) if k and _CHANCES.match(title)), 2 if has_fractions else None)


def _total_columns(header: list[str], columns: list[int]) -> list[int]:
    last = columns[-1] if len(columns) > 2 and header[columns[-1]].lower() in ("", "all") else None
    return [k for k in columns if len(columns) > 1 and (_TOTAL.fullmatch(header[k]) or k == last)]


def _labels_first(body: _Rows) -> _Rows:
    """The rows with their labels moved to the front, and without any column of remarks."""
    columns = list(zip(*(row for _, row in body), strict=True))
    worded = [k for k, cells in enumerate(columns) if any(cells[1:]) and all(_number(c) is None for c in cells[1:])]
    if not set(worded) - {0}:
        return body
    numeric = [k for k in range(len(columns)) if k not in worded]
    # Numbers in the first column may be labels or counts. Where two columns of words cross, neither is a remark.
    is_measure = len(numeric) == 1 or _COUNTS.match(columns[0][0]) or _CHANCES.match(columns[0][0])
    labels = worded[0] if worded[0] == 0 or is_measure else None
    if labels is None or len(set(columns[labels][1:])) < len(body) - 1:
        raise InputError(
            f"the column that starts with `{columns[worded[-1]][0][:30]}` holds no counts; "
            "give each row one label, in the first column, and counts in the others"
        )
    return [(place, [row[k] for k in (labels, *numeric)]) for place, row in body]


def _is_ascending(cells: list[str]) -> bool:
    """Columns headed by consecutive numbers, such as years."""
    values = [_number(cell) or Fraction(0) for cell in cells]
    return all(b - a == 1 for a, b in zip(values, values[1:], strict=False))


def _check_totals(claims: list[tuple[int, str, int]]) -> None:
    for place, cell, total in claims:
        if cell and _number(cell) != total:
            raise InputError(f"row {place}: the total `{cell[:30]}` is not the sum of its counts, which is {total}")


def _refuse_unlabelled_totals(counts: tuple[tuple[int, ...], ...], place: int) -> None:
    columns = list(zip(*counts, strict=True))
    if len(counts) > 2 and len(columns) > 1 and all(2 * column[-1] == sum(column) for column in columns):
        raise InputError(f"row {place} is the sum of the rows above it: label it `Total`, or move it up if it is data")
    if len(columns) > 2 and all(2 * row[-1] == sum(row) for row in counts):
        raise InputError("the last column is the sum of the others: head it `Total`, or move it left if it is data")


def _chances(cells: list[tuple[int, str]], title: str) -> tuple[Fraction, ...]:
    values = []
    for place, cell in cells:
        if (value := _number(cell)) is None or value <= 0:
            raise InputError(f"row {place}: `{cell[:30]}` is not a positive probability")
        values.append(value)
    total = sum(values, Fraction(0))
    if abs(total - 1) > Fraction(1, 10**9) and not title.lower().startswith("ratio"):
        raise InputError(f"the probabilities total {float(total):.6g}, not 1; fractions such as 1/3 are accepted")
    return tuple(value / total for value in values)


@dataclass(frozen=True)
class Chances:
    labels: tuple[str, ...]
    first: tuple[Fraction, ...]
    second: tuple[Fraction, ...]


def _has_number(cells: list[str]) -> bool:
    return any(_number(cell) is not None for cell in cells)


def parse_chances(cells: Sequence[Sequence[str]], columns: str) -> Chances:
    """Rows of a label and two probabilities, below any title and header. `columns` says what the three are."""
    rows = [(place, [cell.strip() for cell in row if cell.strip()]) for place, row in enumerate(cells, 1)]
    rows = [(place, row) for place, row in rows if row and not _TOTAL.fullmatch(row[0])]
    rows = rows[next((k for k, (_, row) in enumerate(rows) if _has_number(row[1:])), len(rows)) :]
    values = []
    for place, row in rows:
        pair = [_number(cell) for cell in row[1:]]
        # Words after the two are remarks.
        pair = pair if any(value is not None for value in pair[2:]) else pair[:2]
        if len(pair) != 2 or not all(value is not None and 0 <= value <= 1 for value in pair):
            raise InputError(f"row {place} must hold {columns}, the last two being probabilities")
        values.append([value or Fraction(0) for value in pair])
    labels = tuple(row[0] for _, row in rows)
    if not 2 <= len(rows) <= 60 or len(set(labels)) < len(labels):
        raise InputError(f"the table needs from 2 to 60 rows with different labels, each holding {columns}")
    return Chances(labels, tuple(pair[0] for pair in values), tuple(pair[1] for pair in values))


def value_range(label: str) -> tuple[int | None, int | None]:
    """The least and greatest value of a cell such as `3`, `10-12` or `7+`; None where it is open."""
    found = _RANGE.fullmatch(label.removesuffix(".0")) if len(label) < 100 else None
    if found is None:
        raise InputError(f"`{label[:30]}` is not a value or a range of values, such as `3`, `10-12` or `7+`")
    first = int(found["first"])
    if found["under"]:
        return None, first - (found["under"] == "<")
    if found["over"] or found["open"]:
        return first + (found["over"] == ">"), None
    return first, int(found["last"] or first)
