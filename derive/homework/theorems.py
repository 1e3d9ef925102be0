"""Which formulas are a theorem's conclusion, to be reached by its proof and not taken for granted in it."""

import re
from collections.abc import Iterator
from typing import Literal

from derive.homework import shapes
from derive.homework.chains import THEOREM, Chain, Sentence
from derive.homework.rewriting import canonical
from derive.homework.sources import Break

_PROOF = re.compile(r"\W*proof\b", re.I)
_CONCLUDES = re.compile(r"\bthen\b", re.I)
_EXPLAINS = re.compile(r"\b(?:where|with|let|if|for|given|assum\w+|suppose|under)\W*$|\bwhere\b", re.I)

Part = Literal["premise", "conclusion", "remark", "proof"]


def parts(found: list[Sentence | Break]) -> dict[Chain, Part]:
    """The part that each formula of a theorem and its proof plays."""
    played: dict[Chain, Part] = {}
    for statement, proof in _theorems(found):
        chains = [chain for sentence in proof for chain in sentence.chains]
        played |= dict.fromkeys(chains, "proof")
        reached = {canonical(chain.sides[0].tree) for chain in chains if chain.links and chain.sides[0].tree}
        start = next((k for k, sentence in enumerate(statement) if _CONCLUDES.search(sentence.text)), -1)
        for number, sentence in enumerate(statement):
            for chain in sentence.chains:
                before, head = sentence.around(chain)[0], chain.sides[0].tree
                is_claim = chain.display and chain.signs[:1] == ["="] and not _EXPLAINS.search(before)
                if number < start or (number == start and not _CONCLUDES.search(before)):
                    played[chain] = "premise"
                elif is_claim and head and (canonical(head) in reached or not shapes.is_name(head)):
                    played[chain] = "conclusion"
                else:
                    played[chain] = "remark"
        # In "θ is estimated with [formula]", the word before the only formula does not make it a remark.
        displays = [chain for sentence in statement for chain in sentence.chains if chain.display and chain.links]
        if len(displays) == 1 and (head := displays[0].sides[0].tree) and canonical(head) in reached:
            played[displays[0]] = "conclusion" if displays[0].signs == ["="] and start < 0 else played[displays[0]]
    return played


def _theorems(found: list[Sentence | Break]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Each statement that has a proof, with that proof."""
    halves: list[list[Sentence]] = []
    for item in (*found, Break(0)):
        opens = isinstance(item, Sentence) and THEOREM.match(item.title or item.text)
        if isinstance(item, Break) or opens:
            if len(halves) == 2:
                yield halves[0], halves[1]
            halves = [[]] if opens else []
        if isinstance(item, Sentence) and halves:
            halves += [[]] * (len(halves) == 1 and bool(_PROOF.match(item.title or item.text)))
            halves[-1].append(item)
