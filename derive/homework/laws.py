"""Laws as documents state them: `X ~ Exp(λ)`, "Poisson with mean 3", or a density of the author's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.homework import shapes
from derive.homework.chains import FORMULA, Sentence
from derive.homework.conventions import PARAMETRISATIONS
from derive.homework.scope import Scope, without
from derive.judge.claims import Relation
from derive.judge.verdicts import holds
from derive.meaning import families, statements
from derive.meaning.facts import Facts, Law, Variable
from derive.meaning.names import call_parts, name_tree, symbol_name, symbols_in
from derive.meaning.typeset import keyword, keyworded
from derive.notation.tree import (
    EMPTY,
    Node,
    bare,
    group,
    joined,
    members,
    name,
    negative,
    num,
    product,
    relation,
    substitute,
    total,
)
from derive.notation.vocabulary import LETTERS

_FAMILY = re.compile(
    r"\b(?P<standard>standard |unit )?(?P<family>bernoulli|(?:negative )?binomial|poisson|geometric|(?:discrete )?uniform"
    r"|(?:log-?)?normal|gaussian|exponential|(?:inverse[- ])?gamma|beta|chi-?square|cauchy|laplace|rayleigh"
    r"|bin|exp|unif|pois|bern|geom)(?:ly|d)?\b",
    re.I,
)
_NOT_QUITE = re.compile(
    r"\b(?:not|non|nor|neither|than|unlike|approximately|roughly|nearly|asymptotically)\b[\w -]{0,24}$"
)
_KEYWORD = re.compile(
    r"\b(mean|expectation|variance|standard deviation|sd|rate|scale|shape|precision|probability|parameters?|on|between|and)"
    rf"(?: (?:parameter|of|the|interval|equal to|is|success))* ({FORMULA}|one|zero)",
    re.I,
)
_SAME_KEYWORD = {"expectation": "mean", "var": "variance", "standard deviation": "sd", "probability": "prob"}
_WAY_WORDS = {
    "variance": r"variance", "sd": r"standard deviation|\bsd\b", "precision": "precision", "rate": r"\brate",
    "mean": r"(?:with|has|of|by(?: its| the)?) mean", "scale": r"\bscale", "trials": r"trials|tosses|attempts",
    "failures": "failures",
}  # fmt: skip
_SPREAD = "(?:variance|standard deviation|precision)"
_SECOND = re.compile(rf"{_SPREAD} (?:as (?:the|its) )?second|second (?:\w+ ){{1,8}}?{_SPREAD}")
# Families on whose arguments books differ in ways that are not tried in turn.
_UNSETTLED = ("Pareto", "Weibull", "Hypergeometric", "InverseGamma", "LogNormal", "Laplace")
UNIT_INTERVAL = Node("rel", "", (num(0), Node("op", "<"), name("#1"), Node("op", "<"), num(1)))


def call(head: str, arguments: Sequence[Node]) -> Node:
    return Node("product", "", (name(head), group(joined("list", ",", list(arguments)))))


def value_of(sentence: Sentence, mark: str) -> Node | None:
    """What `mean μ`, `mean μ > 0`, `mean μ = 3` or `mean one` gives as the value."""
    if mark.lower() in ("zero", "one"):
        return num(int(mark.lower() == "one"))
    trees = [side.tree for side in sentence.chain(mark).sides]
    return next((tree for tree in trees if tree and shapes.symbols(tree)), trees[0])


def in_words(sentence: Sentence, text: str) -> Node | None:
    """The law that a phrase names, as it would be written after ~."""
    for chain in sentence.chains_in(text)[:1]:
        if chain.tree and not chain.links and not _FAMILY.search(text.partition(re.findall(FORMULA, text)[0])[0]):
            try:
                head = statements.family_call(chain.tree)[0].text
                return chain.tree if families.find(head) and (len(head) > 1 or head in "NUB") else None
            except InputError:
                pass
    match = _FAMILY.search(text)
    if match is None or _NOT_QUITE.search(text[: match.start()]):
        return None
    word, rest = re.sub("[- ]", "", match["family"].title()), text[match.end() :]
    if match["standard"]:
        return call(word, [num(1)] if word == "Exponential" else [num(0), num(1)])
    rest = re.sub(rf"^ (?:distribut\w+ )?with ({FORMULA})", r" parameter \1", rest)
    if direct := re.match(rf" ?\((?: ?{FORMULA} ?,?)+ ?\)| {FORMULA}", rest):
        given = [chain.tree for chain in sentence.chains_in(direct[0])]
        return None if None in given else call(word, [m for tree in given if tree for m in members(bare(tree))])
    arguments: list[Node] = []
    for found in _KEYWORD.finditer(rest):
        label, value = _SAME_KEYWORD.get(found[1].lower(), found[1].lower()), value_of(sentence, found[2])
        if value is None or (label == "and" and not arguments):
            return None
        positional = label in ("parameter", "parameters", "on", "between", "and")
        arguments += (
            members(value.args[0] if value.kind == "group" else value) if positional else [keyworded(label, value)]
        )
    if "unit interval" in rest and word == "Uniform":
        arguments = [num(0), num(1)]
    if freedom := re.search(rf"({FORMULA}) degrees? of freedom", rest):
        arguments = [value_of(sentence, freedom[1]) or EMPTY]
    family = families.find(word)
    return call(word, arguments[: len(family.letters)]) if arguments and family else None


def declare(scope: Scope, subjects: Sequence[Node], written: Node, words: str, course: Mapping[str, str]) -> None:
    """Gives variables a named law. Where books differ and the words do not say, the other meanings are kept."""
    names = [found for subject in subjects if (found := shapes.base_of(subject))]
    try:
        names = [base for base, _ in statements.declared(scope.facts, subjects)]
        scope.forget(*(base for base in names if base in scope.facts.variables or base in scope.defined), ranges=False)
        head, arguments = statements.family_call(written)
        family, arguments = families.find(head.text), tuple(map(_with_keyword, arguments))
        if any(shapes.symbols(argument) & set(names) or name("i") in argument.walk() for argument in arguments):
            raise InputError("the law differs from one observation to the next")
        ways = _ways(family.name, arguments, words, course) if family else [""]
        options = [_by_way(scope.facts, subjects, head.text, arguments, way) for way in ways]
        if not scope.adopt(options[0]):
            raise InputError("the law is not read")
    except InputError:
        scope.murky |= set(names)
        return
    scope.introduce(*names)
    scope.mark("identical", *names)
    scope.mark("worded", *names)
    scope.murky -= set(names)
    for base in names:
        scope.other_laws[base] = tuple(facts.variables[base] for facts in options[1:])
    if family and family.name in _UNSETTLED and not keyword(arguments[-1])[0]:
        scope.murky |= set(names)


def _with_keyword(argument: Node) -> Node:
    """`rate 2`, with no equals sign. Any other word among the arguments leaves the law unread."""
    word, *value = argument.args if argument.kind == "product" else (argument,)
    label = _SAME_KEYWORD.get(word.text.lower(), word.text.lower())
    if word.kind != "name" or not value or len(label) < 2 or word.text in LETTERS or value[0].kind == "group":
        return argument
    if not _KEYWORD.match(f"{label} one") and label != "prob":
        raise InputError("the law is not read")
    return keyworded(label, product(*value))


def _ways(family: str, arguments: Sequence[Node], words: str, course: Mapping[str, str]) -> list[str]:
    ways, last = PARAMETRISATIONS.get(family), bare(arguments[-1])
    if ways is None or (keyword(last)[0] and family not in ("Geometric", "NegativeBinomial")):
        return [""]
    if family == "Normal" and (last.is_("num", "1") or (last.kind == "pow" and last.args[1].text == "2")):
        return ["variance"]
    said = [way for way in ways if re.search(_WAY_WORDS[way], words, re.I)]
    if family == "Normal":
        # A spread that the words merely mention may be another variable's, or the root of this one.
        second = _SECOND.search(words)
        said = (
            [way for way in said if re.search(_WAY_WORDS[way], second[0])] if second else said * ("parametri" in words)
        )
        if not second and re.search(rf"variance (?:is |of )?{FORMULA}", words):
            said = ["variance"]
    if len(said) == 1:
        return said
    if family in course:
        return [course[family]]
    if family == "Normal":
        return ["sd", "variance"] if (symbol_name(last) or "").startswith("sigma") else ["variance", "sd"]
    return list(ways[:2])


def _by_way(facts: Facts, subjects: Sequence[Node], word: str, arguments: Sequence[Node], way: str) -> Facts:
    if way not in ("", "trials", "failures"):
        arguments = [*arguments[:-1], keyworded(way, arguments[-1])] if way != "variance" else arguments
    facts = statements.distributed(facts, subjects, call(word, arguments))
    for base, _ in statements.declared(facts, subjects):
        law = facts.variables[base].law
        if law and (law.family, way) in (("Geometric", "failures"), ("NegativeBinomial", "trials")):
            shift = num(1) if way == "failures" else negative(keyword(arguments[0])[1])
            lower = num(0) if way == "failures" else keyword(arguments[0])[1]
            shifted = replace(law, density=law.at(total(name_tree(law.point), shift)), lower=lower, family="")
            facts = facts.with_variable(replace(facts.variables[base], law=shifted))
    return facts


def settle_by_density(scope: Scope, point: Node, density: Node) -> None:
    """Where a family could be meant in several ways, a density that is written out says which."""
    for base, others in list(scope.other_laws.items()):
        for variable in (scope.facts.variables[base], *others) if others and base in scope.facts.variables else ():
            if variable.law and variable.law.point == symbol_name(point):
                facts = without(scope.facts, scope.facts.variables, ranges=False)
                facts = facts.assuming(relation(point, ">", num(0))).with_integers(
                    *[variable.law.point] * variable.law.discrete
                )
                if holds(facts, Relation(variable.law.density, "=", density)):
                    scope.facts, scope.other_laws[base] = scope.facts.with_variable(variable), ()
                    break


def support_of(condition: Node, point: Node) -> tuple[Node, Node, bool] | None:
    """The ends of `0 < x < 1`, `x > 0` or `x = 0, 1, ...`, and whether the point is whole."""
    try:
        found = statements.learn(Facts(), condition)
    except InputError:
        return None
    lower, upper = negative(statements.INFINITY), statements.INFINITY
    for node in (node for node in found.conditions if node.kind == "rel"):
        for left, sign, right in zip(node.operands, node.signs, node.operands[1:], strict=False):
            small, large = (left, right) if sign[0] == "<" else (right, left)
            lower, upper = (small if large == point else lower), (large if small == point else upper)
    is_bounded = (
        not (statements.is_infinite(lower) and statements.is_infinite(upper)) or name("infty") in condition.walk()
    )
    return (lower, upper, symbol_name(point) in found.integers) if is_bounded else None


def own_law(
    scope: Scope, subjects: Sequence[Node], head: Node, body: Node, conditions: Sequence[Node], is_mass: bool
) -> bool:
    """Gives variables the density `head = body`, on the support that one of the conditions states."""
    parts = call_parts(head)
    point = parts[1][0].args[-1] if parts and parts[1][0].kind == "rel" else parts[1][0] if parts else EMPTY
    if body.kind == "cases" and (len(body.args) == 2 or (len(body.args) == 4 and body.args[2] == num(0))):
        body, conditions = body.args[0], [body.args[1]]
    supports = [found for node in conditions if (found := support_of(substitute(node, {name("#1"): point}), point))]
    letter = symbol_name(point)
    if letter is None or len(supports) != 1 or is_mass != supports[0][2] or body.kind == "cases":
        return False
    facts = scope.facts
    for base, size in statements.declared(facts, subjects):
        law = Law(letter, body, *supports[0])
        facts = statements.with_law(without(facts, [base], ranges=False), base, size, law)
        scope.mark("identical", base)
        scope.introduce(base)
    return scope.adopt(facts.with_symbols(*(set(symbols_in(body)) & shapes.symbols(body) - {letter} - scope.defined)))


def abstract(scope: Scope, subjects: Sequence[Node]) -> list[str]:
    """Makes variables random, with any law unless they have one."""
    names = []
    for base, size in statements.declared(scope.facts, subjects):
        if base not in scope.facts.variables and base not in scope.defined:
            size = size or scope.facts.sizes.get(base)
            facts = (
                statements.with_law(scope.facts, base, size, None)
                if size
                else scope.facts.with_variable(Variable(base))
            )
            scope.adopt(facts)
        names.append(base)
    return names
