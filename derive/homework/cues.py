"""What the words around a formula say about its part in the argument."""

import re
from dataclasses import dataclass
from functools import cached_property

from derive.homework.chains import FORMULA, Chain, Sentence
from derive.homework.ledger import Equation
from derive.homework.theorems import Part


def words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.I)


_ASSUMES = (
    r"let|suppose|assum\w+|given|where|with|defin\w+|put|putting|tak(?:e|ing)(?! (?:the )?(?:log|exp|deriv|limit|square|root|recip|both|var))"
    r"|writ(?:e|ing)|denot\w+|here|say|call|now"
    r"|(?<!we )ha(?:ve|s)|know|told|substitut\w+|under|at|for|consider"
)
_POSES = (
    r"set|setting|solv\w+|equat\w+|match\w*|want|need|requir\w+|such that|when|whenever|if|iff|unless|provided|satisf\w+"
    r"|conditions?|constraints?|subject to|reject\w*|find|choose|must|which(?= *$)|region|event|until|exactly when"
)
_CONCLUDES = (
    r"then|so|hence|thus|therefore|gives?|giving|get|obtain|yields?|we (?:also )?have|follows|becomes|shows"
    r"|(?:is|are|equals|be written)(?=\W*$)"
)
_MARKER = re.compile(rf"\b(?:(?P<concludes>{_CONCLUDES})|(?P<poses>{_POSES})|(?P<assumes>{_ASSUMES}))\b", re.I)
_SOLVES = words(
    r"solv\w+|equat\w+|to (?:zero|be)|set\w* (?:\w+ ){1,4}to|maximi[sz]\w+|critical|stationary|first.order|roots?|median"
)
_UNIVERSAL = words(
    r"(?:for|at|holds) (?:every|all|any|each|general)|whatever|always|identit(?:y|ies)|in general|arbitrary"
)
_DENIES = words(
    r"mistakes?|mistaken\w*|(?<!or )false(?! (?:pos|neg|al|dis))|wrong\w*|incorrect\w*|erroneous\w*|not (?:true|hold|the case|follow|correct)"
    r"|(?:is|was) it true|tempt\w+|naive\w*|contradiction|absurd|fallacy|misprint|typo|whether|not (?:have|write|say|claim)"
    r"|cannot|would (?:be|give|mean|have|imply)|true or false|disprove|counterexample|fails?"
    r"|never(?! (?:worse|better|larger|smaller|more|less|exceeds?|negative|falls|rises))"
    r"|modulo|in binary|in base"
    r"|nor|guess\w*|conjectur\w+|refut\w+|attempt|might|suspect\w*|alleg\w+|claims|in error|not (?:always|generally|in general|equal|valid)"
)
_DENIED_NEXT = re.compile(
    r"\W*(?:(?:but |however,? )?(?:this|that|it|which) (?:\w+ ){0,3}?(?:false|wrong|incorrect|not|fails|mistake|error)|no\b|false|wrong)",
    re.I,
)
_TESTS = re.compile(
    r"\b(?:reject\w*|accept\w*|against|versus|(?<![Uu]nder the )alternative|otherwise|[Ww]e test|[Tt]o test|[Tt]esting|^Test)\b"
    r"(?!.{0,500}\b(?:where|let|suppose|then|so)\b)"
)
_TO_SHOW = words(r"(?:show|prove|verify) that|claim|to show")
_TRAILS = re.compile(
    r"\W*(?:(?:and|valid|only|which holds)\W*)?(?:(?:where|with|for|at|if|when|whenever|provided|since|because|as|using|on"
    r"|here|assuming|by|put|let|substitut\w+|evaluated)\b.*)?$",
    re.I,
)
_NAMED_RESULT = words(
    r"cited|theorem|lemma|inequality|law of|CLT|LLN|[WS]LLN|Jensen|Markov|Chebyshev|Cauchy|Schwarz|Slutsky|Bayes|Fubini"
    r"|Stirling|Taylor|delta method|tower|by symmetry|memoryless\w*|dominated|from (?:class|lecture|the notes)"
)
_PART_OF_PHRASE = re.compile(r"\b(?:of|times|by|plus|minus|over|choose|twice|half|root|than|in|to)\s*$", re.I)
_UNIT = re.compile(
    r"\s*(?:per ?cent|%|million|billion|thousand|minutes?|hours?|seconds?|days?|months?|cents?|times|of|plus|minus|[ckm]m|k?g)\b",
    re.I,
)
_GLUE = words(
    r"so|hence|thus|therefore|then|gives?|giving|yields?|get|obtain|ie|or|that is|solving|rearranging|implies|equivalently|whence"
)
_EXACT = re.compile(
    r"(?<!not )\bexactly(?=\s*(?:[,:]|equal|$))|\b(?:is|are) exact\b|exact (?:identit|equalit)|(?:no|without(?: any)?) (?:rounding|approximation)|unrounded"
    r"|not (?:an )?approximation",
    re.I,
)
_LOOSE = re.compile(
    r"(?:up to|dropp?\w*|ignor\w+|omit\w*|discard\w*|apart from|modulo|neglect\w*) (?:\w+ ){0,3}(?:constants?|terms)",
    re.I,
)
_APPROXIMATION = words(
    r"approximation|approximately \w+|CLT|central limit|Stirling|Taylor|simulat\w+|roughly|continuity|asymptotic\w*"
)
_IN_A_CASE = re.compile(
    rf"\b(?:when|whenever|if|under(?! independence)|special case)\b(?!\W*$)(?:(?!{FORMULA}).)*$", re.I
)
ANOTHER_CASE = re.compile(
    r"\b(?:if|when|case|under|(?<!in )other\w*|in the other|instead|alternatively|similarly|likewise|special"
    r"|particular|whereas|while|comparison|example|for .{1,3} [,:])\b|\b\d\)",
    re.I,
)
_REWORKS = words(
    r"expand\w*|multipl\w+|simplif\w+|rearrang\w+|complet\w+|collect\w*|combin\w+|plug\w*|substitut\w+|insert\w*|appl\w+"
    r"|us(?:e|ing)|factor\w*|cancel\w*|(?:re)?writ\w+|becomes?|develop\w*|finally|thus|therefore|hence|so|which|that is|ie"
    r"|recall\w*|equivalent\w*|in other words|eliminat\w+|pull\w*|separat\w+|remov\w+|evaluat\w+"
)
_IDENTITY = words(r"identit\w+|expand\w*|simplif\w+|factor\w*|(?:re)?writ\w+|note that|recall|completing|combin\w+")


@dataclass(frozen=True)
class Cues:
    chain: Chain
    sentence: Sentence
    # The sentences on either side, and the words since the last formula that states something.
    previous: str
    following: str
    between: str
    part: Part | None = None
    # Whether the document is on a subject in which log may be to base 2.
    in_bits: bool = False
    # How often the words before it may have turned to another case.
    case: int = 0

    @property
    def announced(self) -> bool:
        return self.part == "conclusion"

    @property
    def in_theorem(self) -> bool:
        return self.part is not None

    @cached_property
    def before(self) -> str:
        """The words that lead up to the formula: the last sentence's, where its own has none."""
        own = self.sentence.around(self.chain)[0]
        return own if re.search("[A-Za-z]", own) or not self.chain.display else f"{self.previous} {own}"

    @cached_property
    def around(self) -> str:
        """Those words, and the rest of the sentence unless it leads up to another display."""
        after = self.sentence.around(self.chain)[1]
        leads_on = any(other.display and other.opens_row for other in self.sentence.chains_in(after))
        return self.before if leads_on else f"{self.before} {after}"

    @cached_property
    def mood(self) -> str | None:
        """Whether the words last assume something, pose it, or conclude it."""
        if self.part == "premise":
            return "assumes"
        markers = [marker for marker in _MARKER.finditer(self.before) if not self._governs_another(marker)]
        if markers and markers[-1].lastgroup != "poses" and "." in self.before[markers[-1].end() :]:
            return None
        return markers[-1].lastgroup if markers else None

    def _governs_another(self, marker: re.Match[str]) -> bool:
        """In `For x > 0, [formula]`, the first word belongs to the condition."""
        rest = self.before[marker.end() :]
        if marker[0].lower() in ("for", "at") and self.chain.display and re.search(r"\w\s*,\s*$", rest):
            return True
        if marker.lastgroup == "concludes" or not re.search(FORMULA, rest):
            return False
        if marker[0].lower() in ("for", "at", "if", "when", "under"):
            return not re.search(r"\b(?:and|or)\W*$", rest) or self.chain.display
        listed = not self.chain.opens_row or re.search(r"\band\s*$", rest)
        return self.chain.display and marker.lastgroup == "assumes" and not listed

    @property
    def notes(self) -> str:
        return " ".join(link.note for link in self.chain.links)

    @property
    def solving(self) -> bool:
        return self.mood == "poses" or bool(_SOLVES.search(f"{self.before} {self.notes}"))

    @property
    def universal(self) -> bool:
        return bool(_UNIVERSAL.search(self.around))

    @property
    def denied(self) -> bool:
        """Whether the author only quotes the formula, to question it or to call it false."""
        text = self.sentence.text
        if not self.chain.display and re.search(r"\b(?:with|where|let|for)\W*$", self.before, re.I):
            return False
        return bool(_DENIES.search(text) or text.endswith("?") or _DENIED_NEXT.match(self.following))

    @property
    def is_hypothesis(self) -> bool:
        """Whether it is one of the cases that a test decides between, or when the test rejects."""
        return self.chain.supposed or not self.chain.display and bool(_TESTS.search(self.before[-200:]))

    @property
    def to_show(self) -> bool:
        return self.announced or bool(_TO_SHOW.search(self.before))

    @property
    def exact(self) -> bool:
        return bool(_EXACT.search(self.before))

    @property
    def conditional(self) -> bool:
        """`When the coin is fair, ...`: a condition given in words alone."""
        return bool(_IN_A_CASE.search(self.sentence.around(self.chain)[0]))

    @property
    def constrains(self) -> bool:
        return bool(
            re.search(r"satisf|obey|side condition|constraint|subject to|since|because|such that", self.before, re.I)
        )

    @property
    def approximates(self) -> bool:
        return bool(_APPROXIMATION.search(f"{self.previous} {self.sentence.text} {self.notes}"))

    @property
    def drops_constants(self) -> bool:
        return bool(_LOOSE.search(f"{self.before} {self.sentence.text} {self.notes}"))

    @property
    def asserts_identity(self) -> bool:
        """Whether a lone equation is offered as true for all values. Without a sign of that, it may be a condition."""
        unannounced = self.chain.display and not re.search(
            r"\w", re.sub(r"\b(?:and|also)\b", "", self.between, flags=re.I)
        )
        ranged = self.chain.display and re.search(rf"{FORMULA}\W*$", self.before[-200:])
        return bool(
            self.universal or self.mood == "concludes" or unannounced or ranged or _IDENTITY.search(self.before)
        )

    @property
    def trails(self) -> bool:
        """Whether it qualifies the formula before it, as `where ...` does."""
        gap = self.between.lstrip(". ") if re.match(r"\W*(?:Here|Where)\b", self.between) else self.between
        return (
            not self.chain.connective
            and not re.search(r"[.?]|\band (?:for|if|when)\b", gap)
            and bool(_TRAILS.match(gap))
        )

    @property
    def goes_on(self) -> bool:
        """Whether it reads as the next line of working after the formula before it."""
        if self.chain.connective:
            return True
        if not re.search(r"\w", self.between):
            return self.chain.display and self.chain.opens_row
        return len(self.between.split()) <= 14 and bool(_GLUE.search(self.between)) and self.mood != "assumes"

    def carries_on(self, earlier: Equation) -> bool:
        """Whether the words rework an earlier equation, and have not turned to another case since."""
        is_unworded = not (re.search(r"\w", self.between) or self.shares_block)
        reworks = self.references(0) or _REWORKS.search(f"{self.between} {self.before}") or is_unworded
        is_named = earlier.labels & self.references(0) and not ANOTHER_CASE.search(self.before)
        return bool(is_named or (earlier.case == self.case and (reworks or re.match(r"\W*[A-Z]\w+ing\b", self.before))))

    @property
    def shares_block(self) -> bool:
        return sum(other.block is self.chain.block for other in self.sentence.chains if other.links) > 1

    @property
    def first_side_is_partial(self) -> bool:
        """`5% of 200 = 10`"""
        if not self.chain.display:
            return bool(_PART_OF_PHRASE.search(self.before))
        joining = re.search(rf"{FORMULA} ([\w -]+)$", self.before)
        return bool(
            joining and not self.chain.opens_row and not (_GLUE.search(joining[1]) or "and" in joining[1].split())
        )

    @property
    def last_side_is_partial(self) -> bool:
        """`3/2 = 90 minutes`"""
        return bool(_UNIT.match(self.sentence.around(self.chain)[1]))

    def references(self, position: int) -> frozenset[str]:
        """The labels of the equations that a link is said to use."""
        return self.chain.links[position].references or self.sentence.references

    def cites(self, position: int) -> bool:
        near = self.chain.links[position].note or f"{self.before[-120:]} {self.sentence.around(self.chain)[1][:60]}"
        return bool(_NAMED_RESULT.search(near))
