"""A handout's source: its front matter, and the folder beyond which it reaches nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from derive.api.reading import read_text
from derive.errors import InputError, NoDerivation

FORMAT = "1"
HEAD = ("course", "title", "subtitle", "author", "date")
MAX_CHARACTERS = 1_000_000
_KEYS = (*HEAD, "format", "assume", "numbers", "require", "tidy")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?!\s*\n)(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
# Where Markdown's structure needs plain spaces, though text pasted from a page has unbreakable ones.
_MARGIN = re.compile(r"^(?:(?:#+|[-*+>]|\d+[.)]|[a-z]+:)?[ \u00a0])+", re.M)
# Control characters, and the two that stand for our own pieces on the way through pandoc.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ue000\ue001\ufeff]")


@dataclass(frozen=True)
class Line:
    path: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"

    def after(self, text: str) -> Line:
        return Line(self.path, self.number + text.count("\n"))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error within it names this line, unless it names one already."""
        try:
            yield
        except (InputError, NoDerivation) as error:
            if re.match(r"[^\n`]+:\d+: ", str(error)):
                raise
            raise (InputError if isinstance(error, InputError) else NoDerivation)(f"{self}: {error}") from None


def unknown(kind: str, name: str, known: Any) -> InputError:
    near, listed = get_close_matches(name, known, 1), list(known)
    advice = (
        f": did you mean `{near[0]}`?" if near else f"; there are {', '.join(listed)}" if 0 < len(listed) < 25 else ""
    )
    return InputError(f"there is no {kind} `{name}`{advice}")


@dataclass
class Folder:
    path: Path
    # The files that were read, which must not be written over.
    used: set[Path] = field(default_factory=set)

    def locate(self, name: str) -> Path | None:
        """The file of that name, if there is one. Links are followed before its place is judged."""
        found = Path(os.path.realpath(self.path / name))
        if not found.is_relative_to(self.path.resolve()):
            raise InputError(f"`{name}` lies outside the source's folder; copy it there")
        if not os.path.isfile(found):
            return None
        self.used.add(found)
        return found

    def file(self, name: str) -> Path:
        if (found := self.locate(name)) is None:
            raise InputError(f"there is no file `{name}` in the source's folder")
        return found


@dataclass(frozen=True)
class Source:
    # The text, with empty lines in place of its front matter.
    text: str
    start: Line
    # Every value is text, or a list or a table of text.
    front: dict[str, Any]
    front_text: str

    def line_of(self, key: str) -> Line:
        found = re.search(rf"(?mi)^[ \t]*{re.escape(key)}[ \t]*:", self.front_text)
        return self.start.after(self.front_text[: found.start()] if found else "")

    def words(self, key: str, separator: str = ", ") -> str:
        value = self.front.get(key, "")
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise InputError(f"{self.line_of(key)}: `{key}` takes text; put it in quotes")
        return separator.join(" ".join(_UNPRINTABLE.sub("", item).split()) for item in items)


def read_source(path: Path, name: str, notes: list[str]) -> Source:
    text, start = _UNPRINTABLE.sub("", read_text(path)), Line(name, 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"`{name}` is longer than the limit of {MAX_CHARACTERS:,} characters")
    if not text.strip():
        raise InputError(f"`{name}` is empty; `derive starter` writes a source to begin from")
    text = _MARGIN.sub(lambda margin: margin[0].replace("\u00a0", " "), text)
    found = _FRONT_MATTER.match(text)
    if found is None:
        return Source(text, start, {}, "")
    source = Source("\n" * found[0].count("\n") + text[found.end() :], start, _front(found, start), found[0])
    if source.words("format").isdigit() and source.words("format") != FORMAT:
        raise InputError(f"{source.line_of('format')}: this release reads format {FORMAT}; upgrade derive")
    for key in source.front.keys() - _KEYS:
        if near := get_close_matches(key, _KEYS, 1, 0.75):
            notes.append(f"{source.line_of(key)}: `{key}` is ignored: did you mean `{near[0]}`?")
    return source


def _front(found: re.Match[str], start: Line) -> dict[str, Any]:
    first = start.after(found.string[: found.start(1)])
    # A title is taken as typed, though a colon or a backslash in it would not be YAML.
    typed = re.compile(rf"""(?mi)^({"|".join(HEAD)})[ \t]*:[ \t]*(?![\s'|>\[])(?:"(.*)"|(.*?))[ \t]*$""")
    text = typed.sub(lambda line: f"{line[1]}: '{(line[2] or line[3] or '').replace(chr(39), chr(39) * 2)}'", found[1])
    try:
        front = yaml.load(text.expandtabs(4), yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it cannot be read")
        raise InputError(
            f"{first.after(chr(10) * (mark.line if mark else 0))}: the front matter is not YAML: {problem}"
        ) from None
    if not isinstance(front, dict):
        raise InputError(f"{first}: the front matter has lines such as `title: Lecture 1`")
    return {key.lower(): value for key, value in front.items()}
