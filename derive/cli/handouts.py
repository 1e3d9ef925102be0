"""The commands that make handouts and the course."""

import argparse
import os
import shlex
import sys
from importlib.resources import files
from pathlib import Path

import derive
from derive.cli.handout_arguments import EXAMPLES
from derive.cli.time_limit import time_limit
from derive.errors import InputError


def run(options: argparse.Namespace) -> int:
    try:
        {"handout": _handout, "starter": _starter, "course": _course}[options.command](options)
    except InputError as error:
        if not isinstance(error, derive.WrongStep):
            raise
        print(error)
        return 1
    return 0


def _say(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _handout(options: argparse.Namespace) -> None:
    chosen = {name: getattr(options, name) for name in ("blanks", "variants", "seed", "python", "strict")}
    made = derive.handout(options.source, options.output, **chosen, guard=time_limit)
    _say(*made.notes)
    if made.report.steps:
        *findings, total = made.report.terminal().rstrip().split("\n\n")
        _say(*(f"{finding}\n" for finding in dict.fromkeys(findings)), f"typed in the source: {total}")
    for position, numbers in enumerate(made.numbers, 1):
        _say(f"sheet {position}: " + "; ".join(f"{name} = {value}" for name, value in numbers.items()))
    _say(*(f"wrote {path}" for path in made.written))
    if not made.written:
        _say(f"{options.source} builds; `-o {options.source.stem}.pdf` writes it")


def _starter(options: argparse.Namespace) -> None:
    from derive.publish.files import write

    first, *others = EXAMPLES[options.example]
    source: Path = options.source or Path(first)
    if source.suffix.lower() not in (".md", ".markdown"):
        raise InputError(f"a source is Markdown, so name it `{source.stem or 'lecture'}.md`")
    targets = {first: source} | {name: source.with_name(name) for name in others}
    if taken := next((path for path in targets.values() if os.path.lexists(path)), None):
        raise InputError(f"`{taken}` exists, and is left as it is; choose another name or folder")
    for name, path in targets.items():
        write(path, (files("derive.handouts") / "examples" / name).read_bytes())
        _say(f"wrote {path}")
    more = [word for name in others for word in ("--python", str(targets[name]))]
    more += ["--variants", "3"] * (options.example == "sheet")
    _say("next: " + shlex.join(["derive", "handout", str(source), "-o", str(source.with_suffix(".pdf")), *more]))


def _course(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    # Its monitor is a thread, and workers may be forked.
    tqdm.monitor_interval = 0
    with tqdm(desc="the course", bar_format="{l_bar}{bar}| {elapsed}", total=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.n, bar.total = done, total
            bar.refresh()

        book = derive.course(options.output, progress)
    counts = ", ".join(f"{book.tally[kind]:,} {kind}" for kind in ("proved", "checked", "cited"))
    _say(
        *book.notes, f"steps: {counts}", f"wrote {len(book.written)} files; the book is {options.output / 'course.pdf'}"
    )
