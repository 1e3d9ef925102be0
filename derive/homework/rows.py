"""A formula's tokens, cut at the top level into rows, columns and clauses. Nothing is parsed yet."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from derive.errors import Unread
from derive.homework.sources import Maths
from derive.notation.marks import CLOSERS, OPENERS
from derive.notation.scanner import Token, scan

Tokens = list[Token]
_LAYOUTS = (
    "aligned",
    "align",
    "split",
    "gathered",
    "gather",
    "eqnarray",
    "alignedat",
    "multlined",
    "equation",
    "array",
)
# What is left of `Step 1:` at the head of a formula.
_NUMBERED = [("num", True), ("op", ":")]
_LINKING_WORDS = re.compile(r"\W*(?:and|or|so|for|if|as|at|where|with|when|since|by|then|thus|hence)\b", re.I)
_OF_A_REASON = re.compile(r"\b(?:which|that|this|it|is|are|i\.?e|from|\w+ing)\b", re.I)


@dataclass
class Fragment:
    """Tokens with no word, wide gap or arrow among them."""

    tokens: Tokens
    # The arrow that leads to it, and the words before it.
    connective: Token | None = None
    words: str = ""
    opens_row: bool = False
    indented: bool = False
    in_margin: bool = False
    supposed: bool = False


@dataclass
class _Row:
    lanes: list[Tokens] = field(default_factory=list)
    indented: bool = False


def top_level(tokens: Tokens) -> list[tuple[int, Token]]:
    depth, found = 0, []
    for position, token in enumerate(tokens):
        if token.kind in OPENERS:
            depth += 1
        elif token.kind in CLOSERS:
            depth -= depth > 0
        elif not depth:
            found.append((position, token))
    return found


def _kinds(tokens: Tokens) -> set[str]:
    return {token.kind for token in tokens}


def split(tokens: Tokens, is_cut: Callable[[Token], bool]) -> list[tuple[Token | None, Tokens]]:
    """The runs between top-level cuts, each with the cut before it."""
    cuts = [position for position, token in top_level(tokens) if is_cut(token)]
    if not cuts:
        return [(None, list(tokens))]
    return [
        (tokens[start] if start >= 0 else None, tokens[start + 1 : end])
        for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
    ]


def has_relation(tokens: Tokens) -> bool:
    return "rel" in [token.kind for _, token in top_level(tokens)]


def hidden_relation(tokens: Tokens) -> Token | None:
    """An equals sign after a bracket that is never closed. Its step must be reported as unread, not passed over."""
    kinds = [token.kind for token in tokens]
    if sum(map(kinds.count, OPENERS)) <= sum(map(kinds.count, CLOSERS)) or has_relation(tokens):
        return None
    closed = 0
    for token in reversed(tokens):
        closed = max(closed + (token.kind in CLOSERS) - (token.kind in OPENERS), 0)
        if token[:2] == ("rel", "=") and not closed:
            return token
    return None


def fragments(maths: Maths) -> list[Fragment]:
    """In reading order: where a display has chains side by side, all of one before the next."""
    if maths.refusal:
        raise Unread(maths.refusal)
    placed = [
        Token(kind, text, maths.origins[start][0], maths.origins[end - (end > start)][1])
        for kind, text, start, end in scan(maths.text, maths.dialect, maths.names)
    ]
    if _kinds(placed) & {"environment", "row", "column", "gap"} or "." in [token.text for token in placed]:
        rows = [_row(tokens) for tokens in _rows(_without_layout(placed))]
    else:
        rows = [_Row([placed])] if placed else []
    side_by_side = any(lane[:1] and lane[0].kind == "rel" for row in rows for lane in row.lanes[1:])
    cells = [(number, lane, row) for row in rows for number, lane in enumerate(row.lanes)]
    found = []
    for number, lane, row in sorted(cells, key=lambda cell: cell[0]) if side_by_side else cells:
        parts = _fragments(lane)
        first = next((part for part in parts if part.tokens), None)
        if first and (side_by_side or not number):
            first.opens_row, first.indented = True, row.indented
        for part in parts:
            part.in_margin = bool(number) and not side_by_side
        found += parts
    return found


def without_tags(found: list[Fragment]) -> list[Fragment]:
    """`m: y = Xβ + ε` states its model; a row under `H_0:`, or under one of several names, is only supposed."""
    tags = {
        id(fragment): next((k for k, t in top_level(fragment.tokens[:8]) if t[:2] == ("op", ":") and k), 0)
        for fragment in found
        if fragment.tokens and fragment.tokens[0].kind == "name"
    }
    several, supposed = sum(map(bool, tags.values())) > 1, False
    for fragment in found:
        end = tags.get(id(fragment), 0)
        if end and not has_relation(fragment.tokens[:end]):
            supposed = several or fragment.tokens[0].text == "H" or end > 1
            fragment.tokens = fragment.tokens[end + 1 :]
        elif fragment.opens_row:
            supposed = False
        fragment.supposed = supposed
    return found


def _without_layout(tokens: Tokens) -> Tokens:
    kept: Tokens = []
    dropped = []
    for token in tokens:
        if token.kind == "environment":
            dropped.append(token.text in _LAYOUTS and not (kept and kept[-1].kind == "open"))
        if not (dropped[-1] if token.kind == "environment" else token.kind == "closing" and dropped and dropped.pop()):
            kept.append(token)
    return kept


def _rows(tokens: Tokens) -> list[Tokens]:
    """A row that ends inside a bracket goes on, unless the next starts a new step: then the bracket is a typo."""
    rows: list[Tokens] = [[]]
    environments = depth = 0
    held_open = False
    last_bar = max((k for k, token in enumerate(tokens) if token.text == "|"), default=-1)
    for position, token in enumerate(tokens):
        environments += (token.kind == "environment") - (token.kind == "closing")
        if token.kind in ("name", "num", "op"):
            held_open &= depth > 0
            rows[-1].append(token)
            continue
        # `\right.` at a row's end and `\left.` at the next one's start only keep TeX content.
        if token[:2] == ("close", ".") and _ends_row(tokens[position : position + 6]) and not _closes_cases(rows[-1]):
            held_open = True
            continue
        if token[:2] == ("open", ".") and depth and (held_open or position > last_bar):
            continue
        if token.kind == "row" and not environments:
            following = next((t for t in tokens[position + 1 : position + 6] if t.kind not in ("column", "gap")), token)
            if depth <= 0 or not (following.kind == "op" or held_open or rows[-1][-1].kind == "op"):
                rows.append([])
                depth, held_open = 0, False
        elif token.kind != "column" or environments or depth <= 0:
            depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
            held_open &= depth > 0
            rows[-1].append(token)
    return [row for row in rows if row]


def _ends_row(ahead: Tokens) -> bool:
    solid = (t for t in ahead if t[:2] not in (("close", "."), ("op", "+"), ("op", "-"), ("op", "*")))
    return next(solid, ahead[0]).kind == "row"


def _closes_cases(row: Tokens) -> bool:
    return bool(row) and row[-1].kind == "closing"


def _row(tokens: Tokens) -> _Row:
    row = _Row([[]], tokens[0].kind in ("column", "gap"))
    empty_cells = 0
    for _, cell in split(tokens, lambda token: token.kind == "column"):
        solid = [token for token in cell if token.kind != "gap"]
        if not solid:
            empty_cells += 1
            continue
        lane = [token for token in row.lanes[-1] if token.kind not in ("gap", "note", "text")]
        waiting = not lane or lane[-1].kind in ("rel", "connective") or lane[-1].text in ("+", "-", "*")
        goes_on = solid[0].kind in ("rel", "op") and not (empty_cells and has_relation(lane))
        if waiting or goes_on:
            row.lanes[-1] += cell
        else:
            row.lanes.append(cell)
        empty_cells = 0
    return row


def _multiplier(token: Token) -> Tokens:
    power = {"thousand": "3", "million": "6", "billion": "9"}.get(token.text) if token.kind == "text" else None
    spelt = (("op", "*"), ("num", "10"), ("op", "^"), ("num", power or ""))
    return [token._replace(kind=kind, text=text) for kind, text in spelt] if power else [token]


def _with_arrows(tokens: Tokens) -> Tokens:
    """A plain arrow between two equations means "so"; elsewhere it is a limit."""
    parts = split(tokens, lambda token: token[:2] == ("rel", "to"))
    if not all(has_relation(run) for cut, run in parts if cut or run):
        return tokens
    arrows = {cut for cut, _ in parts}
    return [token._replace(kind="connective", text="so") if token in arrows else token for token in tokens]


def _as_names(tokens: Tokens) -> Tokens:
    """Words that an operator acts on, as in `\\text{bias}^2 + \\text{const}`, are symbols; so is a family after ~.

    So are words that head an equation of their own, as in `χ² = 75.4, \\quad \\text{d.f.} = 6`.
    """
    named = list(tokens)
    for position, token in enumerate(tokens):
        before, after = tokens[position - 1] if position else token, tokens[min(position + 1, len(tokens) - 1)]
        acted_on = before.kind == "rel" or (before.kind == "op" and before.text in "+-*/")
        acts = after.kind == "op" and after.text in "+*/^"
        heads_a_clause = position and (before.kind == "gap" or before[:2] in (("op", ","), ("op", ";")))
        acts |= bool(heads_a_clause and after[:2] == ("rel", "=") and not _OF_A_REASON.search(token.text))
        if (
            token.kind == "text"
            and (acted_on or acts)
            and not _LINKING_WORDS.match(token.text)
            and token.text[0].isalpha()
        ):
            named[position] = token._replace(kind="name", text=token.text.rstrip(".,"))
    return named


def _fragments(tokens: Tokens) -> list[Fragment]:
    kinds = _kinds(tokens)
    tokens = [part for token in tokens for part in _multiplier(token)] if "text" in kinds else tokens
    tokens = _unwrapped_remarks(tokens) if kinds & {"text", "rel"} else tokens
    tokens = _as_names(tokens) if "text" in kinds else tokens
    tokens = _with_arrows(tokens) if "to" in [token.text for token in tokens] else tokens
    tokens = tokens[2:] if [(t.kind, t.text.isdigit() or t.text) for t in tokens[:2]] == _NUMBERED else tokens
    found = [Fragment([])]
    for cut, run in split(tokens, lambda token: token.kind in ("gap", "text", "connective", "stop")):
        last = found[-1]
        dangling = last.tokens and last.tokens[-1].kind in ("rel", "op") and last.tokens[-1].text not in ",;:!'%"
        if cut is None or (
            cut.kind == "gap" and (dangling or (run and run[0].kind in ("rel", "op") and run[0].text != "-"))
        ):
            last.tokens += run
            continue
        if last.tokens:
            found.append(Fragment([]))
        found[-1].tokens = run
        if cut.kind == "connective":
            found[-1].connective = cut
        elif cut.kind != "gap":
            found[-1].words += f" {cut.text} "
    return [part for fragment in found for part in _at_commas(fragment)]


def _unwrapped_remarks(tokens: Tokens) -> Tokens:
    """Without the brackets of `\\quad (x > 0)` and `(\\text{by parts})`."""
    dropped: set[int] = set()
    openers: list[int] = []
    for position, token in enumerate(tokens):
        if token.kind in OPENERS:
            openers.append(position)
        elif token.kind in CLOSERS and openers:
            start = openers.pop()
            if openers:
                continue
            inside = tokens[start + 1 : position]
            apart = not start or tokens[start - 1].kind in ("gap", "text")
            ends = all(t.kind in ("gap", "text", "stop") or t.text == "," for t in tokens[position + 1 : position + 2])
            worded = inside and inside[0].kind == "text" and (apart or _LINKING_WORDS.match(inside[0].text))
            boxed = (
                token.kind == "finish"
                and has_relation(inside)
                and (not start or tokens[start - 1].kind in ("rel", "connective", "column"))
            )
            if ends and (boxed or worded or (apart and has_relation(inside))):
                dropped |= {start, position}
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _balanced(tokens: Tokens) -> Tokens:
    """Without the half of a bracket whose other half stands in the prose."""
    kinds = [token.kind for token in tokens]
    excess = kinds.count("open") - kinds.count("close")
    if excess == 1 and tokens[0].kind == "open" and has_relation(tokens[1:]):
        return tokens[1:]
    return tokens[:-1] if excess == -1 and tokens[-1].kind == "close" else tokens


def _at_commas(fragment: Fragment) -> list[Fragment]:
    """`a = 1, b = 2` is two clauses; `a, b > 0` and `i = 1, ..., n` are one each."""
    groups: list[Tokens] = []
    pending: Tokens = []
    for comma, item in split(_balanced(fragment.tokens), lambda token: token.kind == "op" and token.text in ",;"):
        if not item:
            continue
        # In `of θ, 0 < θ < 1` the first θ ends the words before.
        is_lone = [t.kind for t in pending[:4]] in (["name"], ["name", "op", "num"]) and "_" not in (
            t.text for t in pending
        )
        is_over = comma is not None and bool(pending) and comma.text == ";" and not has_relation(item)
        if is_over or is_lone and has_relation(item) and pending[0][:2] in (t[:2] for t in item):
            groups.append(pending)
            pending = []
        pending += [comma, *item] if comma and pending else item
        in_range = groups and comma and pending[0].kind in ("num", "dots") and any(t.text == "=" for t in groups[-1])
        if has_relation(item) or (len(pending) == len(item) and not groups and any(t.kind == "open" for t in item)):
            groups.append(pending)
            pending = []
        elif comma and groups and (in_range or groups[-1][-1].kind == "dots"):
            groups[-1] += [comma, *pending]
            pending = []
    groups += [pending] * bool(pending or not groups)
    fragment.tokens = groups[0]
    return [fragment, *(Fragment(group, words=", ") for group in groups[1:])]
