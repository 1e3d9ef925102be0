"""The support of a user's own density or mass function, as its ends and whether each is closed."""

from derive.meaning import statements
from derive.meaning.names import symbol_name
from derive.meaning.statements import INFINITY
from derive.notation.tree import Node, bare, members, negative

Ends = tuple[Node, Node, tuple[bool, bool]]


def whole_range(support: list[Node], point: str) -> Ends | None:
    first = support[0]
    if first.kind == "rel" and first.signs in (("in",), ("=",)) and symbol_name(first.args[0]) == point:
        values = [*members(bare(first.args[2])), *support[1:]]
        steps = [int(value.text) for value in values[:-1] if value.text.isdigit()]
        if any(value.kind == "dots" for value in values) and all(
            b - a == 1 for a, b in zip(steps, steps[1:], strict=False)
        ):
            return values[0], INFINITY if values[-1].kind == "dots" else values[-1], (True, True)
        if (
            all(value.text.isdigit() for value in values)
            and int(values[-1].text) - int(values[0].text) == len(values) - 1
        ):
            return values[0], values[-1], (True, True)
        return None
    ends = interval(support, point)
    inclusive = ends and all(
        closed or statements.is_infinite(end) for end, closed in zip(ends[:2], ends[2], strict=True)
    )
    return ends if inclusive else None


def interval(support: list[Node], point: str) -> Ends | None:
    if len(support) != 1 or support[0].kind != "rel":
        return None
    condition = support[0]
    if condition.signs == ("in",):
        stated = statements.membership(condition.args[0], condition.args[2])[0]
        return interval(stated, point) if stated else (negative(INFINITY), INFINITY, (False, False))
    if condition.args[0].is_("group", "||") and condition.signs in (("<",), ("<=",)):
        reach, closed = condition.args[2], condition.signs == ("<=",)
        return (negative(reach), reach, (closed, closed)) if symbol_name(condition.args[0].args[0]) == point else None
    operands, signs = list(condition.operands), list(condition.signs)
    if set(signs) <= {">", ">="}:
        operands, signs = operands[::-1], [sign.replace(">", "<") for sign in reversed(signs)]
    places = [k for k, operand in enumerate(operands) if symbol_name(operand) == point]
    if len(places) != 1 or not set(signs) <= {"<", "<="} or (len(operands), places[0]) not in ((2, 0), (2, 1), (3, 1)):
        return None
    operands, signs = [negative(INFINITY), *operands, INFINITY], ["<", *signs, "<"]
    place = places[0]
    return operands[place], operands[place + 2], (signs[place] == "<=", signs[place + 1] == "<=")
