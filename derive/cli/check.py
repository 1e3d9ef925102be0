"""The command that checks documents and marks a class."""

import argparse
import json
import sys
import time
from pathlib import Path

from derive import settings
from derive.api.assignment import Assignment, text_source
from derive.api.reading import decoded
from derive.api.report import Report
from derive.api.watch import reports
from derive.errors import InputError
from derive.marking.preparation import Source
from derive.marking.workers import Workers, cores
from derive.publish import marks
from derive.publish.report import printable

_CLEAR_SCREEN = "\x1b[2J\x1b[H"


def _standard_input() -> Source:
    return text_source(decoded(sys.stdin.buffer.read(settings.MAX_FILE_BYTES + 1), "standard input"), "-")


def run(options: argparse.Namespace) -> int:
    suffixes = {marks.suffix_of(path) for path in options.output}
    assignment = Assignment(
        options.assume,
        options.context,
        options.key,
        options.one,
        has_roll=bool(options.key or suffixes or options.feedback),
        typeset=bool(options.feedback) or ".html" in suffixes,
    )
    with Workers(options.jobs or cores()) as pool:
        if options.watch:
            return _watch(assignment, pool, options)
        work = [_standard_input() if argument == "-" else Path(argument) for argument in options.files]
        report = Report.of(assignment.mark(work, pool, progress=True), options.hints, assignment.notes)
    _hand_over(report, options)
    return _status(report, options.strict)


def _watch(assignment: Assignment, pool: Workers, options: argparse.Namespace) -> int:
    if "-" in options.files:
        raise InputError("standard input cannot be watched; name a file")
    for report in reports(assignment, list(map(Path, options.files)), pool, options.hints):
        print(_CLEAR_SCREEN * sys.stdout.isatty(), end="")
        _hand_over(report, options)
        sys.stdout.flush()
        print(f"checked at {time.strftime('%H:%M:%S')}; waiting for a save (Ctrl-C stops)", file=sys.stderr, flush=True)
    return 0


def _hand_over(report: Report, options: argparse.Namespace) -> None:
    for note in report.notes:
        print(f"derive: {printable(note)}", file=sys.stderr)
    # The one output that may be refused goes first, so that a refusal leaves nothing written.
    for path in sorted(options.output, key=lambda path: marks.suffix_of(path) != ".json") if report.submissions else ():
        report.save(path)
        print(f"wrote {path}", file=sys.stderr)
    if options.feedback and report.submissions:
        report.save_feedback(options.feedback)
        print(f"wrote a page for each submission in {options.feedback}", file=sys.stderr)
    if options.json:
        print(json.dumps(report.json(), indent=2))
    elif options.format:
        print(getattr(report, options.format)(options.all), end="")
    else:
        print(report.summary() if options.output or options.feedback else report.terminal(options.all), end="")


def _status(report: Report, strict: bool) -> int:
    if any(file.error for file in report.files):
        return 2
    failing = {"wrong", "carried", "missing"} | ({"undecided", "cited"} if strict else set())
    found = {step.verdict.kind for step in report.steps} | marks.outcomes(report.submissions).keys()
    return int(bool(failing & found))
