"""Fuzzes the parser or the readers of users' files with atheris. It needs Linux or macOS, and the `fuzz` extra.

A fault is any exception but InputError, or an input that takes time out of proportion. Each place at fault is printed
once, with its input, and the run goes on.

Run: python benchmarks/fuzz.py {parser,readers} [--seconds 600] [--seed 1]
"""

import argparse
import json
import os
import re
import signal
import sys
import time
import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["derive.notation", "derive.homework", "derive.meaning", "derive.handouts"]):
    from derive.errors import InputError
    from derive.handouts.formulas import NEAREST, prepared
    from derive.handouts.pieces import Cutter
    from derive.handouts.source import Folder, read_source
    from derive.homework import chains, documents, macros
    from derive.homework.conventions import parse_conventions
    from derive.marking.outline import outline
    from derive.meaning.data import lone_column, parse_data
    from derive.meaning.model import parse_model
    from derive.meaning.problems import parse_problem
    from derive.meaning.tables import parse_chances, parse_table
    from derive.notation.latex import latex
    from derive.notation.mathml import mathml
    from derive.notation.parser import parse
    from derive.notation.scanner import Dialect
    from derive.notation.terminal import plain

ROOT = Path(__file__).resolve().parent.parent
SUFFIXES = (".tex", ".md", ".txt", ".ipynb")
FRAGMENTS = r"$$ \[ \] \\ {} _{ ^{ #1 [1] ``` \newcommand{\f} \def\f \f {align} {cases} {pmatrix} {enumerate} \item"
SLOW_SECONDS = 2
# One input in so many has a short run of it repeated to this length, which shows up any worse than linear time.
PUMPED_SHARE, PUMPED_CHARACTERS = 500, 8_000


class Slow(BaseException):
    pass


def read_formula(kind: int, text: str) -> None:
    if kind % 3 == 2:
        parse_model(text)
        return
    tree = parse(text, Dialect.PLAIN if kind % 3 else Dialect.LATEX)
    for printer in (latex, plain, mathml):
        printer(tree)


def read_document(suffix: str, text: str) -> None:
    document = documents.Document(Path(f"work{suffix}"), dict(macros.USUAL))
    outline(pieces := document.pieces(text, "work"))
    for sentence in chains.sentences(pieces):
        for chain in getattr(sentence, "chains", ()):
            for link in chain.links:
                document.sources.place(link.sign.start, link.sign.end)


def read_handout(text: str) -> None:
    (path := Path("source.md")).write_text(text, "utf-8")
    for piece in Cutter(Folder(Path()), []).whole(read_source(path, path.name, [])):
        if piece.kind in ("inline", "display"):
            prepared(piece.content, NEAREST, piece.kind == "display")


def read_table(text: str) -> None:
    cells = [line.split(",") for line in text.split("\n")]
    with suppress(InputError):
        parse_table(cells)
    with suppress(InputError):
        parse_chances(cells, "")
    parse_data("\n".join(lone_column(cells)) or text, parse_model("X_1..X_n ~ Normal(m, 1)"))


def read_toml(text: str) -> None:
    with suppress(InputError):
        parse_problem(text)
    parse_conventions(text, "derive.toml")


READERS = (*(partial(read_document, suffix) for suffix in SUFFIXES), read_handout, read_table, read_toml)


def read_file(kind: int, text: str) -> None:
    READERS[kind % len(READERS)](text)


def records(pattern: str) -> list[dict]:
    return [json.loads(line) for path in sorted(ROOT.glob(pattern)) for line in path.read_text("utf-8").splitlines()]


def formulas() -> Iterator[tuple[int, str]]:
    for pair in records("benchmarks/cases/pairs.jsonl"):
        yield 0, pair["right"]
        with suppress(InputError):
            yield 1, plain(parse(pair["left"]))
    yield from ((2, exercise["args"][1]) for exercise in records("tests/exercises.jsonl"))
    yield from ((0, part) for _, text in homework() for part in text.split("$$")[1::2])


def homework() -> Iterator[tuple[int, str]]:
    for record in records("tests/documents/*.jsonl"):
        suffix = f".{record.get('suffix', 'md')}"
        yield SUFFIXES.index(suffix) if suffix in SUFFIXES else 1, record["text"]
    yield 3, json.dumps({"cells": [{"cell_type": "markdown", "source": ["$$a + a\n", "= 2a$$"]}]})


def files() -> Iterator[tuple[int, str]]:
    yield from homework()
    patterns = {read_handout: "derive/handouts/examples/*.md", read_table: "*/data/*.csv", read_toml: "*/data/*.toml"}
    for reader, pattern in patterns.items():
        texts = [path.read_text("utf-8") for path in sorted(ROOT.glob(pattern))]
        parts = [part for text in texts for part in text.split("\n\n")]
        yield from ((READERS.index(reader), text) for text in (*texts, *parts))
    yield (
        READERS.index(read_toml),
        'paper = "a4"\n[parametrisations]\nGamma = "scale"\n[macros]\nf = "#1"\n[notation]\nlog = "ln"',
    )


def dictionary() -> str:
    """The commands and signs that the readers' source names. Coverage does not lead into a table or a pattern."""
    paths = [*ROOT.glob("derive/notation/*.py"), *ROOT.glob("derive/homework/ma*.py")]
    source = "".join(path.read_text("utf-8") for path in paths)
    found = set(re.findall(r"\\[A-Za-z]{2,}|[^\x00-\x7f]", source)) | set(FRAGMENTS.split())
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in sorted(found))


def pumped(text: str, random: Random) -> str:
    start = random.randrange(len(text))
    run = text[start : start + random.choice([1, 1, 2, 3, 5, 8, 13, 21])]
    return text[:start] + run * (PUMPED_CHARACTERS // len(run)) + text[start:]


def interrupt(*_: object) -> None:
    raise Slow


def fuzz(read: Callable[[int, str], None], seeds: Iterator[tuple[int, str]], seconds: float, seed: int) -> None:
    faults, inputs, scratch = set(), 0, TemporaryDirectory()
    (corpus := Path(scratch.name, "corpus")).mkdir()
    for number, (kind, text) in enumerate(seeds):
        (corpus / str(number)).write_bytes(bytes([kind]) + text.encode())
    (words := Path(scratch.name, "words")).write_text(dictionary())

    def try_one(data: bytes) -> None:
        nonlocal inputs
        inputs += 1
        text = data[1:].decode(errors="ignore")
        if text and zlib.crc32(data) % PUMPED_SHARE == 0:
            text = pumped(text, Random(data))
        try:
            signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
            with suppress(InputError):
                read(data[0] if data else 0, text)
            signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, Slow) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
            place = f"{type(error).__name__} in {Path(frames[-1].filename).name}: {frames[-1].name}"
            if place not in faults:
                faults.add(place)
                print(json.dumps({"fault": place, "kind": data[0], "text": text}), flush=True)
        if time.process_time() > seconds:
            print(f"{inputs:,} inputs in {time.process_time():.0f} s of CPU; {len(faults)} places at fault", flush=True)
            scratch.cleanup()
            # libFuzzer never returns, and stops only by the wall clock.
            os._exit(bool(faults))

    signal.signal(signal.SIGPROF, interrupt)
    os.chdir(scratch.name)
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-dict={words}", f"-seed={seed}", "-max_len=400", "-verbosity=0"], try_one
    )
    atheris.Fuzz()


if __name__ == "__main__":
    targets = {"parser": (read_formula, formulas), "readers": (read_file, files)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=targets)
    parser.add_argument("--seconds", type=float, default=600, help="of CPU")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    reader, corpus = targets[options.target]
    fuzz(reader, corpus(), options.seconds, options.seed)
