"""The masker's last pass: grow each name over its initials, particles and surname."""

from engine.language.candidates import Token, Verdict
from engine.language.lexicon import Kind, word_set

_PARTICLES = word_set("al bin da de del der di dos du el la le van von")
_NAME_KINDS = (Kind.COMMON_NAME, Kind.RARE_NAME, Kind.UNLISTED)
_COLOUR_SURNAMES = ("White", "Black")
# The longest link between two parts of a name: "J. R." or "de la".
_MAX_LINK = 4


def name_spans(tokens: list[Token]) -> list[tuple[int, int]]:
    spans = []
    index = floor = 0
    while index < len(tokens):
        if tokens[index].verdict is Verdict.NAME:
            first = _first_initial(tokens, index, floor)
            while (further := _next_part(tokens, index)) is not None:
                index = further
            spans.append((tokens[first].start, tokens[index].end))
            floor = index + 1
        index += 1
    return spans


def _is_initial(token: Token) -> bool:
    return len(token.text) == 1 and token.text.isupper()


def _first_initial(tokens: list[Token], index: int, floor: int) -> int:
    while index - 2 >= floor and tokens[index - 1].text == "." and _is_initial(tokens[index - 2]):
        # In "plan B. Maria agreed", the letter ends the sentence before.
        if index > 2 and tokens[index - 3].key in ("plan", "option", "grade", "a", "an", "did", "and"):
            break
        index -= 2
    return index


def _next_part(tokens: list[Token], last: int) -> int | None:
    """The index of the next word of the same name."""
    for index in range(last + 1, min(last + _MAX_LINK + 2, len(tokens))):
        before, token = tokens[index - 1], tokens[index]
        if token.text == "-" and index + 1 < len(tokens) and tokens[index + 1].start == before.end + 1:
            return index + 1 if _continues(tokens[last], tokens[index + 1], hyphenated=True) else None
        if _continues(tokens[last], token, hyphenated=False):
            return index
        initial = (_is_initial(token) and token.text != "I") or (token.text == "." and _is_initial(before))
        if not (initial or token.key in _PARTICLES):
            break
    return None


def _continues(name: Token, token: Token, *, hyphenated: bool) -> bool:
    if not (token.text[0].isalpha() and token.key.isalpha() and len(token.key) > 1):
        return False
    if token.verdict is Verdict.NAME:
        return True
    if token.is_capitalised:
        return token.kind not in (Kind.NEVER, Kind.WORD) or token.text in _COLOUR_SURNAMES
    if hyphenated:
        return token.kind in (*_NAME_KINDS, Kind.WORD_NAME)
    return not name.is_capitalised and token.kind in (Kind.COMMON_NAME, Kind.RARE_NAME) and len(token.key) > 2
