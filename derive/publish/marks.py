"""Marks by problem: in the terminal, as JSON, and as a spreadsheet."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from csv import writer
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.marking.results import OUTCOMES, Marked, Problem
from derive.notation.terminal import plain
from derive.publish import report

MEANINGS = {
    "right": "right",
    "carried": "one slip carried forward",
    "wrong": "wrong",
    "missing": "missing",
    "undecided": "undecided",
}
_SUFFIXES = (".csv", ".html", ".json")
_COLUMNS = ("submission", "problem", "answer", "score", "points", "first_wrong_line", "slip", *report.VERDICTS, "final_answer", "file", "note")  # fmt: skip
# Where lists are separated by semicolons, a spreadsheet starts a new cell after one.
_STARTS_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


def suffix_of(path: Path) -> str:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"cannot write `{path.name}`: marks are .csv, a report is .html, and Gradescope's results are .json"
        )
    return path.suffix.lower()


def file_names(submissions: Sequence[Marked]) -> list[str]:
    """A name for each that is safe on every system, and that differs from the others in more than case."""
    names: dict[str, str] = {}
    for submission in submissions:
        stem = name = re.sub(r"[^\w(). -]+", "_", submission.name).strip(" ._")[-80:] or "submission"
        repeats = 1
        while name.casefold() in names:
            repeats += 1
            name = f"{stem} {repeats}"
        names[name.casefold()] = name
    return list(names.values())


def title(problem: Problem) -> str:
    return f"Problem {problem.label}" if problem.label[:1].isdigit() else problem.label or "Working"


def outcomes(submissions: Sequence[Marked]) -> Counter[str]:
    return Counter(p.outcome for submission in submissions for p in submission.problems if p.outcome)


def tally(submissions: Sequence[Marked]) -> list[str]:
    found = outcomes(submissions)
    counts = ", ".join(f"{found[outcome]} {outcome}" for outcome in OUTCOMES)
    return [f"{report.plural(found.total(), 'answer')}: {counts}"] * bool(found)


def verdict(problem: Problem) -> str:
    return ": ".join(filter(None, (problem.outcome, problem.reason)))


def terminal(submissions: Sequence[Marked], hints: bool, everything: bool) -> str:
    lines = [
        report.printable(
            f"{submission.name}: {title(problem).lower()}: {verdict(problem)}"
            + (
                f"; the key has {plain(problem.expected)}"
                if problem.expected and problem.outcome != "right" and not hints
                else ""
            )
        )
        for submission in submissions
        for problem in submission.problems
        if problem.outcome and (everything or problem.outcome != "right")
    ]
    return "".join(f"{line}\n" for line in (*lines, *[""] * bool(lines), *tally(submissions)))


def _record(problem: Problem) -> dict[str, Any]:
    wrong = problem.first_wrong
    return {
        "problem": problem.label,
        "answer": problem.outcome,
        "score": problem.score,
        "points": problem.points if problem.outcome else None,
        "first_wrong_line": wrong and wrong.line,
        "slip": wrong and report.headline(wrong),
        **{kind: problem.counts[kind] for kind in report.VERDICTS},
        "final_answer": problem.given and plain(problem.given),
        "file": wrong and wrong.place.path + ("" if wrong.place.cell is None else f", cell {wrong.place.cell}"),
        "note": problem.reason,
    }


def data(submissions: Sequence[Marked], hints: bool) -> dict[str, Any]:
    """What `--json` gains with a key."""
    if not outcomes(submissions):
        return {}
    listed = [
        {
            "name": submission.name,
            "files": [file.path for file in submission.files],
            "problems": [
                _record(problem) | ({"key": plain(problem.expected)} if problem.expected and not hints else {})
                for problem in submission.problems
            ],
        }
        for submission in submissions
    ]
    return {"submissions": listed, "answers": {outcome: outcomes(submissions)[outcome] for outcome in OUTCOMES}}


def _records(submission: Marked) -> Iterator[dict[str, Any]]:
    yield from map(_record, submission.problems)
    yield from ({"answer": "error", "file": file.path, "note": file.error} for file in submission.files if file.error)
    if not submission.problems and not submission.errors:
        yield {"note": "no steps were found"}


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _STARTS_FORMULA.sub(r"\1'", report.printable(value))
    return "" if value is None else f"{value:.10g}"


def csv(submissions: Sequence[Marked]) -> str:
    sheet = io.StringIO()
    rows = [{"submission": submission.name} | record for submission in submissions for record in _records(submission)]
    writer(sheet).writerows([_COLUMNS, *([_cell(row.get(column)) for column in _COLUMNS] for row in rows)])
    return sheet.getvalue()
