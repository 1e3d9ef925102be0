"""A Python function's formula, typeset from its source by latexify. The function is never called."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from derive.errors import InputError, Unread
from derive.notation.parser import parse
from derive.notation.tree import Node

# Python reserves `lambda`, so these stand for it.
_IDENTIFIERS = {"lambda_": "lambda", "lam": "lambda", "lamda": "lambda", "lmbda": "lambda"}
_MODULES = {"math", "np", "numpy", "sympy", "sp", "mpmath"}


def parameter_names(function: Callable[..., Any]) -> list[str]:
    return [_IDENTIFIERS.get(found, found) for found in inspect.signature(function).parameters]


def written_body(function: Callable[..., Any]) -> Node:
    try:
        import latexify
    except ImportError:
        raise InputError(
            "typesetting a Python function needs latexify-py, which runs on Python 3.13 and earlier"
        ) from None
    try:
        source = ast.parse(textwrap.dedent(inspect.getsource(function)))
        # latexify drops keyword arguments without a word.
        if any(isinstance(part, ast.Call) and part.keywords for part in ast.walk(source)):
            raise InputError(f"`{function.__name__}` passes a keyword argument; write each call with positional ones")
        latex = latexify.get_latex(
            function, use_signature=False, use_math_symbols=True, reduce_assignments=True, prefixes=_MODULES
        )
    except (OSError, SyntaxError, latexify.exceptions.LatexifyError) as error:
        raise InputError(
            f"`{function.__name__}` cannot be typeset; it must be a `def` that returns one formula: {error}"
        ) from None
    latex = latex.replace("\\_", "_")
    for identifier, letter in _IDENTIFIERS.items():
        latex = latex.replace(f"\\mathrm{{{identifier}}}", f"\\{letter} ")
    try:
        return parse(latex.replace("\\mathopen{}", "").replace("\\mathclose{}", ""))
    except Unread as error:
        raise InputError(f"the formula of `{function.__name__}` is not read: {error}") from None
