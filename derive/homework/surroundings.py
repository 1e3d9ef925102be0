"""Gathering, for each formula of a document, the words around it."""

import re

from derive.homework import theorems
from derive.homework.chains import FORMULA, Chain, Sentence
from derive.homework.cues import ANOTHER_CASE, Cues
from derive.homework.sources import Break

_OF_BITS = re.compile(r"\bbits?\b|\bbase[- ](?:two|2)|[Ee]ntrop|mutual information")


def cues_of(found: list[Sentence | Break]) -> dict[Chain, Cues]:
    """For each formula that states something, in order, the words around it."""
    texts = ["", *(item.text if isinstance(item, Sentence) else "" for item in found), ""]
    cues, between, parts = {}, "", theorems.parts(found)
    in_bits, case = any(map(_OF_BITS.search, texts)), 0
    for number, item in enumerate(found):
        if isinstance(item, Break):
            between = ". " * 20
            continue
        for part in re.split(f"({FORMULA})", item.text):
            if re.fullmatch(FORMULA, part) and (chain := item.chain(part)).links:
                previous = (
                    ""
                    if re.search(FORMULA + r"\W*$", texts[number][-200:]) and _ends_in_display(found[number - 1])
                    else texts[number]
                )
                cues[chain] = Cues(chain, item, previous, texts[number + 2], between, parts.get(chain), in_bits, case)
                between = ""
            else:
                between = between[-400:] + part
                case += bool(ANOTHER_CASE.search(part))
        between += " "
    return cues


def _ends_in_display(item: Sentence | Break) -> bool:
    return isinstance(item, Sentence) and item.chains[-1].display
