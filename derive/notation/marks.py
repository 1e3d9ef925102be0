"""Signs whose meaning their neighbours settle, before a formula is parsed."""

import re

from derive.notation.scanner import Token

OPENERS, CLOSERS = ("open", "begin", "environment"), ("close", "finish", "closing")
_SUMMED_OVER = re.compile(r"\.|(?=.*[*.])(?!a\*a$|.*,\.,)[a*.,]{2,}|a\+|\+[a+]")


def settled(tokens: list[Token]) -> list[Token]:
    """The tokens that are parsed."""
    kept = [token for token in tokens if token.kind not in ("gap", "note")]
    texts = {token.text for token in kept}
    kept = _with_bullets(kept) if "_" in texts else kept
    return _with_double_bars(_with_given_bars(kept)) if "|" in texts or "‖" in texts else kept


def _with_bullets(tokens: list[Token]) -> list[Token]:
    """The dot of y_{i·} and y_{..}, and the plus of x_{+j}, as the name of an index that is summed over."""
    for start in reversed([k + 2 for k, token in enumerate(tokens[:-2]) if token[:2] == ("op", "_")]):
        end = next((k for k in range(start, min(start + 7, len(tokens))) if tokens[k].kind == "finish"), start)
        inside = tokens[start:end]
        shape = "".join("a" if t.kind in ("name", "num") else "." if t.kind == "dots" else t.text for t in inside)
        if tokens[start - 1].kind == "begin" and _SUMMED_OVER.fullmatch(shape):
            tokens[start:end] = [part for token in inside for part in _as_bullets(token)]
    return tokens


def _as_bullets(token: Token) -> list[Token]:
    if token.kind in ("name", "num") or token.text == ",":
        return [token]
    return [token._replace(kind="name", text="bullet")] * (
        min(token.end - token.start, 3) if token.kind == "dots" else 1
    )


def _with_given_bars(tokens: list[Token]) -> list[Token]:
    """A bar that `\\left.` or `\\right.` only stretches says "given", unless it carries the ends of an evaluation."""
    openers: list[int] = []
    dropped = set()
    for position, token in enumerate(tokens):
        if token.kind in OPENERS:
            openers.append(position)
        elif token.kind in CLOSERS and openers:
            start = openers.pop()
            pair, following = tokens[start].text + token.text, tokens[position + 1 : position + 2]
            if pair in (".|", "|.") and openers and not any(t.text in ("_", "^") for t in following):
                blank, bar = (start, position) if pair == ".|" else (position, start)
                tokens[bar] = tokens[bar]._replace(kind="op")
                dropped.add(blank)
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _with_double_bars(tokens: list[Token]) -> list[Token]:
    """`KL(p || q)` has one sign between its arguments, and `||x||` two brackets."""
    levels: list[list[int]] = [[]]
    closed = []
    for position, token in enumerate(tokens):
        if token.kind in OPENERS:
            levels.append([])
        elif token.kind in CLOSERS and len(levels) > 1:
            closed.append(levels.pop())
        elif token.kind == "bar":
            levels[-1].append(position)
    dropped = set()
    for bars in filter(None, closed + levels):
        if len(bars) % 2 == 0 and all(a + 1 == b for a, b in zip(bars[::2], bars[1::2], strict=True)):
            if all(tokens[k].text == "|" for k in bars):
                dropped |= set(bars[1::2])
                bars = bars[::2]
                for k in bars:
                    tokens[k] = tokens[k]._replace(text="‖")
        if len(bars) == 1 and tokens[bars[0]].text == "‖":
            tokens[bars[0]] = tokens[bars[0]]._replace(kind="op", text="||")
    return [token for position, token in enumerate(tokens) if position not in dropped]
