"""Places where a formula repeats a stretch of another but for a sign or two, and the formula with that copied faithfully."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product, takewhile

from derive.errors import InputError
from derive.homework.rewriting import canonical
from derive.notation.latex import latex
from derive.notation.parser import parse
from derive.notation.tree import Node

Tokens = tuple[str, ...]

_TOKEN = re.compile(
    r"\^\{(?:T|\\top|-1)\}|\^\d|\\frac\{1\}\{2\}|\\(?:mathrm|operatorname|text|begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|[\d.]+|\S"
)
_UNSEEN = re.compile(r"\\left(?=\()|\\right(?=\))|\\,|\\cdot\b")
_LONGEST_SPOT, _LONGEST_FORMULA = 3, 600
# Tokens that must agree around a spot, braces apart.
_LEAST_CONTEXT = 3
# How many more must agree for each token that differs, to rank as high.
_PRICE = 4
_KINDS = {
    "a sign": r"[-+]?",
    "a transpose": r"(?:\^\{(?:T|\\top)\})?",
    "an inverse": r"(?:\^\{-1\})?",
    "a power": r"(?:\^\d)?",
    "a factor of 2": r"(?:2|\\frac\{1\}\{2\})?",
    "a count that is off by one": r"(?:[-+] 1|1 [-+])?",
    "a wrong number": r"\d+",
}
OTHER = "a part that is miscopied"


@dataclass(frozen=True)
class Miscopy:
    mended: Node
    kind: str
    # The token before the spot, which a power there would raise.
    after: str


def miscopies(line: Node, sources: Sequence[Node]) -> Iterator[Miscopy]:
    """The smallest spots in the longest stretches first."""
    own, seen = _tokens(line), {canonical(line)}
    spots = [spot for source in sources for spot in _spots(own, _tokens(source))]
    for _, start, length, new in sorted(spots, key=lambda spot: _PRICE * (spot[2] + len(spot[3])) - spot[0]):
        old = own[start : start + length]
        marked = own[max(start - 2, 0) : start + length]
        repeats = [k for k in range(start, len(own)) if own[: k + length][-len(marked) :] == marked]
        kind = _kind(old, new, own[:start])
        # Putting one symbol for another throughout makes a special case, and mends nothing.
        for places in ([start], repeats)[: 1 if kind == OTHER else 2]:
            mended = _replaced(own, places, length, new)
            if mended and mended not in seen:
                seen.add(mended)
                yield Miscopy(mended, kind, own[start - 1])


def _tokens(tree: Node) -> Tokens:
    found = _TOKEN.findall(_UNSEEN.sub(lambda mark: " * " if mark[0] == r"\cdot" else " ", latex(canonical(tree))))
    return ("", *found, "") if len(found) <= _LONGEST_FORMULA else ()


def _agreeing(first: Tokens, second: Tokens) -> list[str]:
    return [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]


def _spots(line: Tokens, source: Tokens) -> Iterator[tuple[int, int, int, Tokens]]:
    """How much agrees around each spot, its start and length, and what the source has there."""
    for i, j in product(range(1, len(line)), range(1, len(source))):
        if line[i - 1] != source[j - 1] or line[i] == source[j]:
            continue
        before = _agreeing(line[:i][::-1], source[:j][::-1])
        for gone, put in product(range(_LONGEST_SPOT + 1), repeat=2):
            if line[i + gone : i + gone + 1] != source[j + put : j + put + 1]:
                continue
            after = _agreeing(line[i + gone :], source[j + put :])
            context = sum(token not in ("{", "}") for token in (*before, *after))
            stretch = line[i - len(before) : i + gone + len(after)]
            is_telling = sum(token not in ("{", "}", "(", ")") for token in (*before, *after)) > 1
            if after and is_telling and context >= _LEAST_CONTEXT + gone + put - 1 and not _holds(source, stretch):
                yield context, i, gone, source[j : j + put]


def _holds(tokens: Tokens, stretch: Tokens) -> bool:
    return f" {' '.join(stretch)} " in f" {' '.join(tokens)} "


def _replaced(tokens: Tokens, places: list[int], length: int, new: Tokens) -> Node | None:
    for place in reversed(places):
        tokens = (*tokens[:place], *new, *tokens[place + length :])
    with suppress(InputError):
        return canonical(parse(" ".join(tokens).replace(" * ", r" \cdot ")))
    return None


def _kind(old: Tokens, new: Tokens, before: Tokens) -> str:
    is_label = before[-1] == "_" or before[-2:] == ("_", "{")
    fitting = (kind for kind, form in _KINDS.items() if all(re.fullmatch(form, " ".join(part)) for part in (old, new)))
    return OTHER if is_label else next(fitting, OTHER)
