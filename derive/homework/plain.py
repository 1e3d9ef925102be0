"""Plain text, in which nothing marks where the words stop and a formula starts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from derive import settings
from derive.errors import InputError
from derive.homework import headings
from derive.homework.sources import Maths, Piece, Sheet, Title, Words, spans
from derive.notation import vocabulary
from derive.notation.scanner import Dialect

_SHORT_WORDS = frozenset(
    """all also an and any are as at be but by can cdf did die do due end far few fix for get got has he her his how if
    iid in is it its law let low may mgf mle new no nor not now odd of off old on one or our out own pdf per pmf put
    row rv rvs say sd see set she six so ten the to too top try two up us use via was way we who why yes yet you""".split()
)
_MATHS_WORDS = (
    vocabulary.FUNCTIONS | vocabulary.BIG_OPERATORS | {*vocabulary.LETTERS, *vocabulary.SPELLINGS, "int", "Var", "Cov"}
)
_ALSO_ENGLISH = frozenset(
    "sum max min log limit integral binomial factorial floor choose sd beta gamma Gamma Beta Sum".split()
)
_ACCENTED = re.compile(rf"(?:{'|'.join(vocabulary.GREEK)}|[A-Za-z])_?(?:bar|hat|tilde)")
_WORD = re.compile(
    r"[(\"“]?([A-Za-zÀ-ÖØ-öø-ÿ]{2,}(?:[-'’][A-Za-z]{2,}|['’][st])*|[a-zA-Z]-[a-z]{3,}|(?:[a-z]\.){2,}[a-z]?)[)\"”.,:;?!]*"
)
_JOINS = "+-−–*/^·×=<>≤≥≈∝"
_OPERATORS = "+-−*/^·×"
_RULE = re.compile(r"\s*(?:[-=_*#]\s*){3,}$")
_BULLET = re.compile(r"\s*(?:\(?[a-h]\)|\([ivx]+\)|•|#+|\(\d+\)(?=\s{2}))(?:\s|$)")
_COMMENT = re.compile(r"(?<=\S)\s{2,}(?=[(\[](?:[A-Za-z]{2,}\s|[A-Za-z'’ô]{5,}[)\]]\s*$)|#|//|<-)")
_FROM_TO = re.compile(r"\b(integral|int|sum|prod)(?:uct)? (?:from|over|for) (\S+(?: ?= ?\S+)?) to (\S+) of\b", re.I)
# A short word that a line gives a value to, as in `se = 0.2`.
_ASSIGNED = re.compile(r"^[ \t]*([a-z]{2,3}) *=", re.M)
_SHORT_NAME = re.compile(r"\b[a-z][aeiou][a-z]\b")
_LIST = re.compile(r"\b([A-Za-z])(?=1, ?(?:\.\.|…|[A-Za-z]2)|(?<=[xyXY])i\b)")


def read(sheet: Sheet, text: str) -> list[Piece]:
    lines = [line.rstrip() for line in text.split("\n", settings.MAX_FORMULAS)]
    text = "\n".join(line for line in lines if len(line) <= settings.MAX_FORMULA_CHARACTERS)
    if len(text) > settings.MAX_PLAIN_CHARACTERS or len(lines) > settings.MAX_FORMULAS:
        limit = f"{settings.MAX_PLAIN_CHARACTERS:,} characters or {settings.MAX_FORMULAS:,} lines"
        raise InputError(f"it is plain text, and longer than the limit of {limit}; check it in parts")
    pieces: list[Piece] = []
    lists = "".join(set(_LIST.findall(text)))
    letters = set(re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])", text))
    repeated = [
        run for run, count in Counter(_SHORT_NAME.findall(text)).items() if count > 2 and run not in _SHORT_WORDS
    ]
    assigned = {run for run in (*_ASSIGNED.findall(text), *repeated) if not set(run) <= letters} - _MATHS_WORDS
    for start, line in zip(sheet.line_starts, lines, strict=False):
        if len(line) > settings.MAX_FORMULA_CHARACTERS:
            refusal = f"the line is longer than the limit of {settings.MAX_FORMULA_CHARACTERS:,} characters"
            pieces += [
                Maths(line[0], spans(sheet.offset + start, 1), Dialect.PLAIN, True, refusal=refusal),
                Words("\n"),
            ]
            continue
        if _RULE.match(line):
            continue
        *labelled, rest = headings.with_labels(line, True)
        assert isinstance(rest, Words)
        pieces += labelled
        skipped = len(line) - len(rest.text)
        if bullet := _BULLET.match(line, skipped):
            pieces.append(
                Title(
                    ". ",
                    written=line if "#" in bullet[0] else bullet[0],
                    kind="heading" if "#" in bullet[0] else "label",
                )
            )
            skipped = bullet.end()
        found = _line(_with_limits(line)[skipped:], sheet.offset + start + skipped)
        pieces += [
            _with_subscripts(replace(piece, names=piece.names | assigned), lists) if isinstance(piece, Maths) else piece
            for piece in found
        ]
        pieces.append(Words("\n"))
    return pieces


def _with_limits(line: str) -> str:
    """`integral from a to b of` with its limits as scripts, each character kept in its column."""
    return _FROM_TO.sub(lambda m: f"{m[1]}_({m[2]})^({m[3]})".ljust(len(m[0])), line)


def formula_line(sheet: Sheet, start: int, line: str) -> list[Piece] | None:
    """A line of a marked-up text that holds an unmarked calculation."""
    found = _line(_with_limits(line), sheet.offset + start)
    calculates = any(isinstance(piece, Maths) and re.search(r"[-+*/^(].*=|=.*[+*/^(]", piece.text) for piece in found)
    return found if calculates and not re.search(r"[|<>]{2}|^\s*\||://|\]\(|\*\*", line) else None


def _chunks(line: str) -> Iterator[tuple[int, int]]:
    """Runs between spaces. The bracket of a call, as in `Gamma(shape = a)`, is kept whole."""
    if not re.search(r"\w[(\[{]", line):
        yield from (run.span() for run in re.finditer(r"\S+", line))
        return
    start, depth = None, 0
    for position, character in enumerate(line + " "):
        if character in "([{" and (depth or (position and line[position - 1].isalnum())):
            depth += 1
        elif character in ")]}" and depth:
            depth -= 1
        if not character.isspace() and start is None:
            start = position
        elif character.isspace() and start is not None and (not depth or position == len(line)):
            yield start, position
            start = None


@lru_cache(maxsize=4096)
def _is_word(chunk: str, before: str, after: str) -> bool:
    if chunk in ("a", "A", "I"):
        following = after.rstrip(".,:")
        is_symbol = following in ("and", "or", "is", "be", "are", "has") or before[-1:] in tuple(_JOINS)
        return not is_symbol and (bool(_WORD.fullmatch(after)) or (after[:1].isalnum() and _is_word(before, "", "")))
    match = _WORD.fullmatch(chunk)
    if match is None or _ACCENTED.fullmatch(match[1]):
        return not chunk.strip(".,:;#") and ".." not in chunk and chunk != ","
    word = match[1]
    joined = (before[-1:] in tuple(_JOINS) and chunk[0] != "(") or (after[:1] in tuple(_JOINS) and chunk[-1].isalpha())
    if word in _MATHS_WORDS:
        is_prose = chunk[-1] in ":" or after.lower() in _SHORT_WORDS or before.lower() in ("the", "a")
        return (
            word in _ALSO_ENGLISH
            and not joined
            and (is_prose or (len(after) > 3 and after.rstrip(".,:)").isalpha() and after not in _MATHS_WORDS))
        )
    if word == "in" and after[:1] in tuple("([{Rℝ"):
        return False
    if word.lower() in _SHORT_WORDS and word not in ("sd", "an"):
        return True
    if before == "=" and len(word) > 3 and len(after) > 3 and after.isalpha() and after not in _MATHS_WORDS:
        return True
    in_formula = before[-1:] in tuple(_JOINS) or after[:1] in tuple(_OPERATORS) and len(after) == 1
    return (len(word) > 3 or word == "an") and not in_formula or (word == "sd" and not joined)


def _set_aside(piece: Piece) -> Piece:
    if isinstance(piece, Maths):
        return replace(piece, display=False)
    return Words(piece.text, aside=True) if isinstance(piece, Words) else piece


def _line(line: str, offset: int) -> list[Piece]:
    if comment := _COMMENT.search(line):
        aside = _line(line[comment.end() :].lstrip("#/<-").rjust(len(line) - comment.end()), offset + comment.end())
        return [*_line(line[: comment.start()], offset), *map(_set_aside, aside)]
    places = list(_chunks(line))
    chunks = ["", *(line[start:end] for start, end in places), ""]
    kinds = [_is_word(chunks[k + 1], chunks[k], chunks[k + 2]) for k in range(len(places))]
    pieces: list[Piece] = []
    for is_word, members in groupby(zip(kinds, places, strict=True), key=lambda pair: pair[0]):
        run = [place for _, place in members]
        start, end = run[0][0], run[-1][1]
        if is_word:
            pieces.append(
                Words(f" {line[start:end]} ", aside=bool(pieces) and not kinds[0] and line.lstrip()[0] in _JOINS)
            )
            continue
        for sentence in re.finditer(r"\S.*?(?:(?<!\.)[.?](?=\s)|$)", line[start:end]):
            pieces += _formula(sentence[0], offset + start + sentence.start(), display=not pieces)
    return pieces


def _formula(text: str, offset: int, display: bool) -> list[Piece]:
    body = text.rstrip(".,:;? ") if not text.endswith("...") else text
    names = {
        run
        for run in re.findall(r"[A-Za-z]{4,}", body)
        if run not in _MATHS_WORDS and not _ACCENTED.fullmatch(run) and not any(word in run for word in vocabulary.GREEK)
        and re.search("[aeiou]", run[1:])
    }  # fmt: skip
    body = re.sub(r"(?<=[\d)] )x(?= \(?\d)", "×", body)
    maths = Maths(body, spans(offset, len(body)), Dialect.PLAIN, display, frozenset(names))
    return [maths, Words(text[len(body) :] + " ")]


def _with_subscripts(maths: Maths, lists: str) -> Maths:
    """`X1` is X₁; and where the text lists X1, ..., Xn, `Xi` is Xᵢ. `theta_hat` is `thetahat`."""
    text, origins = maths.text, list(maths.origins)
    indexed = rf"|(?<=(?<![A-Za-z])[{lists}])(?=[ijn](?![A-Za-z]))" if lists else ""
    pattern = rf"(?<=[A-Za-zα-ω])(?<![0-9.][eE])(?<!log)(?<!ln)(?<!sqrt)(?=\d+(?![.\d]*[A-Za-z.]\w)){indexed}|_(?=(?:hat|bar|tilde)\b)"
    for match in reversed(list(re.finditer(pattern, text))):
        start, end = match.span()
        filler = "" if match[0] else "_"
        text = text[:start] + filler + text[end:]
        origins[start:end] = origins[start : start + len(filler)]
    return replace(maths, text=text, origins=origins)
