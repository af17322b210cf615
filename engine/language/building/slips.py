"""Slips of case and spelling, as real text has them."""

import re
from random import Random


def recased(chance: Random, text: str) -> str:
    roll = chance.random()
    if roll < 0.17:
        return text.lower() if roll < 0.09 else re.sub("[,.]", "", text.lower())
    if roll < 0.2:
        return re.sub("^[a-z]|\\bi\\b", lambda match: match[0].upper(), text.lower())
    if roll < 0.245:
        return text.upper()
    if roll < 0.265:
        return re.sub(r"(?<= )[a-z]", lambda match: match[0].upper(), text)
    return text[0].lower() + text[1:] if roll < 0.285 else text


def mistyped(chance: Random, word: str) -> str:
    at = chance.randrange(1, len(word))
    return word[:at] + chance.choice(("", word[at] * 2, "e", "u")) + word[at + 1 :]
