"""Pandoc's document tree, and pandoc itself. Words enter the tree as text nodes, so they are never markup."""

import json
import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from derive.errors import InputError
from derive.methods.record import Text
from derive.notation.latex import latex
from derive.publish.word import for_word

Element = dict[str, Any]
Inlines = list[Element]
PLAIN: list[Any] = ["", [], []]
# Pandoc's reader takes exponential time over some nestings of brackets. A book takes it under a second.
_READING_SECONDS = 10
_DEEPEST = 80


class Untypeset(InputError):
    """A formula that pandoc cannot set. `source` holds its start."""


def element(kind: str, content: Any = None) -> Element:
    return {"t": kind} if content is None else {"t": kind, "c": content}


def math(source: str, shown: bool = False) -> Element:
    return element("Math", [element("DisplayMath" if shown else "InlineMath"), source])


def words(text: Text) -> Inlines:
    inlines = []
    for piece in text:
        if not isinstance(piece, str):
            inlines.append(math(latex(piece)))
            continue
        for position, word in enumerate(re.sub(r"(?<=[a-z]{2})'", "’", piece).split(" ")):
            inlines += [element("Space")] * bool(position) + [element("Str", word)] * bool(word)
    return inlines


def table(header: list[Inlines], rows: list[list[Inlines]], shares: Sequence[float] = (), flush: str = "") -> Element:
    """`flush` has l, c or r for each column."""

    def row(cells: list[Inlines]) -> list[Any]:
        return [PLAIN, [[PLAIN, element("AlignDefault"), 1, 1, [element("Plain", cell)]] for cell in cells]]

    count = len(header or rows[0])
    widths = [element("ColWidth", share) for share in shares] or [element("ColWidthDefault")] * count
    sides = [element({"l": "AlignLeft", "c": "AlignCenter", "r": "AlignRight"}[side]) for side in flush or "l" * count]
    columns = [[side, width] for side, width in zip(sides, widths, strict=True)]
    head, body = [PLAIN, [row(header)] * bool(header)], [PLAIN, 0, [], list(map(row, rows))]
    return element("Table", [PLAIN, [None, []], columns, head, [body], [PLAIN, []]])


def framed(target: str, marks: Sequence[str], cells: Iterable[Sequence[Any]]) -> Inlines:
    """Our own markup for one format, with content between each two of its marks."""
    return [
        part
        for mark, cell in zip(marks, (*cells, []), strict=True)
        for part in (element("RawInline", [target, mark]), *cell)
    ]


def rewritten(tree: Any, change: Callable[[Any], list[Any] | None]) -> Any:
    """The tree with each member of a list replaced by what `change` gives for it. None goes on into the member."""
    if isinstance(tree, dict):
        return {**tree, "c": rewritten(tree["c"], change)} if "c" in tree else tree
    if not isinstance(tree, list):
        return tree
    members = []
    for member in tree:
        changed = None if isinstance(member, list | str | int | float | None) else change(member)
        members += [rewritten(member, change)] if changed is None else changed
    return members


def _pandoc(text: str, *options: str, timeout: float | None = None) -> "subprocess.CompletedProcess[bytes]":
    import pypandoc

    command = [pypandoc.get_pandoc_path(), "--output=-", *options]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=False, timeout=timeout)


def _depth(tree: Any) -> int:
    parts = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    return 1 + max(map(_depth, parts), default=0)


def read(text: str, dialect: str) -> list[Element]:
    try:
        done = _pandoc(text, "--sandbox", f"--from={dialect}", "--to=json", timeout=_READING_SECONDS)
        done.check_returncode()
        blocks: list[Element] = json.loads(done.stdout)["blocks"]
        if _depth(blocks) > _DEEPEST:
            raise RecursionError
    except (subprocess.SubprocessError, RecursionError):
        raise InputError("the Markdown could not be read; look for brackets or quotations nested very deeply") from None
    return blocks


def _in_word(part: Element) -> list[Element] | None:
    return [element("Math", [part["c"][0], for_word(part["c"][1])])] if part["t"] == "Math" else None


def written(blocks: list[Element], target: str, *options: str) -> bytes:
    blocks = rewritten(blocks, _in_word) if target == "docx" else blocks
    tree = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    done = _pandoc(tree, "--from=json", f"--to={target}", "--wrap=none", "--fail-if-warnings", *options)
    if found := re.search(
        r"Could not convert TeX math (.*?), rendering.*?(unexpected [^\n]*|$)", done.stderr.decode(), re.S
    ):
        raise Untypeset(f"this formula cannot be typeset ({found[2]}): {found[1]}", source=found[1])
    if done.returncode:
        raise RuntimeError(f"pandoc could not typeset the document: {done.stderr.decode()}")
    return done.stdout
