"""The derivation that users hold: the engine's, with its outputs."""

from os import PathLike
from pathlib import Path
from typing import Any

from derive.methods import derivation
from derive.publish import console, data, files, markdown, tex
from derive.publish.document import document_of


class Derivation(derivation.Derivation):
    """Prose and confirmed steps, with `results`, `steps` and `checks`. It displays itself in a notebook."""

    def latex(self) -> str:
        """A fragment to paste into a document that loads amsmath."""
        return tex.fragment(document_of(self))

    def markdown(self) -> str:
        return markdown.whole(document_of(self))

    def json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return data.as_data(self)

    def terminal(self, columns: int = 100) -> str:
        return console.whole(document_of(self), columns)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a whole document: `.tex`, `.pdf`, `.html`, `.md` or `.docx`, by the suffix."""
        files.save(document_of(self), Path(path))

    def __repr__(self) -> str:
        return self.terminal()

    def _repr_markdown_(self) -> str:
        return self.markdown()
