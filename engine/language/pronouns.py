"""The pronouns of the third person singular."""

import re

from engine.language.verbs import spelled_like

# Each in the order of GENDERS.
PRONOUNS = {
    "<PRON_SUBJ>": ("he", "she", "they"),
    "<PRON_OBJ>": ("him", "her", "them"),
    "<PRON_POSS>": ("his", "her", "their"),
    "<PRON_POSS_ABS>": ("his", "hers", "theirs"),
    "<PRON_REFL>": ("himself", "herself", "themselves"),
}
MALE = re.compile(r"(?i)(?<![^\W_])(?:hes?|him|his|himself)(?![^\W_])")
FEMALE = re.compile(r"(?i)(?<![^\W_])(?:shes?|her|hers|herself)(?![^\W_])")

_OR = r"(?: or | ?/ ?)"
_PAIRS = {
    "he": rf"he{_OR}she|she{_OR}he|s/he|\(s\)he",
    "himself": rf"him(?:self|-)?{_OR}herself|her(?:self|-)?{_OR}himself",
    "him": rf"him{_OR}her|her{_OR}him",
    "his": rf"his{_OR}hers?|hers?{_OR}his",
}
_PAIR = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(f'(?P<{one}>{pair})' for one, pair in _PAIRS.items())})\b")


def one_of_each_pair(text: str) -> str:
    """The text with "he or she", "his/her" and their like as the male form, which is less ambiguous."""
    return _PAIR.sub(lambda match: spelled_like(match[0].lstrip("("), match.lastgroup or ""), text)


def pronouns_in(text: str) -> str:
    """Whose forms the text uses, if just one's. It says what is written, and not who anyone is."""
    male, female = MALE.search(text), FEMALE.search(text)
    return "unknown" if bool(male) == bool(female) else "he" if male else "she"
