"""A verb's options, read against its model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from derive.api.models import as_text
from derive.api.spreadsheets import read_values
from derive.errors import InputError
from derive.meaning import statements
from derive.meaning.data import Data, parse_data
from derive.meaning.model import Model
from derive.meaning.names import symbol_name
from derive.notation.source import source_text
from derive.notation.tree import Node, members

DataLike = str | PathLike[str] | Iterable[Any] | float | None


def read_formula(model: Model, value: Any) -> Node:
    return model.expression(as_text(value, {}))


def read_event(model: Model, value: Any) -> Node:
    event = model.expression(as_text(value, {}).replace(";", " and "))
    if event.kind not in ("rel", "logic", "not") or not model.facts.variables.keys() & statements.depends_on(
        model.facts, event
    ):
        raise InputError(f"`{value}` is not an event of the model; one looks like `X > 2` or `1 < X < 3`")
    return event


def read_parameters(model: Model, wanted: Any, random: bool = False) -> list[Node]:
    """The parameters that `--for` names, each a symbol or its square. Left out, it is the model's only one."""
    facts = model.facts
    used = {
        found
        for v in model.variables
        if v.law
        for part in (v.law.density, v.law.lower, v.law.upper)
        for found in statements.depends_on(facts, part) - {v.law.point}
    }
    known = sorted(used & facts.symbols - {key.partition("/")[0] for key in facts.definitions})
    known = (
        [found for found in known if not any(other.startswith(f"{found}_") for other in known)] if not wanted else known
    )
    if wanted is None:
        choices = [
            found for found in known if (found in facts.variables) == random and found not in facts.integers
        ] or known
        if len(choices) != 1:
            raise InputError(f"say which parameter with `--for`: the model has {', '.join(choices) or 'none'}")
        wanted = choices[0]
    text = ", ".join(as_text(item, {}) for item in wanted) if isinstance(wanted, list | tuple) else as_text(wanted, {})
    nodes = list(dict.fromkeys(members(model.expression(text))))
    for node in nodes:
        if name_of(node) not in known:
            near = get_close_matches(name_of(node), known, 1, 0.5)
            advice = f"did you mean `{near[0]}`?" if near else f"it has {', '.join(known) or 'none'}"
            raise InputError(f"`{name_of(node) or text}` is not a parameter of the model: {advice}")
    return nodes


def name_of(parameter: Node) -> str:
    return (
        symbol_name(parameter.args[0] if parameter.kind == "pow" and parameter.args[1].is_("num", "2") else parameter)
        or ""
    )


def only(parameters: Sequence[Node], squared: bool = True) -> Node:
    if len(parameters) > 1 or (parameters[0].kind == "pow" and not squared):
        raise InputError("this verb takes one parameter" + ", by its own name" * (not squared))
    return parameters[0]


def read_data(model: Model, data: DataLike) -> Data | None:
    if data is None:
        return None
    if isinstance(data, PathLike):
        return parse_data(read_values(Path(data)), model)
    if isinstance(data, str):
        return parse_data(data, model)
    values = list(data) if isinstance(data, Iterable) else [data]
    try:
        if values:
            return Data(tuple(Fraction(int(value) if isinstance(value, bool) else str(value)) for value in values))
    except ValueError as error:
        raise InputError(f"the data must be numbers: {error}") from None
    raise InputError("the data are empty")


def read_share(option: str, value: Any) -> Fraction:
    text = str(value).strip()
    found = re.fullmatch(r"(\d{0,30}\.?\d{1,30}(?:e-\d\d?)?|\d{1,30}/[1-9]\d{0,30}) ?(%?)", text)
    share = Fraction(found[1]) / (100 if found[2] else 1) if found else Fraction(0)
    if not 0 < share < 1:
        raise InputError(f"`--{option}` must be a number between 0 and 1, not `{text}`")
    return share


def read_level(option: str, value: Any, in_letters: str) -> Fraction | None:
    """As `read_share`; None where the value is left `in_letters`, such as `1-alpha`."""
    written = re.sub(r"[\s\\]", "", str(value)).replace("α", "alpha")
    return None if written == in_letters else read_share(option, value)


def read_hypotheses(model: Model, null: Any, alternative: Any) -> tuple[Node, Node]:
    first, second = read_formula(model, null), read_formula(model, alternative)
    for hypothesis, given in ((first, null), (second, alternative)):
        if len(hypothesis.args) != 3 or hypothesis.kind != "rel" or hypothesis.args[0] != first.args[0]:
            raise InputError(
                f"`{given}` is not a hypothesis like the other; they look like `theta = 1` and `theta > 1`"
            )
    only(read_parameters(model, source_text(first.args[0])), squared=False)
    return first, second


def read_target(model: Model, target: Any, parameter: Node) -> Node:
    goal = read_formula(model, target)
    if (model.facts.variables.keys() - {name_of(parameter)}) & statements.depends_on(model.facts, goal):
        raise InputError("the target must be a function of the parameters, not of the data")
    return goal
