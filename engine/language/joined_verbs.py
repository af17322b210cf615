"""Verbs that share a subject with an earlier one, told from plural nouns and from other people's verbs."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.language import verbs
from engine.language.verb_lists import (
    ANY_VERB,
    MODALS,
    MOSTLY_VERBS,
    REPORTING,
    VERBS,
    words,
)
from engine.language.words import (
    DETERMINERS,
    FUNCTION_WORDS,
    JOINERS,
    OBJECTS,
    OPENS_OBJECT,
    PREPOSITIONS,
    SUBORDINATORS,
    Words,
)

SUBJECTS = words("he she")
# Words looked at from one subject, which keeps the work linear in a text with no full stops.
REACH = 80
ASIDE = 14
_PAUSES = words(", ; — \u2013 - / … ... .. (")
_FINITE = {*verbs.PLURALS, *verbs.SINGULARS} | MODALS | {"had", "hadn't"}
# A clause that these open is short, and the sentence goes back to its own subject after it.
_BRIEF = words("after as before how if once than until what whatever when whenever where wherever while")
_PROFORMS = words("it that there who what")
_TIMES = words("alike daily weekly today last next")


@dataclass(frozen=True)
class Verb:
    """A word's place, its forms for "she" and for "they", and why it may not be the person's verb."""

    index: int
    one: str
    many: str
    doubt: str = ""


def changed(sentence: Words, index: int, doubt: str = "") -> Verb:
    return Verb(index, sentence[index].text, verbs.plural(sentence[index].text), doubt)


def joined_verbs(sentence: Words, subject: int, first: int) -> Iterator[Verb]:
    """Later verbs that share the subject: "she arrives, opens the shop and counts the float"."""
    if sentence.at(subject + 1).lower == "and":
        return
    last, rival, quoted = first, None, False
    outer = _outer_verb(sentence, subject)
    for index in range(first + 1, first + REACH):
        word = sentence.at(index)
        goes_on = word.lower == ";" and sentence.at(sentence.past_adverbs(index + 1)).stem in VERBS
        if (sentence.stops(index) and not goes_on) or sentence.stops(first):
            return
        if word.lower in '"“”':
            quoted = not quoted
        if quoted:
            continue
        if word.lower in SUBJECTS:
            # From here on the verbs are that pronoun's, and have the same forms.
            return
        if not word.has_s and not (word.lower == "'s" and sentence[index - 1].lower in _PROFORMS):
            continue
        joint = _joint(sentence, index)
        if joint is None:
            if _is_anothers_verb(sentence, index, last):
                rival = index
            continue
        is_verb, sure = _is_verb(sentence, index, joint, last)
        if not is_verb:
            if not sure:
                yield Verb(
                    index, word.text, word.text, f"“{word.text}” may be a verb, and was read as a noun"
                )
            continue
        doubt = "" if sure else f"“{word.text}” may be a noun, and was read as a verb"
        other = outer if rival is None else rival
        if rival is not None and sentence[rival].lower[:3] == "was" != word.lower[:3]:
            other = None
        if other is not None:
            doubt = f"“{word.text}” may have the same subject as “{sentence[other].text}”"
            if not _returns(sentence, subject, rival, joint, index):
                yield Verb(index, word.text, word.text, doubt)
                continue
        yield changed(sentence, index, doubt)
        last, rival = index, None


def _joint(sentence: Words, index: int) -> int | None:
    """The place of the "and" or the comma that leads to this word, with only adverbs between."""
    place = index - 1
    for _ in range(6):
        word = sentence.at(place)
        if word.lower in JOINERS or word.lower in _PAUSES:
            earlier = sentence.at(place - 1).lower
            return place - 1 if earlier in JOINERS else place
        if word.lower in ("longer", "times", "turn", "fact", "course", "least") and not (
            sentence.at(place - 1).is_content and sentence.at(place - 1).lower != "no"
        ):
            place -= 1
        elif not word.is_adverb:
            return None
        place -= 1
    return None


def _outer_verb(sentence: Words, subject: int) -> int | None:
    """Someone else's verb, if the pronoun's clause hangs from it: "Bo listens when she is asked"."""
    opener = sentence.at(subject - 1)
    hangs = opener.lower in _BRIEF or opener.lower in words("which whom who everything anything")
    if not hangs and not sentence.at(subject - 1 - (opener.lower == "that")).tag.startswith("NN"):
        return None
    for index in range(subject - 2, subject - ASIDE - 2, -1):
        word = sentence.at(index)
        if sentence.stops(index):
            break
        if word.lower in SUBJECTS:
            return None
        if _is_anothers_verb(sentence, index, None):
            return None if _own(sentence, index) else index
    return None


def _own(sentence: Words, verb: int) -> bool:
    for index in range(verb - 1, verb - REACH, -1):
        if sentence.stops(index) or sentence.at(index).lower in SUBJECTS:
            return sentence.at(index).lower in SUBJECTS
    return False


def _is_anothers_verb(sentence: Words, index: int, last: int | None) -> bool:
    word = sentence.at(index)
    before = sentence.at(sentence.past_adverbs(index - 1, -1))
    if word.lower in verbs.PLURALS or (word.lower == "'s" and before.lower in _PROFORMS):
        return True
    if not word.has_s or before.lower in DETERMINERS | PREPOSITIONS or not before.is_word:
        return False
    if before is sentence.at(-1 if last is None else last):
        return False
    if word.tag == "VBZ" or before.lower in words("who which that it everyone nobody someone"):
        return True
    reported = last is not None and sentence.at(last).stem in REPORTING and index - last > 2
    named = before.is_capitalised
    return (word.stem in VERBS and not word.tag) or ((reported or named) and word.can_be("verb"))


def _returns(sentence: Words, subject: int, rival: int | None, joint: int, index: int) -> bool:
    """Whether a verb goes back to the pronoun, though another subject is at hand."""
    if rival is None:
        return False
    ahead = {sentence.at(index + step).lower for step in (1, 2, 3)}
    between = [sentence[i].lower for i in range(subject, rival)]
    if ahead & {"himself", "herself"} or {"sure", "ensures"} & set(between):
        return True
    opener = next((w for w in reversed(between) if w in SUBORDINATORS | _BRIEF | JOINERS | {","}), "")
    if opener in JOINERS or (opener == "," and not {"which", "who"} & set(between)):
        return False
    paused = "," in (sentence[joint].lower, sentence[joint - 1].lower)
    return (
        opener in _BRIEF or paused or sentence[joint].lower in ("but", "yet") or bool(ahead & {"his", "her"})
    )


def _is_verb(sentence: Words, index: int, joint: int, last: int) -> tuple[bool, bool]:
    """Whether a word in -s after "and" or a comma is a verb with no subject, and whether surely."""
    word, after, link = sentence[index], sentence.at(index + 1), sentence[joint].lower
    stem, left = word.stem, sentence.at(joint - 1 - (sentence.at(joint - 1).lower == ","))
    if link not in JOINERS and not _in_a_series(sentence, index, last):
        return False, True
    if word.lower in verbs.PLURALS:
        if link == "," and after.lower in ("what", "all", "why", "how"):
            return False, True
        echo = sentence[index - 1].lower in ("so", "neither", "nor") and not after.is_adverb
        asks = after.lower in words("he she it there this that") and sentence.at(index + 2).lower == "?"
        has_subject = echo and (after.lower in FUNCTION_WORDS or after.is_capitalised)
        return not has_subject and not asks, True
    if word.text.istitle() or not (word.can_be("verb") or stem in ANY_VERB or word.tag == "VBZ"):
        governs = after.lower in DETERMINERS | OBJECTS or after.tag == "JJ"
        return word.may_be == frozenset() and governs and not word.text.istitle(), True
    following = sentence.at(sentence.past_adverbs(index + 1))
    if following.lower in _FINITE or (after.lower == "of" and stem not in VERBS):
        return False, True
    if stem in VERBS or word.may_be == {"verb"} or left is sentence.at(last):
        return True, True
    if after.lower in OPENS_OBJECT:
        return True, True
    if sentence[index - 1].is_adverb and sentence[index - 1].lower not in ("more", "less", "most", "not"):
        return True, True
    is_subject = following.tag in ("VBP", "VBD") and word.tag == "NNS" and following.can_be("verb")
    if is_subject and (following.lower in ANY_VERB or not sentence.at(index + 2).is_content):
        return False, following.lower in VERBS or following.tag == "VBD"
    if not word.tag and following.lower in VERBS:
        return False, True
    known = stem in ANY_VERB or word.tag == "VBZ"
    # A noun is joined to a noun, most often to another plural.
    beside_noun = left.is_content and (left.tag.startswith("NN") or not left.tag)
    beside_plural = beside_noun and (left.has_s or left.tag == "NNS")
    takes_object = after.is_content and after.tag not in ("RB", "VBN", "VBD") and after.lower not in _TIMES
    if not known and link not in JOINERS and not takes_object:
        return False, True
    if link in ("but", "yet", "then") or (left.tag and not beside_noun):
        return known or bool(word.tag), known
    if takes_object:
        return known or bool(word.tag), known and bool(word.tag)
    if stem in MOSTLY_VERBS and after.is_word:
        return True, True
    if beside_plural:
        particle = after.lower in words("up out back down off hard well late early")
        return particle or (word.tag == "VBZ" and after.is_word), stem not in ANY_VERB or not after.is_word
    return word.tag == "VBZ" or (known and after.is_word and after.lower not in JOINERS), not known


def _in_a_series(sentence: Words, index: int, last: int) -> bool:
    """Whether a bare comma before this word lists verbs, rather than ending a clause or an aside."""
    for place in range(last - 1, last - 8, -1):
        if sentence.at(place).lower in SUBJECTS:
            if sentence.at(place - 1).lower in _BRIEF | SUBORDINATORS - {"that", "because"}:
                ahead = range(index + 1, index + ASIDE)
                opens = not sentence.at(place - 2).is_word and sentence.at(place - 2).lower != ","
                goes_on = any(sentence.at(i).lower in JOINERS for i in ahead)
                return opens and goes_on and sentence[index].lower != "is"
            break
    return not {sentence.at(index - 1).lower, sentence.at(index - 2).lower} & {'"', "”"}
