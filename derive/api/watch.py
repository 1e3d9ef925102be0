"""Checking again on each save."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from derive import settings
from derive.api.assignment import Assignment
from derive.api.reading import read_bytes
from derive.api.report import Report
from derive.errors import InputError
from derive.homework.documents import SUFFIXES
from derive.homework.steps import Checked
from derive.marking.workers import Workers, cores

_QUIET_MILLISECONDS = 300


def watch(
    *documents: str | PathLike[str],
    key: str | PathLike[str] | None = None,
    assume: str = "",
    context: str | PathLike[str] | None = None,
    hints: bool = False,
    stop: threading.Event | None = None,
) -> Iterator[Report]:
    """A report on some files or folders now, and another after each save, until `stop` is set."""
    assignment = Assignment(assume, Path(context) if context else None, Path(key) if key else None, typeset=True)
    with Workers(cores()) as pool:
        yield from reports(assignment, list(map(Path, documents)), pool, hints, stop)


def _reaches_subfolders(path: Path) -> bool:
    """A lone file may lie in a home folder, which is too large to watch whole."""
    if path.suffix.lower() != ".tex" or not path.is_file():
        return path.is_dir()
    return bool(re.search(rb"\\(?:input|include|subfile)\s*\{[^{}]*/", read_bytes(path, settings.MAX_FILE_BYTES)))


def reports(
    assignment: Assignment, paths: Sequence[Path], pool: Workers, hints: bool, stop: threading.Event | None = None
) -> Iterator[Report]:
    import watchfiles

    if missing := next((path for path in paths if not os.path.exists(path)), None):
        raise InputError(f"there is no file `{missing}` to watch")
    named = {path.resolve() for path in (*paths, assignment.key, assignment.context) if isinstance(path, Path)}
    # Many editors save by putting a new file in place of the old, which only a watch on the folder sees.
    folders = {path if path.is_dir() else path.parent for path in named}

    def matters(_: object, changed: str) -> bool:
        path = Path(changed)
        in_class = not named.isdisjoint(path.parents) and path.suffix.lower() in (*SUFFIXES, ".zip")
        may_be_included = path.suffix.lower() in (".tex", ".sty") and any(p.suffix.lower() == ".tex" for p in named)
        return (
            path in named
            or path.name == "derive.toml"
            or (in_class or may_be_included)
            and not path.name.startswith(".")
        )

    # The first time-out shows that the watch has begun, so that no save after the first report is missed.
    changes = watchfiles.watch(
        *folders,
        watch_filter=matters,
        stop_event=stop,
        rust_timeout=_QUIET_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
        recursive=any(map(_reaches_subfolders, named)),
    )
    for number, changed in enumerate(changes):
        if number and not changed:
            continue
        afresh = replace(assignment)
        try:
            yield Report.of(afresh.mark(paths, pool), hints, afresh.notes)
        except InputError as error:
            if not number:
                raise
            yield Report([Checked(str(paths[0]), error=str(error))], hints)
