"""A document of any accepted kind, as its pieces."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from derive import settings
from derive.errors import InputError
from derive.homework import macros, markup, plain
from derive.homework.sources import Piece, Sheet, Sources, Words

SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb", ".txt", ".markdown")
ACCEPTED = ".tex, .md, .qmd, .Rmd, .ipynb and .txt"
_HAS_MARKED_MATHS = re.compile(
    r"\$\$|\\\[|\\\(|\\begin\{|\$[^$\n\d ][^$\n]*(?<! )\$|\$\d[^$\n=\\]*[=\\][^$\n]*(?<! )\$(?!\d)"
)
_IS_TEX = re.compile(r"\\(?:documentclass|begin\{document\}|section\*?\{)")


@dataclass
class Document:
    """`load` reads a file that this one includes; without it, nothing is included."""

    path: Path
    known: macros.Macros
    load: Callable[[Path], str] | None = None
    sources: Sources = field(default_factory=Sources)
    # What the reader should know, such as an inclusion that was not followed.
    notes: list[str] = field(default_factory=list)

    def pieces(self, text: str, name: str) -> list[Piece]:
        suffix = self.path.suffix.lower()
        is_tex = suffix == ".tex" or (suffix not in SUFFIXES and bool(_IS_TEX.search(text)))
        reader = markup.Markup(is_tex, self.known, self._include)
        parts = _cells(text, name) if suffix == ".ipynb" else [(None, text)]
        for cell, content in parts:
            sheet = self.sources.add(name, content, cell)
            shown = markup.visible(sheet.text, is_tex)
            if is_tex or _HAS_MARKED_MATHS.search(shown):
                reader.read(sheet, shown)
            else:
                reader.pieces += plain.read(sheet, sheet.text if suffix == ".txt" else shown.replace("**", "  "))
            reader.pieces.append(Words("\n\n"))
        return reader.pieces

    def _include(self, name: str) -> Sheet | None:
        try:
            if self.load is None:
                raise InputError("the document is not a file")
            target = self.path.parent / (name if name.lower().endswith((".tex", ".sty")) else f"{name}.tex")
            if not target.resolve().is_relative_to(self.path.parent.resolve()):
                raise InputError("it lies outside the document's folder")
            if any(Path(sheet.path).resolve() == target.resolve() for sheet in self.sources.sheets):
                raise InputError("it has been read already")
            if len(self.sources.sheets) > settings.MAX_INCLUDED_FILES:
                raise InputError(f"the limit is {settings.MAX_INCLUDED_FILES} files")
            if self.sources.sheets[-1].offset > settings.MAX_SUBMISSION_BYTES:
                raise InputError(f"the limit is {settings.MAX_SUBMISSION_BYTES:,} bytes in all")
            return self.sources.add(str(target), self.load(target))
        except (ValueError, OSError, RuntimeError) as error:
            self.notes.append(f"\\input{{{name}}} was not followed: {error}")
            return None


def _cells(text: str, name: str) -> list[tuple[int | None, str]]:
    """A notebook's Markdown cells, numbered among all its cells."""
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return [(number, "".join(cell["source"])) for number, cell in cells if cell["cell_type"] == "markdown"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"`{name}` is not a Jupyter notebook") from None
