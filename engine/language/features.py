"""What the learned decision sees of a word and of its neighbours."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from engine.language import lexicon, things
from engine.language.lexicon import Facts
from engine.language.templates import PERSON
from engine.language.tokens import Token

REACH = 4
EDGE = "\n"
# Mashed keys, laughter and words run together: "dfjdlf", "hahaha", "sooo".
_NOISE = re.compile(r"^[b-df-hj-np-tv-xz]+$|[b-df-hj-np-tv-xz]{7}|(..?)\1\1|^.{22}")
_BEFORE_LABEL = lexicon.word_set(
    "a an the is was are were am be being s m re very too so not in speak speaks"
)
# A neighbour's gender, and the agreement that follows from it, must not sway whether a word is a name.
_NEUTRAL = {
    **dict.fromkeys(("he", "she"), "they"),
    **dict.fromkeys(("him", "his", "her", "hers", "their", "theirs"), "them"),
    **dict.fromkeys(("himself", "herself", "themself"), "themselves"),
    **dict.fromkeys(("mr", "mrs", "ms"), "mx"),
    **dict.fromkeys(("’s", "'re", "’re", "'ve", "’ve"), "'s"),
}


def candidates(tokens: Sequence[Token]) -> Iterator[int]:
    """The index of each word that could be a name and is not yet known to be one."""
    for index, token in enumerate(tokens):
        before = tokens[index - 1].key if index else ""
        if token.is_name or token.is_kept:
            continue
        if not (_could_be_name(token.text) or (before in lexicon.TITLES and _is_surname(token.key))):
            continue
        after = tokens[index + 1].key if index + 1 < len(tokens) else ""
        if (before, token.key) in lexicon.STOCK_CHARACTERS or (token.key, after) in lexicon.STOCK_CHARACTERS:
            continue
        if _is_label(before, token.key, after):
            continue
        # Another script is judged only as a name among English words.
        if token.key.isascii() or any(key.isascii() and key.isalpha() for key in (before, after)):
            yield index


def _is_surname(key: str) -> bool:
    return lexicon.facts(key).surname > 1 and key not in lexicon.NEVER


def _is_label(before: str, key: str, after: str) -> bool:
    """As in "she is Christian" and "such a Karen", where the word is the evidence."""
    if key in lexicon.FAITHS_AND_PEOPLES and before in _BEFORE_LABEL:
        return after != "s"
    return key in lexicon.STEREOTYPES and before in ("a", "an")


@lru_cache(maxsize=100_000)
def _could_be_name(word: str) -> bool:
    key = lexicon.fold(word)
    if _shape(word) == "X.X":
        return True
    if len(key) < 2 or not (word[0].isalpha() and key.isalpha()) or key in lexicon.NEVER or "/" in word:
        return False
    if word.lower().endswith(("n't", "n’t")) or (
        key in lexicon.NAMES_IF_CAPITALISED and word != word.capitalize()
    ):
        return False
    known = lexicon.facts(key)
    if not (known.given or known.surname) and len(key) > 3 and _NOISE.search(key):
        return False
    if not (known.given or known.surname):
        # As in "#BanIslam".
        if any(part.lower() in lexicon.EVIDENCE for part in re.findall("[A-Z][a-z]+", word)):
            return False
        return known.dictionary < 2 and (word[0].isupper() or key.isascii())
    return (
        word[0].isupper()
        or known.dictionary < 2
        or known.given > 1
        or known.dictionary < known.surname + known.given
    )


def padded(tokens: Sequence[Token]) -> list[str]:
    """The words, so that the window round token `i` is `[i : i + 2 * REACH + 1]`."""
    return [*[EDGE] * REACH, *(token.text for token in tokens), *[EDGE] * REACH]


def style(text: str) -> str:
    """In chat and in shouting, a word's case says nothing."""
    return "style=" + ("lower" if text.islower() else "upper" if text.isupper() else "mixed")


def describe(word: str, offset: int, known: Facts | None = None, *, listed: bool = True) -> list[str]:
    """The features of a word that stands `offset` places from the one being judged.

    Training passes `known` and `listed`, to hide what the table and the list of things say of a word.
    """
    key = lexicon.fold(word)
    if word in (PERSON, EDGE) or not word[0].isalpha():
        mark = "0" if word[0].isdigit() else "@" if word[0] == "@" else word.lower()
        return [
            f"{offset}:mark={_NEUTRAL.get(mark, mark).encode('unicode_escape').decode()}",
            f"{offset}:mark",
        ]
    # Initials spell no word.
    key = "" if word[1:2] == "." else _NEUTRAL.get(key, key)
    known = known or lexicon.facts(key)
    shape = _shape(word)
    found = [f"shape={shape}", f"word={key}"]
    if listed and (thing := things.kind(word)):
        found.append(f"thing={thing}{shape}")
        if offset == 0:
            found += [f"thing={thing}", f"thing={thing}{known.given}{known.surname > 2:d}"]
    if offset == 0:
        found += _own(word, key, shape, known)
    else:
        depths = (4, 6, 9, 12, 20) if abs(offset) == 1 else (4, 8) if abs(offset) == 2 else (4,)
        found += [f"cluster{depth}={known.cluster % (1 << depth)}" for depth in depths]
        found.append(f"kind={shape}{known.sense}{known.given > 1:d}{known.dictionary > 1:d}")
        if -2 <= offset <= 3:
            found.append(f"verb={_verb_form(key)}")
        if abs(offset) == 1:
            found += [f"end={key[-2:]}", f"plural={key[-1:] == 's':d}"]
    return [f"{offset}:{feature}" for feature in found]


def _own(word: str, key: str, shape: str, known: Facts) -> list[str]:
    found = [f"{name}={grade}" for name, grade in zip(Facts._fields[:-1], known, strict=False)]
    found += [f"{shape}{feature}" for feature in found]
    found += [f"length={min(len(key), 9)}", f"cluster={known.cluster % 64}", f"plain={word.isalpha():d}"]
    found.append(
        f"blend={shape}{min(known.given, 3)}{known.surname > 2:d}{known.dictionary > 1:d}{known.place > 1:d}"
    )
    found += [f"ascii={word.isascii():d}", f"vowel={not set(key).isdisjoint('aeiouy'):d}"]
    if known.dictionary > 1:
        found.append(f"verb={_verb_form(key)}")
    if len(key) == 2 and word.isupper():
        found.append(f"second={key[1]}")
    if not (known.given or known.surname or known.dictionary > 1):
        found += [f"start={key[:2]}", f"end={key[-2:]}", f"ending={key[-3:]}"]
    return found


@lru_cache(maxsize=100_000)
def _verb_form(key: str) -> str:
    """A word's ending, and how common its stem is as a verb, judged by its -ed and -ing forms."""
    ending = next((each for each in ("ing", "ed", "s", "ly") if key.endswith(each)), "")
    stem = key.removesuffix(ending).removesuffix("e")
    forms = [stem + "ed", stem + "ing", stem + stem[-1:] + "ed", stem + stem[-1:] + "ing"]
    as_verb = max(lexicon.facts(form).frequency for form in forms)
    return ending + (str(min(2, max(0, lexicon.facts(key).frequency - as_verb))) if as_verb else "-")


def _shape(word: str) -> str:
    if word[1:2] == "." and word.isupper():
        return "X.X"
    if word.isupper():
        return "X" if len(word) == 1 else "XX"
    if not word[0].isupper():
        return "x"
    return "Xx" if word[1:].islower() else "XxX"
