"""Grow each name over its initials, particles and surname, and fold it into one token."""

from engine.language import lexicon, things
from engine.language.lexicon import facts, word_set
from engine.language.templates import PERSON
from engine.language.tokens import Token

_PARTICLES = word_set("al bin bint da de del della den der di dos du el ibn la le los st van von")
# In "plan B. Maria agreed", the letter ends the sentence before.
_LETTERED = word_set(
    "plan option grade section shift ward room team vitamin a an block line bay zone type phase"
)
_BEFORE_I = word_set("am and did do than was")
_RANKS = word_set("chief coach dean doctor general judge major master pastor senior sister sir")
# The longest link between two parts of a name: "J. R." or "de la".
_MAX_LINK = 4


def join_names(tokens: list[Token]) -> list[Token]:
    """The same tokens, with each whole name as a single <PERSON> that spans it."""
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.is_name:
            while (further := _next_part(tokens, index)) is not None:
                index = further
            start = _take_opening(joined, token)
            if _ends_with_initial(tokens, index):
                index += 1
            elif _is_surname_first(tokens, index):
                index += 2
            token = Token(PERSON, start, tokens[index].end, "person", is_name=True)
        joined.append(token)
        index += 1
    return joined


def _take_opening(earlier: list[Token], name: Token) -> int:
    """Remove the initials or the "Min-" that lead up to a name, and say where it then starts."""
    start = name.start
    while earlier and not any(token.is_kept for token in earlier[-2:]):
        last, before = earlier[-1], earlier[-2] if len(earlier) > 1 else None
        if before and last.text == "." and before.is_initial:
            lead = earlier[-3].key if len(earlier) > 2 else ""
            size = 0 if lead in _LETTERED or (lead in _BEFORE_I and before.text == "I") else 2
        elif before and last.text == "-" and before.end + 1 == start:
            size = 2 if before.is_capitalised and _could_join(before) and not _is_plain_word(before) else 0
        elif _opens_name(last, name):
            size = 0 if before and before.key in _LETTERED else 1
        elif before and last.is_capitalised and name.is_capitalised and facts(last.key).given > 1:
            # Not at a sentence's start, where it may be "Will Maria come?" or "Hope Maria is well".
            size = 1 if before.text.islower() and _could_join(last) and last.key not in _RANKS else 0
        else:
            size = 1 if last.key in _PARTICLES and last.key != "van" else 0
        if not size:
            break
        start = earlier[-size].start
        del earlier[-size:]
    return start


def _opens_name(token: Token, name: Token) -> bool:
    """Whether `token` is initials with no full stop after them, as in "J Patel" and "JR Patel"."""
    if token.text == "I" or things.is_only_a_thing(token.text):
        return False
    if token.is_initial and token.text != "A":
        return True
    pair = len(token.text) == 2 and token.text.isupper() and _could_join(token)
    return name.is_capitalised and (token.text == "A" or pair)


def _ends_with_initial(tokens: list[Token], last: int) -> bool:
    """As in "Maria K. agreed"."""
    if last + 1 == len(tokens) or not tokens[last + 1].is_initial or tokens[last + 1].is_kept:
        return False
    after = tokens[last + 2].text if last + 2 < len(tokens) else ""
    if tokens[last + 1].text == "A" and tokens[last].is_capitalised and not after[:1].isupper():
        return True
    return after not in ("-", "/", "&") and (tokens[last + 1].text not in "AI" or after == ".")


def _is_surname_first(tokens: list[Token], last: int) -> bool:
    """As in "Patel, J. agreed", but not "Patel, J. Ruiz and I"."""
    if [token.text for token in tokens[last + 1 : last + 4 : 2]] != [",", "."]:
        return False
    initial = tokens[last + 2]
    if initial.is_name or initial.is_kept or not initial.is_initial or things.is_only_a_thing(initial.text):
        return False
    return not any(token.is_name or token.is_capitalised for token in tokens[last + 4 : last + 5])


def _next_part(tokens: list[Token], last: int) -> int | None:
    """The index of the next word of the same name."""
    for index in range(last + 1, min(last + _MAX_LINK + 2, len(tokens))):
        before, token = tokens[index - 1], tokens[index]
        if token.text == "-" and index + 1 < len(tokens) and tokens[index + 1].start == before.end + 1:
            return index + 1 if _continues(tokens[last], tokens[index + 1], hyphenated=True) else None
        # A full stop after an initial may have ended the sentence.
        if (token.is_name or before.text != "." or not _is_plain_word(token)) and _continues(
            tokens[last], token
        ):
            return index
        initial = token.is_initial or (token.text == "." and before.is_initial)
        if token.is_kept or not (initial or token.key in _PARTICLES):
            break
    return None


def _could_join(token: Token) -> bool:
    return token.is_word and not token.is_kept and token.key not in lexicon.NEVER


def _is_plain_word(token: Token) -> bool:
    known = facts(token.key)
    return known.dictionary > 1 and known.given < 2 and known.surname < 2


def _continues(name: Token, token: Token, *, hyphenated: bool = False) -> bool:
    if name.text[0] == "@" or token.text[0] == "@":
        return False
    if token.is_name:
        return True
    if not _could_join(token):
        return token.is_capitalised and token.key in lexicon.ALSO_SURNAMES and not token.is_kept
    known = facts(token.key)
    if things.is_only_a_thing(token.text) and not known.surname:
        return False
    if token.is_capitalised:
        return known.dictionary < 2 or known.surname > 0 or known.given > 1
    if hyphenated:
        return known.dictionary < 2 or known.given > 1
    same_case = not name.is_capitalised and token.text.isupper() == name.text.isupper()
    return same_case and known.dictionary == 0 and known.surname > 0 and len(token.key) > 2
