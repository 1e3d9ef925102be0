"""A finite decision problem, from its TOML file."""

import re
import sys
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from derive.errors import InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
MOST_RULES = 256
Row = tuple[Fraction, ...]


@dataclass(frozen=True)
class Problem:
    states: tuple[str, ...]
    actions: tuple[str, ...]
    observations: tuple[str, ...]
    # For each state: the chance of each observation, and the loss of each action.
    chances: tuple[Row, ...]
    losses: tuple[Row, ...]
    prior: Row
    # Every rule, in the order of its number: the action that it takes at each observation.
    rules: tuple[tuple[int, ...], ...]


def _number(value: Any, place: str) -> Fraction:
    if not re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?(e-?\d\d?)?|-?\d{1,30}/[1-9]\d{0,30}", str(value).replace(" ", "")):
        raise InputError(f'{place} must be a number, or a fraction in quotes such as "2/3"')
    return Fraction(str(value).replace(" ", ""))


def _row(table: Any, names: tuple[str, ...], place: str, total: bool) -> Row:
    if not isinstance(table, dict) or set(table) != set(names):
        raise InputError(f"{place} must give a number for each of: {', '.join(names)}")
    row = tuple(_number(table[name], f"{place}.{name}") for name in names)
    if total and (min(row) < 0 or sum(row) != 1):
        raise InputError(f"the chances in {place} total {sum(row)}; they must be 0 or more, and total 1")
    return row


def _table(source: dict[str, Any], key: str, states: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[Row, ...]]:
    rows = source.get(key)
    if (
        not isinstance(rows, dict)
        or set(rows) != set(states)
        or not isinstance(first := rows[states[0]], dict)
        or not first
    ):
        raise InputError(f"[{key}] needs a line for each state, as in `{states[0]} = {{ a = 1, b = 0 }}`")
    return tuple(first), tuple(_row(rows[state], tuple(first), f"{key}.{state}", key == "chances") for state in states)


def _rules(listed: Any, actions: tuple[str, ...], observations: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    """Those that the problem lists come first."""
    first: list[tuple[int, ...]] = []
    for number, rule in enumerate(listed if isinstance(listed, list) else [None], 1):
        if not isinstance(rule, dict) or set(rule) != set(observations) or any(a not in actions for a in rule.values()):
            raise InputError(
                f"rule {number} in [[rules]] must give an action ({', '.join(actions)}) for each of: {', '.join(observations)}"
            )
        taken = tuple(actions.index(rule[seen]) for seen in observations)
        if taken in first:
            raise InputError(f"rule {number} in [[rules]] repeats rule {first.index(taken) + 1}")
        first.append(taken)
    return tuple(dict.fromkeys([*first, *product(range(len(actions)), repeat=len(observations))]))


def parse_problem(text: str) -> Problem:
    try:
        source = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the problem is not valid TOML: {error}") from None
    if unknown := set(source) - {"format", "loss", "chances", "prior", "rules"}:
        raise InputError(
            f"`{min(unknown)}` is not part of a problem, which has [loss], [chances], [prior] and [[rules]]"
        )
    if source.get("format", FORMAT) != FORMAT:
        raise InputError(f"this release reads problems of format {FORMAT}; a later one may be needed")
    if not isinstance(source.get("loss"), dict) or len(source["loss"]) < 2:
        raise InputError("the problem needs [loss], with a line for each of at least two states")
    states = tuple(source["loss"])
    actions, losses = _table(source, "loss", states)
    observations, chances = (
        _table(source, "chances", states) if "chances" in source else (("always",), ((Fraction(1),),) * len(states))
    )
    if odd := [name for name in (*states, *actions, *observations) if not name.isprintable()]:
        raise InputError(f"the name {odd[0]!a} has a character that cannot be printed")
    if len(actions) ** len(observations) > MOST_RULES or len(states) > 6:
        raise InputError(f"the problem passes the limit of {MOST_RULES} rules or 6 states")
    prior = _row(source["prior"], states, "prior", total=True) if "prior" in source else ()
    rules = _rules(source.get("rules", []), actions, observations)
    return Problem(states, actions, observations, chances, losses, prior, rules)
