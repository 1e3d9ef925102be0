"""A body of text as a whole file: the page around it, in each format."""

import base64
import re
from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from derive.errors import InputError

_ASSETS = files("derive.publish") / "assets"
# Each paper's name in Typst.
PAPERS = {"a4": "a4", "letter": "us-letter"}
_OPERATOR = re.compile(rb"(<mrow>)?(<mi[^>]*>\w+</mi>)<mo>&#8289;</mo>(?(1)</mrow>)(?=((?:<mrow>)?<mo[^>]*>[(\[{])?)")
# Where pandoc's Typst is out of date, or is spaced otherwise than LaTeX would be.
_MENDS = {
    rb"\bdivides\.not\b": "∤".encode(),
    rb"\b(times|minus|dot|plus)\.circle\b": rb"\1.o",
    rb"(?<!\\)#h\(-1em\)": rb"#h(-0.17em)",
    rb"(?<!\\) ?(?<!\\)\\\| ?": rb"\\|",
}


def _spaced(operator: re.Match[bytes]) -> bytes:
    """Chromium leaves no space around a name such as log. A bracket after it needs none."""
    after = b"0" if operator[3] else b"0.17em"
    return b'<mrow class="operator">%s<mo lspace="0" rspace="%s">&#8289;</mo></mrow>' % (operator[2], after)


@cache
def style(name: str) -> str:
    """A style sheet, with the font of the mathematics inside it."""
    font = base64.b64encode((_ASSETS / "latinmodern-math.woff2").read_bytes()).decode()
    return (_ASSETS / name).read_text(encoding="utf-8").replace("FONT", font)


def html(title: str, body: bytes) -> bytes:
    sheet = style("page.css")
    head = f'<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{escape(title)}</title>'
    opening = f'<!DOCTYPE html>\n<html lang="en">\n<head>\n{head}\n<style>\n{sheet}</style>\n</head>\n<body>\n<main>\n'
    return opening.encode() + _OPERATOR.sub(_spaced, body) + b"</main>\n</body>\n</html>\n"


def pdf(title: str, body: bytes, paper: str = "a4", pictures: Mapping[str, bytes] | None = None) -> bytes:
    """Typst sees a folder that holds the pictures and nothing else."""
    import typst

    for pattern, mended in _MENDS.items():
        body = re.sub(pattern, mended, body)
    with TemporaryDirectory() as folder:
        for name, content in {**(pictures or {}), "main.typ": (_ASSETS / "page.typ").read_bytes() + body}.items():
            Path(folder, name).write_bytes(content)
        # Typst's own fonts give the same file on every machine, but hold only Latin, Greek, Cyrillic and signs.
        is_covered = all(letter < "\u0530" or "\u1d00" <= letter < "\u2700" for letter in set(body.decode()))
        inputs = {"title": title, "paper": PAPERS[paper]}
        try:
            return bytes(
                typst.compile(
                    str(Path(folder, "main.typ")), root=folder, ignore_system_fonts=is_covered, sys_inputs=inputs
                )
            )
        except typst.TypstError as error:
            raise InputError(f"the document could not be typeset: {error}") from None


def tex(body: bytes, paper: str) -> bytes:
    """It needs only the packages that come with LaTeX itself."""
    preamble = (_ASSETS / "handout.tex").read_text(encoding="utf-8").replace("a4paper", f"{paper}paper")
    # An empty line before a display would leave a gap on the page.
    text = re.sub(r"\n\n(?= *\\(?:\[|begin\{align))", "\n", body.decode())
    return f"{preamble}\\begin{{document}}\n{text}\\end{{document}}\n".encode()
