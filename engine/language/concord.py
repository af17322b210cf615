"""Which verbs agree with a "he" or a "she".

The rules read word order, and take a tagger as one more opinion: a small parser loses joined verbs, and a
template has to be read without one.
"""

from collections.abc import Iterator

from engine.language import verbs
from engine.language.joined_verbs import ASIDE, REACH, SUBJECTS, Verb, changed, joined_verbs
from engine.language.verb_lists import (
    ANY_VERB,
    MODALS,
    SAME_IN_THE_PAST,
    words,
)
from engine.language.words import JOINERS, PREPOSITIONS, Words

_CLOSERS = {",": ",", "(": ")", "—": "—", "\u2013": "\u2013", "-": "-"}
_AUXILIARIES = {*verbs.PLURALS, *verbs.SINGULARS}
_ASKING = words("how what when where who why")
_DEMANDING = words("ask asked demand insist recommend recommended request suggest suggested essential vital")


def agreeing_verbs(text: str, sentence: Words) -> Iterator[Verb]:
    """The verbs of each "he" and "she". A doubtful one that is best left alone has two equal forms."""
    for index, word in enumerate(sentence):
        if word.lower in SUBJECTS:
            first = _first_verb(sentence, index)
            if _inverted(sentence, index, first):
                yield from _before(text, sentence, index)
                if sentence.at(index - 1).lower in ("is", "isn't", "was", "wasn't"):
                    yield from joined_verbs(sentence, index, index)
            else:
                yield from _after(text, sentence, index, first)
                yield from joined_verbs(sentence, index, first)


def _contraction(sentence: Words, index: int, has: bool) -> Verb:
    written = sentence[index].text
    mark = written[0] if written[0] in "'’" else ""
    one, many = (mark + ending for ending in ("s", "ve" if has else "re"))
    return Verb(index, *((one.upper(), many.upper()) if written.isupper() else (one, many)))


def _first_verb(sentence: Words, subject: int) -> int:
    """The place after the subject, its adverbs and its asides."""
    index = subject + 1
    for _ in range(3):
        index = sentence.past_adverbs(index)
        word = sentence.at(index)
        if closer := _CLOSERS.get(word.lower):
            ends = (i for i in range(index + 2, index + ASIDE) if sentence.at(i).lower == closer)
            end = next(ends, None)
            if end is None or any(sentence.stops(i) for i in range(index, end)):
                break
            index = end + 1
        elif word.lower in ("all", "who", "*", "_", "[", "]"):
            index += 1
        elif word.lower in PREPOSITIONS - {"like"} or word.lower in ("no", "kind", "sort", "pretty", "than"):
            # "No longer", "at times", "as a rule".
            index += 2 + (sentence.at(index + 1).lower in ("a", "the"))
    return sentence.past_adverbs(index)


def _inverted(sentence: Words, subject: int, first: int) -> bool:
    """Whether the verb comes first, as in "is she late", and unlike "the snag is she shouts"."""
    before, earlier, after = sentence.at(subject - 1), sentence.at(subject - 2), sentence.at(first)
    if before.lower == "'s":
        return earlier.lower in _ASKING
    if before.lower not in _AUXILIARIES and before.lower not in MODALS:
        return before.lower in ("says", "asks", "replies") and sentence.at(subject + 1).lower in ",.!"
    if earlier.lower in SUBJECTS or earlier.lower == "it":
        return False
    opens = not earlier.is_word or earlier.lower in JOINERS | _ASKING or earlier.is_adverb
    if not sentence.at(subject + 1).is_word:
        return sentence.at(subject + 1).lower[:1] != "'" and (opens or not after.has_s)
    if after.lower in MODALS or after.lower in verbs.PLURALS or (after.has_s and not opens):
        return False
    if opens or before.lower not in ("is", "was"):
        return True
    end = next((i for i in range(subject, subject + REACH) if sentence.stops(i)), subject)
    past = after.tag == "VBD" or verbs.is_participle(after.lower) or (not after.tag and after.is_content)
    return sentence.at(end).lower == "?" or not past


def _before(text: str, sentence: Words, subject: int) -> Iterator[Verb]:
    word = sentence[subject - 1]
    if word.lower == "'s":
        rest = text[sentence[subject].end : sentence[subject].end + 200]
        following = sentence.at(sentence.past_adverbs(subject + 1)).lower
        if following in ANY_VERB and not verbs.is_participle(following) and following != "like":
            yield Verb(subject - 1, word.text, " DO" if word.text.isupper() else " do")
        else:
            yield _contraction(sentence, subject - 1, verbs.contracts_has(rest) or following == "done")
    elif word.lower in verbs.SINGULARS and word.lower not in ("were", "weren't"):
        yield Verb(subject - 1, verbs.singular(word.text), word.text)
    elif word.has_s:
        yield changed(sentence, subject - 1)


def _after(text: str, sentence: Words, subject: int, first: int) -> Iterator[Verb]:
    word = sentence.at(first)
    if word.lower in ("'s", "s", "'re", "'ve"):
        has = verbs.contracts_has(text[word.end : word.end + 200]) if "s" in word.lower else "v" in word.lower
        yield _contraction(sentence, first, has)
    elif word.has_s:
        yield changed(sentence, first)
    elif word.lower in verbs.SINGULARS or word.lower in ANY_VERB - SAME_IN_THE_PAST:
        # A template may give the form for "they". Not so "if she were", "ask that she go", "Bo and she go".
        before = {sentence.at(subject - back).lower for back in range(1, 4)}
        subjunctive = before & (words("if wish wishes though") if "were" in word.lower else _DEMANDING)
        pair = sentence.at(subject - 1).lower == "and" and sentence.at(subject - 2).is_capitalised
        if not subjunctive and not pair:
            yield Verb(first, verbs.singular(word.text), word.text)
