"""One submission's marks as Gradescope's `results.json`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.marking.results import Marked, Problem
from derive.publish import marks, report


def _test(problem: Problem, hints: bool) -> dict[str, Any]:
    """Students see it while they can still hand in again, so it never holds the key's answer."""
    counts = ", ".join(f"{problem.counts[kind]} {kind}" for kind in report.VERDICTS if problem.counts[kind])
    lines = [f"Final answer: {marks.verdict(problem)}"] * bool(problem.outcome)
    lines += ["It is left for a person to mark, and is not yet in the score."] * (problem.outcome == "undecided")
    steps = [
        report.described(step, hints, f"{Path(step.place.path).name}, {report.line_of(step.place)}")
        for step in problem.steps
        if report.is_listed(step)
    ]
    test: dict[str, Any] = {
        "name": marks.title(problem),
        "output": "\n\n".join([*lines, *steps, f"Steps: {counts or 'none'}"]),
    }
    if problem.score is not None:
        test |= {"score": problem.score, "max_score": problem.points}
    if problem.first_wrong or problem.outcome in ("carried", "wrong", "missing"):
        test["status"] = "failed"
    elif problem.outcome == "right" or not problem.outcome and _is_all_confirmed(problem):
        test["status"] = "passed"
    return test


def _is_all_confirmed(problem: Problem) -> bool:
    return any(step.verdict.confirmed for step in problem.steps) and not any(map(report.is_listed, problem.steps))


def results(submissions: Sequence[Marked], hints: bool) -> dict[str, Any]:
    if len(submissions) != 1:
        raise InputError("Gradescope's results are for one submission; to take a folder as one, add --one")
    [submission] = submissions
    notes = [f"{Path(file.path).name}: {note}" for file in submission.files for note in file.notes]
    unread = [
        {"name": Path(file.path).name, "status": "failed", "output": file.error}
        for file in submission.files
        if file.error
    ]
    return {
        "score": sum(problem.score or 0 for problem in submission.problems),
        "output": "\n".join([*notes, *marks.tally([submission]), report.tally(submission.files)]),
        # The default for the top level is a kind of HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": unread + [_test(problem, hints) for problem in submission.problems],
    }
