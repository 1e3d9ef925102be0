"""`derive.course`: each chapter, and the whole book. A chapter is derived once, and converted once for each format."""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TypeVar

from derive.api.assignment import conventions_for
from derive.errors import InputError
from derive.handouts.composing import Edition, Shown
from derive.handouts.library import Library
from derive.handouts.manuscript import Manuscript
from derive.homework.conventions import Conventions
from derive.marking.workers import GaveUp, Workers, cores
from derive.publish import files
from derive.publish.article import Article, Content, Contents, Head, Reference, Section, Tabulated
from derive.publish.binding import Body, body_of, bound
from derive.publish.elements import PLAIN, element, words

TITLE, SUBTITLE = "Mathematical Statistics", "A course in verified derivations"
_Result = TypeVar("_Result")
_SUFFIXES = (".pdf", ".tex", ".html")
_VERDICTS = ("proved", "checked", "cited")
_LIST = Section(1, words(("The derivations",)), "derivations")


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    bodies: dict[str, Body]
    sections: list[Section]
    shown: list[Shown]
    notes: list[str]


@dataclass(frozen=True)
class Book:
    written: list[Path]
    # The steps of its derivations, by verdict.
    tally: Counter[str]
    notes: list[str]


def course(folder: str | PathLike[str], progress: Callable[[int, int], None] = lambda done, total: None) -> Book:
    """Writes the course as `.tex`, `.pdf` and `.html`, on the paper and in the notation of the folder's `derive.toml`.

    It starts a process for each core, so a script calls it under `if __name__ == "__main__":`.
    """
    sources: list[Path] = import_module("derive.proofs").CHAPTERS
    # Workers that are forked need not import these again.
    import_module("derive.proofs.figures"), import_module("matplotlib.figure")
    with typesetters() as pool:
        return write_book(sources, Path(folder), pool, progress)


def typesetters() -> Workers:
    """Once this process has set a PDF, Typst has threads for which a forked copy would wait for ever."""
    return Workers(cores(), "spawn" if "typst" in sys.modules else None, task_seconds=math.inf)


def _results(pool: Workers, tasks: Iterable[Callable[[], _Result]]) -> Iterator[tuple[int, _Result]]:
    for number, result in pool.run(tasks):
        if isinstance(result, GaveUp):
            raise InputError(f"the course was not written: {result}")
        yield number, result


def write_book(sources: Sequence[Path], folder: Path, pool: Workers, progress: Callable[[int, int], None]) -> Book:
    if blocked := next((above for above in (folder, *folder.parents) if above.is_file()), None):
        raise InputError(f"`{blocked}` is a file, and the course needs a folder")
    found = conventions_for(folder.resolve())
    conventions = Conventions(notation=found.notation, paper=found.paper)
    # Deriving a chapter counts three times as much as typesetting it, alone or in the book.
    done, total = 0, 5 * len(sources)
    progress(done, total)
    # The longest go first, so that no core is left with one at the end.
    order = sorted(enumerate(sources, 1), key=lambda pair: -pair[1].read_bytes().count(b"\nproof "))
    made: dict[int, Chapter] = {}
    for position, chapter in _results(pool, (partial(_chapter, path, number, conventions) for number, path in order)):
        made[order[position][0]] = chapter
        progress(done := done + 3, total)
    chapters = [made[number] for number in sorted(made)]
    front, back = _covers(chapters)
    whole = {
        suffix: [body_of(front, suffix), *(chapter.bodies[suffix] for chapter in chapters), body_of(back, suffix)]
        for suffix in _SUFFIXES
    }
    volumes = [("course", TITLE, whole), *((c.name, c.title, {s: [c.bodies[s]] for s in _SUFFIXES}) for c in chapters)]
    contents: dict[Path, bytes] = {}
    bindings = (partial(_volume, folder / name, title, bodies, found.paper) for name, title, bodies in volumes)
    for position, volume in _results(pool, bindings):
        contents |= volume
        progress(done := done + (1 if position else len(chapters)), total)
    for path, content in contents.items():
        files.write(path, content)
    notes = [note for chapter in chapters for note in chapter.notes]
    return Book(sorted(path for path in contents if path.parent == folder), _tally(chapters), notes)


def _chapter(path: Path, number: int, conventions: Conventions) -> Chapter:
    manuscript = Manuscript(path, Library(), conventions=conventions)
    report = manuscript.check(results := manuscript.results({}))
    manuscript.notes += [report.terminal()] * bool(report.counts["undecided"])
    composed = manuscript.composed(results, Edition(chapter=str(number)))
    bodies, article = {suffix: composed.body(suffix) for suffix in _SUFFIXES}, composed.article
    return Chapter(path.stem, article.title, bodies, composed.sections, composed.shown, manuscript.notes)


def _volume(stem: Path, title: str, bodies: dict[str, list[Body]], paper: str) -> dict[Path, bytes]:
    return {
        path: content
        for suffix, parts in bodies.items()
        for path, content in bound(stem.with_suffix(suffix), parts, title, paper).items()
    }


def _tally(chapters: list[Chapter]) -> Counter[str]:
    return sum((found.tally for chapter in chapters for found in chapter.shown), Counter())


def _covers(chapters: list[Chapter]) -> tuple[Article, Article]:
    """The title page and the contents, and the list of derivations."""
    shown, tally = [found for chapter in chapters for found in chapter.shown], _tally(chapters)
    counts = (
        f"The {len(shown)} derivations of this book make {sum(tally[kind] for kind in _VERDICTS):,} claims, a step each. "
        f"Of these, {tally['proved']:,} are proved by exact algebra, {tally['checked']:,} are checked numerically at high "
        f"precision, and {tally['cited']:,} are cited: they rest on a named theorem or an argument in prose, and say so. "
        "The text between them has been through the same checker."
    )
    sections = [section for chapter in chapters for section in chapter.sections if section.level < 3]
    front = [
        Head([], words((TITLE,)), words((SUBTITLE,)), words((counts,)), is_book=True),
        Contents([*sections, _LIST]),
    ]
    rows: list[list[Content]] = [
        [
            [Reference(found.anchor, bare=True)],
            [*words((f"{found.title} ",)), element("Code", [PLAIN, found.name])],
            *(words((str(found.tally[kind]),)) for kind in _VERDICTS),
        ]
        for found in shown
    ]
    header = [words((name,)) for name in ("", "Title and name", *map(str.title, _VERDICTS))]
    advice = [
        element("Code", [PLAIN, "derive proof NAME"]),
        *words((" gives any of these alone, with its numeric checks in full.",)),
    ]
    labels = {found.anchor: ("derivation", found.number, found.anchor) for found in shown}
    return Article(TITLE, front), Article(
        TITLE, [_LIST, element("Para", advice), Tabulated(header, rows, "llrrr")], labels
    )
