"""A text as words, which is all that agreement needs. A tagger, where there is one, adds its opinion."""

import re
from dataclasses import dataclass

from engine.language import verbs
from engine.language.verb_lists import words

_CLITIC = r"['’](?:s|re|ve|d|ll|m)\b"
TOKEN = (
    r"(?:https?://|www\.)\S+|s?he(?=s\b)"
    rf"|[^\W_]+(?:(?:-|(?!{_CLITIC})['’]|[@_])[^\W_]+)*|{_CLITIC}|\.\.+|\S"
)
_TOKEN = re.compile(TOKEN, re.IGNORECASE)

DETERMINERS = words("a an the his her their our my your its this these those every each some any no another")
OBJECTS = words(
    """me him us them it you himself herself themselves everyone everybody everything anyone anybody anything
    someone somebody something nobody nothing"""
)
# Not "this" or "every", which also open a time: "reports this week".
OPENS_OBJECT = (DETERMINERS - {"this", "every", "each"}) | OBJECTS
PREPOSITIONS = words(
    """about above across after against along among around as at before behind below beside between beyond
    by despite down during for from in inside into like near of off on onto out outside over per since
    through throughout to toward towards under until up upon via with within without"""
)
JOINERS = words("and but or nor yet then & so plus")
SUBORDINATORS = words(
    """although because how if once than that though unless what whatever when whenever where whereas
    wherever whether which while who whom whose why"""
)
FUNCTION_WORDS = DETERMINERS | OBJECTS | PREPOSITIONS | JOINERS | SUBORDINATORS | words("i we he she they")
STOPS = words(". ! ? ;")
_ABBREVIATIONS = words("mr mrs ms mx dr prof st vs e g i etc")


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    lower: str
    # From the tagger, if any: the Penn tag, and the parts of speech that the dictionary allows.
    tag: str = ""
    may_be: frozenset[str] | None = None

    @property
    def is_word(self) -> bool:
        return self.lower[:1].isalnum()

    @property
    def is_adverb(self) -> bool:
        return verbs.is_adverb(self.lower)

    @property
    def is_content(self) -> bool:
        return self.is_word and self.lower not in FUNCTION_WORDS and not self.is_adverb

    @property
    def is_capitalised(self) -> bool:
        """As a name is, or its placeholder."""
        return self.text == "<PERSON>" or (self.text[:1].isupper() and not self.text.isupper())

    @property
    def stem(self) -> str:
        """Without the -s that a verb would have."""
        return verbs.plural(self.lower)

    @property
    def has_s(self) -> bool:
        return self.stem != self.lower

    def can_be(self, part: str) -> bool:
        return self.may_be is None or part in self.may_be


NOTHING = Word("", 0, 0, "")


class Words(list[Word]):
    def at(self, index: int) -> Word:
        return self[index] if 0 <= index < len(self) else NOTHING

    def past_adverbs(self, index: int, step: int = 1) -> int:
        """The first place from `index` that holds no adverb."""
        for _ in range(6):
            if not self.at(index).is_adverb:
                break
            index += step
        return index

    def stops(self, index: int) -> bool:
        """Whether a sentence, or a clause that could be one, ends here."""
        word = self.at(index)
        abbreviates = word.lower == "." and self.at(index - 1).lower in _ABBREVIATIONS
        decimal = word.lower == "." and self.at(index + 1).lower[:1].isdigit()
        return word is NOTHING or (word.lower in STOPS and not abbreviates and not decimal)


def word(text: str, start: int, end: int) -> Word:
    return Word(text, start, end, text.lower().replace("’", "'"))


def split(text: str) -> Words:
    return Words(word(match[0], *match.span()) for match in _TOKEN.finditer(text))
