"""The masker's first pass: from the tables and neighbouring words, which words are names and which may be.

spaCy alone finds some groups' names more often than others', and takes milliseconds a sentence.
So whatever the tables can settle is settled here, and spaCy is asked only about the rest.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from engine.language import lexicon
from engine.language.lexicon import Kind, word_set

_LETTERS = r"\w[\w\u0300-\u036f]*"
_TOKEN = re.compile(
    r"<P[A-Z_]+>|https?://\S+"
    rf"|(?<!\w)@\w+(?:[.-]\w+)*|{_LETTERS}(?:['’](?!(?i:s|d|ll|ve|re|m)\b){_LETTERS})*|['’](?i:s|d|ll|ve|re|m)\b"
    r"|\n|\S"
)
_OPENERS = frozenset('.!?:;\n"“‘(*•-–—>')
_DETERMINERS = word_set("a an the our my your their its every another")
_AUXILIARIES = word_set(
    "is was has had does did isnt wasnt hasnt doesnt didnt can cant could will would should"
)
_PERSON_VERBS = word_set("said says told tells asked asks thinks thought spoke speaks wrote writes knows")
_BEFORE_PERSON = word_set(
    "ask asked tell told thank thanked thanks dear hi hey hello met named colleague coworker manager cc"
)
_BEFORE_PLACE = word_set("in near across around visit visited visiting")
_BEFORE_DATE = word_set("in since until till last next this early late mid during before after through")
_BEFORE_THING = word_set("in on into using use uses used via")
_BEFORE_LABEL = word_set("is was are am be being s m re very too so speak speaks in of as")
_WORD_ENDINGS = (
    "ing",
    "ed",
    "ly",
    "tion",
    "tions",
    "ment",
    "ness",
    "ity",
    "ive",
    "able",
    "ful",
    "less",
    "ise",
)


class Verdict(Enum):
    NAME = auto()
    NOT_NAME = auto()
    UNLESS_PLACE = auto()  # A name unless spaCy finds a place there.
    IF_ENTITY = auto()  # A name if spaCy finds a person there.
    IF_SUBJECT = auto()  # The same, or if spaCy's tags show it acting as one.


@dataclass(slots=True)
class Token:
    text: str
    start: int
    end: int
    key: str
    verdict: Verdict = Verdict.NOT_NAME

    @property
    def kind(self) -> Kind:
        return lexicon.kind_of(self.key)

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()


_EDGE = Token("\n", 0, 0, "")


def judge(text: str) -> list[Token]:
    """Every token of `text`, with its verdict."""
    tokens = [Token(m[0], m.start(), m.end(), lexicon.fold(m[0])) for m in _TOKEN.finditer(text)]
    padded = [_EDGE, _EDGE, *tokens, _EDGE, _EDGE]
    for index, token in enumerate(tokens):
        earlier, before, _, after, later = padded[index : index + 5]
        if token.text[0] == "@" and token.key:
            token.verdict = Verdict.NAME
        elif token.text[0].isalpha() and len(token.key) > 1 and token.key.isalpha():
            abbreviated = before.text == "." and earlier.key in lexicon.TITLES
            token.verdict = _verdict(earlier if abbreviated else before, token, after, later)
    return tokens


def _verdict(before: Token, token: Token, after: Token, later: Token) -> Verdict:
    if before.key in lexicon.TITLES and _completes_title(before, token):
        return Verdict.NAME
    if token.kind in (Kind.NEVER, Kind.WORD) or _is_prefix(token, after, later):
        return Verdict.NOT_NAME
    if not lexicon.STOCK_CHARACTERS.isdisjoint(((before.key, token.key), (token.key, after.key))):
        return Verdict.NOT_NAME
    if token.key in lexicon.LABEL_NAMES:
        return _label_or_name(before, token, after)
    if _is_place_or_date(before, token, after) or (before.key in _DETERMINERS and not _is_possessive(after)):
        return Verdict.NOT_NAME
    if not token.is_capitalised:
        return _without_capital(before, token, after)
    # Bullets and emoji open a sentence too.
    if before.text in _OPENERS or not (before.key or before.text.isascii() or before.text in "’”"):
        paired = after.key == "and" and later.key in ("i", "his", "her")
        return Verdict.NAME if paired and token.kind is Kind.WORD_NAME else _opening_sentence(token, after)
    return _inside_sentence(before, token, after)


def _completes_title(title: Token, token: Token) -> bool:
    if title.key in ("miss", "professor") and not title.is_capitalised:
        return False
    if token.kind is Kind.NEVER:
        return token.is_capitalised and token.key in ("white", "black", "french", "english", "ho", "islam")
    return token.is_capitalised or token.kind in (Kind.COMMON_NAME, Kind.RARE_NAME, Kind.UNLISTED)


def _is_prefix(token: Token, after: Token, later: Token) -> bool:
    """As in "Long-term" and "Non-technical", but not "Maria-led" or "Min-jun"."""
    joined = after.text == "-" and later.start == token.end + 1 and later.text.islower()
    is_word = later.kind in (Kind.WORD, Kind.MOSTLY_WORD, Kind.NEVER)
    return joined and is_word and (token.kind is not Kind.COMMON_NAME or len(token.key) < 4)


def _is_possessive(after: Token) -> bool:
    return after.key == "s" and len(after.text) == 2


def _is_place_or_date(before: Token, token: Token, after: Token) -> bool:
    if _is_possessive(after):
        return False
    if token.key in lexicon.MONTH_NAMES:
        return before.key in _BEFORE_DATE or before.key[:1].isdigit() or after.key[:1].isdigit()
    return token.key in lexicon.PLACE_NAMES and before.key in _BEFORE_PLACE


def _label_or_name(before: Token, token: Token, after: Token) -> Verdict:
    """Tell "German is late" from "he is German" and "German engineers"."""
    if not token.is_capitalised or before.key in _DETERMINERS or before.key in _BEFORE_LABEL:
        return Verdict.NOT_NAME
    return Verdict.NAME if _reads_as_person(before, after) else Verdict.IF_SUBJECT


def _reads_as_person(before: Token, after: Token) -> bool:
    return (
        before.key in _BEFORE_PERSON
        or after.key in _AUXILIARIES
        or after.key in _PERSON_VERBS
        or _is_possessive(after)
    )


def _without_capital(before: Token, token: Token, after: Token) -> Verdict:
    """Chat and shouting: the case says nothing, so the tables must be sure or the context clear."""
    if len(token.key) < 3:
        found = False
    elif token.kind is Kind.COMMON_NAME:
        doubtful = (
            len(token.key) == 3
            or token.key in lexicon.table("rare_words")
            or token.key in lexicon.PLACE_NAMES
        )
        found = not doubtful or _reads_as_person(before, after)
    elif token.kind is Kind.RARE_NAME:
        found = len(token.key) > 3 and _reads_as_person(before, after)
    else:
        found = token.kind is Kind.WORD_NAME and after.key in _PERSON_VERBS
    return Verdict.NAME if found else Verdict.NOT_NAME


def _opening_sentence(token: Token, after: Token) -> Verdict:
    """Any word takes a capital here."""
    match token.kind:
        case Kind.COMMON_NAME | Kind.RARE_NAME:
            return Verdict.NAME
        case Kind.WORD_NAME:
            addressed = after.text == "," and token.key not in lexicon.CHAT_WORDS and token.key != "true"
            return Verdict.NAME if addressed or _reads_as_person(_EDGE, after) else Verdict.IF_SUBJECT
        case Kind.MOSTLY_WORD if after.key in _PERSON_VERBS:
            return Verdict.NAME
        case Kind.MOSTLY_WORD if token.key not in lexicon.table("common_words"):
            return Verdict.IF_SUBJECT
        case Kind.UNLISTED if not token.key.endswith(_WORD_ENDINGS):
            return Verdict.NAME if _reads_as_person(_EDGE, after) else Verdict.IF_SUBJECT
        case Kind.PROPER_NOUN:
            return Verdict.IF_ENTITY
    return Verdict.NOT_NAME


def _inside_sentence(before: Token, token: Token, after: Token) -> Verdict:
    """A capital here marks a name, a thing or a heading."""
    match token.kind:
        case Kind.COMMON_NAME:
            return Verdict.NAME
        case Kind.RARE_NAME | Kind.UNLISTED if _reads_as_person(before, after):
            return Verdict.NAME
        case Kind.WORD_NAME:
            in_heading = after.is_capitalised and after.kind is Kind.WORD
            return Verdict.IF_ENTITY if in_heading else Verdict.NAME
        case Kind.RARE_NAME | Kind.UNLISTED if before.key not in _BEFORE_THING:
            if after.is_capitalised:
                return Verdict.IF_ENTITY
            return Verdict.UNLESS_PLACE if token.key in lexicon.table("proper_nouns") else Verdict.NAME
        case Kind.MOSTLY_WORD if before.key in _BEFORE_PERSON or after.key in _PERSON_VERBS:
            return Verdict.NAME
    return Verdict.IF_ENTITY
