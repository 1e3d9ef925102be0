"""`derive.handout`: a source to its files."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from derive.api.report import Report
from derive.errors import InputError
from derive.handouts.composing import Edition
from derive.handouts.library import Library, Own
from derive.handouts.manuscript import Composed, Manuscript
from derive.handouts.results import Guard
from derive.handouts.variants import MAX_VARIANTS, Variants
from derive.notation.terminal import plain
from derive.publish import files
from derive.publish.binding import bound
from derive.publish.formats import suffix_of


@dataclass(frozen=True)
class Handout:
    # The documents, without the pictures beside them. Each sheet is followed by its key.
    written: list[Path]
    # The verdicts on the typed steps, of every sheet.
    report: Report
    # What was ignored, or is shown as typed.
    notes: list[str]
    # For each sheet, the numbers that it was given.
    numbers: list[dict[str, str]]


def handout(
    source: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    blanks: bool = False,
    variants: int | None = None,
    seed: int = 1,
    python: Own | Iterable[Own] = (),
    strict: bool = False,
    guard: Guard = nullcontext,
) -> Handout:
    """Builds the handout at the path `source`, as `derive handout` does. With no `output` it only checks it.

    `python` gives proofs and figures of your own, or files of them. A wrong step raises `derive.WrongStep`. Nothing is
    written unless everything can be. `guard` makes a context that is put around each derivation.
    """
    path = None if output is None else Path(output)
    suffix = suffix_of(path) if path else ".html"
    if variants is not None and not 1 <= variants <= MAX_VARIANTS:
        raise InputError(f"the number of variants is from 1 to {MAX_VARIANTS}, not {variants}")
    if Path(source).suffix.lower() in (".tex", ".pdf", ".docx", ".ipynb", ".html"):
        raise InputError(f"`{source}` is not Markdown; `derive starter lecture.md` writes a source to begin from")
    own = python if isinstance(python, Iterable) and not isinstance(python, str) else [python]
    manuscript = Manuscript(Path(source), Library(own), guard)
    choices = Variants(manuscript)
    if variants and not choices.numbers.ranges:
        raise InputError(f"`{source}` has no `numbers` to draw; `derive starter sheet.md --example sheet` shows how")
    chosen, reports = choices.chosen(variants or 1, seed), []
    editions: dict[str, Composed] = {}
    for position, numbers in enumerate(chosen, 1):
        results = manuscript.results(numbers)
        reports += manuscript.check(results, strict, f" (this is sheet {position})" * bool(variants)).files
        if not variants:
            editions[""] = manuscript.composed(results, Edition(blanks))
            continue
        mark = f"-{position:0{len(str(variants))}}"
        editions[mark] = manuscript.composed(results, Edition(blanks, frozenset(choices.varied)), f"Sheet {position}")
        editions[f"{mark}-key"] = manuscript.composed(results, Edition(), f"Key to sheet {position}, from seed {seed}")
    bodies = {mark: composed.body(suffix) for mark, composed in editions.items()}
    paths = {mark: path.with_stem(path.stem + mark) for mark in editions} if path else {}
    contents: dict[Path, bytes] = {}
    for mark, target in paths.items():
        if target.exists() and any(target.samefile(used) for used in manuscript.folder.used):
            raise InputError(f"`{target}` is an input, and would be overwritten")
        contents |= bound(target, [bodies[mark]], editions[mark].article.title, editions[mark].article.paper)
    for target, content in contents.items():
        files.write(target, content)
    drawn = [{name: plain(value.written) for name, value in numbers.items()} for numbers in chosen if numbers]
    return Handout(list(paths.values()), Report(reports), list(dict.fromkeys(manuscript.notes)), drawn)
