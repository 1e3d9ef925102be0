"""The command that checks documents."""

import argparse
import json
import sys
from pathlib import Path

from derive import settings
from derive.api.check import Report, check_paths, check_text
from derive.errors import InputError


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read(settings.MAX_FILE_BYTES * 4).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


def run(options: argparse.Namespace) -> int:
    files = []
    for argument in options.files:
        if argument == "-":
            files.append(check_text(_standard_input(), "-", options.assume, options.context))
        else:
            files += check_paths([Path(argument)], options.assume, options.context)
    report = Report(files, options.hints)
    print(json.dumps(report.json(), indent=2) if options.json else report.terminal(options.all).rstrip())
    if any(file.error for file in files):
        return 2
    failing = ("wrong", "undecided", "cited") if options.strict else ("wrong",)
    return int(any(report.counts[kind] for kind in failing))
