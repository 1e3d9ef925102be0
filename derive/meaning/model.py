"""The model language: statements in, facts out."""

import re
from dataclasses import dataclass, replace

from derive import settings
from derive.errors import InputError
from derive.meaning import statements
from derive.meaning.facts import Facts, Law, Variable
from derive.meaning.magnitude import refuse_vast_definitions
from derive.meaning.names import call_parts, name_tree, symbol_name, symbols_in
from derive.meaning.statements import declared, learn, point_letter, with_law
from derive.meaning.supports import interval, whole_range
from derive.meaning.typeset import Typesetter, keyword, keyworded
from derive.notation.parser import CLOSERS, OPENERS, parse_tokens
from derive.notation.scanner import Dialect, Token, scan
from derive.notation.tree import Node, bare, group, joined, members, num, relation, substitute

_DOMAIN_WORDS = ("integer", "positive", "real")


@dataclass(frozen=True)
class Model:
    facts: Facts
    typesetter: Typesetter
    # Definitions such as Y = X^2, in the order given.
    definitions: tuple[Node, ...] = ()
    # What the families ask of parameters that are themselves random.
    demands: tuple[Node, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        return list(self.facts.variables.values())

    def expression(self, text: str, *names: str) -> Node:
        """An option's formula, in the model's own names."""
        try:
            typesetter = replace(self.typesetter, declared=self.typesetter.declared | set(names))
            tree = parse_tokens(_ranges(scan(text, Dialect.MODEL)), Dialect.MODEL)
            points = {v.law.point: v.name for v in self.variables if v.law and v.law.point != v.name}
            for part in tree.walk():
                if part.kind == "name" and part.text in points.keys() - self.facts.symbols:
                    raise InputError(
                        f"`{part.text}` is a value: did you mean `{points[part.text]}`?", part.start, part.end
                    )
                if part.kind == "name" and part.text in set("UVWXYZ") - self.facts.symbols:
                    raise InputError(f"`{part.text}` is not a variable of the model", part.start, part.end)
            return bare(typesetter(tree))
        except InputError as error:
            raise error.within(text) from None


def parse_model(text: str, facts: Facts | None = None) -> Model:
    text = text.lstrip("\ufeff")
    try:
        if len(text) > settings.MAX_FORMULA_CHARACTERS:
            raise InputError(f"the model is longer than the limit of {settings.MAX_FORMULA_CHARACTERS:,} characters")
        return _build(_statements(text), facts or Facts(exact_decimals=True))
    except InputError as error:
        raise error.within(text) from None


def _ranges(tokens: list[Token]) -> list[Token]:
    """`a..b` as the list `a, ..., b`."""
    spaced: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        comma = token._replace(kind="op", text=",")
        if token.kind != "dots":
            spaced.append(token)
            continue
        spaced += [comma] * bool(spaced and spaced[-1].text != ",") + [token]
        spaced += [comma] * bool(following and following.text != "," and following.kind != "close")
    return spaced


def _statements(text: str) -> list[tuple[Node, str]]:
    """Each statement, with the word that ends it in `k integer`."""
    uncommented = re.sub(r"#.*", lambda comment: " " * len(comment[0]), text)
    groups: list[list[Token]] = [[]]
    depth = end = 0
    for token in _ranges(scan(uncommented, Dialect.MODEL)):
        if depth <= 0 and (token.text == ";" or "\n" in text[end : token.start]):
            groups.append([])
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        end = token.end
        if (token.text != ";" or depth > 0) and token.text != "iid":
            groups[-1].append(token)
    found = []
    for tokens in filter(None, groups):
        word = tokens.pop().text if len(tokens) > 1 and tokens[-1].text in _DOMAIN_WORDS else ""
        if word == "integer" and len(tokens) > 1 and tokens[-1].text == "positive":
            found.append((parse_tokens(tokens[:-1], Dialect.MODEL), tokens.pop().text))
        found.append((parse_tokens(tokens, Dialect.MODEL), word))
    if not found:
        raise InputError("the model is empty; one looks like `X ~ Poisson(lambda)`")
    return found


def _law_statement(node: Node) -> tuple[list[Node], Node] | None:
    *before, last = members(node)
    if last.kind != "rel" or last.signs != ("~",):
        return None
    subjects = [*before, last.args[0]]
    if node.kind == "list" and "|" in node.signs:
        subjects = subjects[: node.signs.index("|") + 1]
    return subjects, last.args[2]


def _typesetter(found: list[tuple[Node, str]], facts: Facts) -> Typesetter:
    names: set[str] = set(facts.symbols)
    samples = dict(facts.sizes)
    for node, _ in found:
        if law := _law_statement(node):
            for base, size in declared(facts, law[0]):
                names |= {base, point_letter(base, frozenset())}
                if size is not None and (call_parts(law[1]) or [node])[0].text.title() not in (
                    "Multinomial",
                    "Dirichlet",
                ):
                    samples[base] = size
        else:
            sides = [side for item in members(node) for side in (item.operands if item.kind == "rel" else (item,))]
            names |= {side.text for side in sides if side.kind == "name"}
    used = {symbol for node, _ in found for symbol in symbols_in(node)}
    called = sum(
        head.is_("name", "gamma") and (bracket.args[0] if bracket.kind == "pow" else bracket).kind == "group"
        for node, _ in found
        for part in node.walk()
        if part.kind == "product"
        for head, bracket in zip(part.args, part.args[1:], strict=False)
    )
    gammas = sum(part.is_("name", "gamma") for node, _ in found for part in node.walk())
    index = next(letter for letter in "ijlk" if letter not in used or letter == "k")
    return Typesetter(frozenset(names), samples, index, frozenset(["gamma"] if gammas > called else []))


def _build(found: list[tuple[Node, str]], facts: Facts) -> Model:
    typeset = _typesetter(found, facts)
    laws = [law for node, _ in found if (law := _law_statement(node))]
    random = [base for subjects, _ in laws for base, _ in declared(facts, subjects)]
    if repeated := next((base for base in random if random.count(base) > 1), None):
        raise InputError(f"`{repeated}` is given a law twice")
    named = [written for _, written in laws if not _is_own(written)]
    arguments = {symbol for law in named for part in law.args[1:] for symbol in symbols_in(part)}
    facts = facts.with_symbols(*arguments - {"pi", "infty", "e"})
    for subjects, written in laws:
        if _is_own(written):
            for base, size in declared(facts, subjects):
                facts = _own_law(facts, base, size, written, typeset)
        else:
            facts = statements.distributed(facts, subjects, _typeset_family(written, typeset))
    demands = tuple(condition for condition in facts.conditions if set(random) & set(symbols_in(condition)))
    facts = replace(facts, conditions=tuple(condition for condition in facts.conditions if condition not in demands))
    definitions = []
    for node, word in found:
        if word:
            facts = _domain(facts, members(node), word)
        elif not _law_statement(node):
            if not any(item.kind in ("rel", "logic") for item in members(node)):
                raise InputError(
                    "a statement needs `~`, `=` or a comparison, as in `X ~ Poisson(lambda)`", node.start, node.end
                )
            known, written = facts.definitions, _typeset_statement(node, typeset)
            facts = learn(facts, written)
            definitions += [written] * (facts.definitions is not known)
    _refuse_cycles(facts)
    refuse_vast_definitions(facts)
    return Model(facts.with_symbols(*_symbols(facts)), typeset, tuple(definitions), demands)


def _symbols(facts: Facts) -> set[str]:
    trees = [*facts.conditions, *facts.sizes.values(), *(d.body for d in facts.definitions.values())]
    found = {symbol for tree in trees for symbol in symbols_in(tree)} | facts.variables.keys()
    found |= {key.partition("/")[0] for key in facts.definitions}
    found |= {symbol for variable in facts.variables.values() if variable.law for symbol in variable.law.mentions}
    trees += [part for v in facts.variables.values() if v.law for part in (v.law.density, v.law.lower, v.law.upper)]
    parts = [part for tree in trees for part in tree.walk()]
    bases = sum(part.kind == "pow" and part.args[0].is_("name", "e") for part in parts)
    only_a_base = sum(part.is_("name", "e") for part in parts) == bases
    return found - {"infty", "pi", "Gamma", *["e"] * only_a_base} - ({"B"} - facts.variables.keys() - facts.symbols)


def _refuse_cycles(facts: Facts) -> None:
    settled: set[str] = set()
    while len(settled) < len(facts.variables):
        ready = {base for base in facts.variables if facts.parents(base) <= settled} - settled
        if not ready:
            raise InputError(
                f"the laws of {' and '.join(sorted(facts.variables.keys() - settled))} depend on each other"
            )
        settled |= ready


def _domain(facts: Facts, subjects: tuple[Node, ...], word: str) -> Facts:
    names = [statements.base_name(subject) for subject in subjects]
    if word == "positive":
        return facts.assuming(*(relation(subject, ">", num(0)) for subject in subjects))
    return facts.with_integers(*names) if word == "integer" else facts.with_symbols(*names)


def _typeset_statement(node: Node, typeset: Typesetter) -> Node:
    items = members(node)
    if items[0].kind == "rel" and items[0].signs == ("in",):
        region = items[0].args[2]
        return relation(
            items[0].args[0], "in", group(joined("list", ",", [region, *items[1:]]), "{}") if items[1:] else region
        )
    written = typeset(node)
    return written.map(bare) if written.kind == "rel" else written


def _is_own(written: Node) -> bool:
    return written.kind == "product" and written.args[0].text.lower() in ("density", "pmf", "pdf")


def _typeset_family(written: Node, typeset: Typesetter) -> Node:
    parts = call_parts(written)
    if parts is None:
        return written

    def argument(node: Node) -> Node:
        word, value = keyword(node)
        shown = joined("list", ",", [bare(typeset(item)) for item in members(bare(value))])
        return replace(keyworded(word, shown) if word else shown, start=node.start, end=node.end)

    listed = [group(item, "[]") if item.kind == "list" else item for item in map(argument, parts[1])]
    return written.with_args(parts[0], group(joined("list", ",", listed)))


def _own_law(facts: Facts, base: str, size: Node | None, written: Node, typeset: Typesetter) -> Facts:
    head, arguments = call_parts(written) or (written, ())
    discrete, point = head.text.lower() == "pmf", point_letter(base, frozenset())
    example = f"pmf(1/6, {point} in 1..6)" if discrete else f"density(2 {point}, 0 < {point} < 1)"
    if len(arguments) < 2:
        raise InputError(f"give the formula and then the support, as in `{example}`", written.start, written.end)
    own = {name_tree(base): name_tree(point)}
    support = [substitute(argument, own) for argument in arguments[1:]]
    ends = whole_range(support, point) if discrete else interval(support, point)
    if ends is None:
        raise InputError(f"the support must bound `{point}`, as in `{example}`", arguments[1].start, arguments[-1].end)
    lower, upper = (bare(typeset(end)) for end in ends[:2])
    law = Law(point, bare(typeset(substitute(arguments[0], own))), lower, upper, discrete, ends[2])
    whole = [found for end in (lower, upper) if discrete and (found := symbol_name(end)) and found != "infty"]
    if law.mentions & {*symbols_in(lower), *symbols_in(upper)} - {"infty"} and not any(
        map(statements.is_infinite, (lower, upper))
    ):
        facts = facts.assuming(relation(upper, ">=" if discrete else ">", lower))
    return with_law(facts, base, size, law).with_integers(*whole)
