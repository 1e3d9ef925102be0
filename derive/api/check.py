"""Checking a document's steps and marking a class, from Python."""

from os import PathLike
from pathlib import Path

from derive.api.assignment import Assignment, text_source
from derive.api.report import Report
from derive.errors import InputError
from derive.homework.conventions import Conventions
from derive.marking import marker
from derive.marking.preparation import Source, prepare
from derive.marking.workers import Workers, cores


def check(
    document: str | Path,
    assume: str = "",
    context: str | Path | None = None,
    hints: bool = False,
    suffix: str = "",
    key: str | Path | None = None,
) -> Report:
    """Checks every step of a text, or of the file or folder at a `Path`, in this process.

    `assume` takes statements of the model language, `context` a document that sets the problem, and `key` one that solves
    it. A text's format is told from its content, unless `suffix` names it.
    """
    if not isinstance(document, str | Path):
        raise InputError(f"check takes text or a Path, not {type(document).__name__}")
    assignment = Assignment(assume, context, key, has_roll=key is not None, typeset=True)
    work = document if isinstance(document, Path) else text_source(document, "<text>", suffix)
    return Report.of(assignment.mark([work], None), hints, assignment.notes)


def mark(
    *submissions: str | PathLike[str],
    key: str | PathLike[str] | None = None,
    assume: str = "",
    context: str | PathLike[str] | None = None,
    hints: bool = False,
    one: bool = False,
    jobs: int | None = None,
) -> Report:
    """Marks the files, folders or zips at some paths, in `jobs` processes: by default, one for each core.

    With `one`, a folder or a zip is one submission and not a class.
    """
    assignment = Assignment(assume, Path(context) if context else None, Path(key) if key else None, one, typeset=True)
    with Workers(max(1, jobs or cores())) as pool:
        return Report.of(assignment.mark(list(map(Path, submissions)), pool, progress=True), hints, assignment.notes)


def report_on(source: Source, conventions: Conventions, assume: str = "") -> Report:
    """As `check`, under conventions that are at hand, so that no file is looked for."""
    submission = marker.Submission(source.name, [source])
    return Report.of([marker.mark(submission, prepare(conventions, assume), None, typeset=True)], False, [])
