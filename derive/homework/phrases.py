"""A sentence cut into phrases: symbols, with the words that describe them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from derive.homework import shapes
from derive.homework.chains import FORMULA, Sentence
from derive.homework.scope import Scope
from derive.meaning import statements
from derive.meaning.names import name_tree, symbol_name
from derive.notation.tree import DOTS, Node, name, num

SUBJECTS = re.compile(rf"{FORMULA}(?: ?(?:, ?[.…]* ?,|,|,? and) {FORMULA})*")


_ADJECTIVES = re.compile(
    r"(?:\b(?:non-?(?:negative|zero)|positive|negative|real|integers?|whole|natural|numbers?|constants?|any|every|all|each|general"
    r"|arbitrary|fixed|such|counts?|random|variables?|events?|independent|iid|data|continuous|known|two|three|of|size"
    r"|sample|observations?|disjoint|or|(?<=real )values?|discrete|standard normal)\b[ ,]*)+$",
    re.I,
)


_VERB = re.compile(
    r" ?,? ?(?:(?:which|that|each|all|both) )?(?:is|are|be|ha(?:ve|s)|may|can|takes?|follows?|denotes?|stands?|represents?"
    r"|form|exceeds?|partition|come|ranges?|lies?|equals?|in|real|positive|integers?|iid|independent|any|a|an|with|from|whole|drawn|must|need|having"
    r"|uniform|normal|exponential|binomial|Poisson)\b"
)


_CLAUSE_END = re.compile(
    rf";|\b(?:let|where|then|so|while|but|since)\b|(?:,| and) (?:the \w+ )?{SUBJECTS.pattern} (?:is|are|be|ha[sv])|,? and the (?!same)"
)


_PLURAL = re.compile(r" ?,? ?(?:are|be|have|with|iid|independent|which|each|all|both)")


@dataclass
class Phrase:
    """Symbols, with the adjectives before them and what is said of them after."""

    subjects: list[Node]
    before: str
    after: str
    # The few words on either side, whatever their grammar.
    nearby: str

    @property
    def names(self) -> list[str]:
        sample = statements.sample_of(self.subjects)
        return [sample[0]] if sample else [found for node in self.subjects if (found := shapes.base_of(node))]

    @property
    def each(self) -> list[Node]:
        sample = statements.sample_of(self.subjects)
        return (
            [Node("sub", "", (name_tree(sample[0]), name("i")))] if sample else [s for s in self.subjects if s != DOTS]
        )

    @property
    def adjectives(self) -> str:
        """The words that describe the symbols themselves, and not something that they belong to."""
        own = re.split(rf"{FORMULA}|\b(?:of|for) (?:the|an?)\b", self.after)[0]
        return f"{self.before} {own}".lower()


@dataclass
class Prose:
    scope: Scope
    sentence: Sentence
    # The sentence before, which may say how laws are written; and the course's own conventions.
    previous: str
    course: Mapping[str, str]


def phrases_of(prose: Prose) -> list[Phrase]:
    found, text = [], prose.sentence.text
    for match in SUBJECTS.finditer(text):
        chains, rest = prose.sentence.chains_in(match[0]), text[match.end() : match.end() + 1000]
        adjectives = _ADJECTIVES.search(text[max(match.start() - 80, 0) : match.start()])
        adjectives = None if adjectives and adjectives[0].rstrip().endswith(",") else adjectives
        is_working = chains[-1].display and chains[-1].links
        after = (
            re.sub(rf"(equal to {FORMULA}) ,.*", r"\1", _CLAUSE_END.split(rest)[0])
            if _VERB.match(rest) and not is_working
            else ""
        )
        # In "let a > 0 and n be an integer", the verb has one subject.
        mixed = after.startswith(" be") and any(c.links for c in chains[:-1]) and not re.search(r"s\b", after)
        if mixed or (after and not _PLURAL.match(after)):
            chains = chains[-1:]
        # In "integers 0 ≤ k ≤ n, and 0 < p < 1", the adjective ends at the comma, and is never said of the chance.
        if len(chains) > 1 and not after:
            chains = [c for c in chains if [side.tree for side in c.sides[::2]] != [num(0), num(1)]] or chains
        if len(chains) == 2 and not after and all(c.links for c in chains) and re.search(", ?and", match[0]):
            chains = chains[:1]
        listed = [shapes.subjects_of(c) for c in chains if len(c.links) < 3 and not (c.display and c.links)]
        if re.search(r", ?[.…]* ?,", match[0]) and len(listed) > 1:
            listed = [[*listed[0], DOTS, *listed[-1]]]
        adjectives = adjectives if listed and listed[0] else None
        nearby = " ".join(
            [
                *text[max(match.start() - 200, 0) : match.start()].split()[-2:],
                *re.split(f"{FORMULA}|[,;]", rest)[0].split()[:8],
            ]
        )
        samples = [subjects for subjects in listed if DOTS in subjects]
        others = [subject for subjects in listed if DOTS not in subjects for subject in subjects]
        others = [subject for subject in others if symbol_name(subject) != "i"]
        found += [
            Phrase(subjects, adjectives[0] if adjectives else "", after, nearby)
            for subjects in (*samples, others)
            if subjects
        ]
    return found
